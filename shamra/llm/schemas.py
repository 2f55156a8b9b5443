"""JSON schemas within the strict rules that OpenAI and Azure share, and replies made to fit them."""

from collections.abc import Iterable
from typing import Any

from shamra import text
from shamra.llm.protocol import Json

BOUNDS = frozenset({"minItems", "maxItems", "maxLength", "minimum", "maximum"})


def record(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def string(max_length: int) -> Json:
    return {"type": "string", "maxLength": max_length}


def choice(options: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(options)}


def integer(minimum: int, maximum: int) -> Json:
    return {"type": "integer", "minimum": minimum, "maximum": maximum}


def array(items: Json, fewest: int, most: int) -> Json:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}


def without_bounds(schema: Json) -> Json:
    """The schema without its size limits, which Azure refuses. `conform` applies them to the reply."""
    plain = {name: value for name, value in schema.items() if name not in BOUNDS}
    if "items" in plain:
        plain["items"] = without_bounds(plain["items"])
    if "properties" in plain:
        plain["properties"] = {name: without_bounds(field) for name, field in plain["properties"].items()}
    return plain


def conform(value: Any, schema: Json) -> Any:
    """The value in the schema's shape: what is too long is trimmed, and what is missing or of no use is empty."""
    match schema["type"]:
        case "object":
            given = value if isinstance(value, dict) else {}
            return {name: conform(given.get(name), field) for name, field in schema["properties"].items()}
        case "array":
            items = [conform(item, schema["items"]) for item in (value if isinstance(value, list) else [value])]
            return [item for item in items if has_content(item)][: schema["maxItems"]]
        case "integer":
            return _integer(value, schema)
    content = text.one_line(str(value)) if isinstance(value, str | int | float) else ""
    if "enum" in schema:
        return next((option for option in schema["enum"] if text.words(option) == text.words(content)), "")
    return text.shorten(content, schema["maxLength"])


def has_content(value: Any) -> bool:
    return any(map(has_content, value.values())) if isinstance(value, dict) else value not in (None, "", [])


def answers(value: Any, schema: Json) -> bool:
    """Whether a reply has content, or says "none" where only lists that may be empty were asked for."""
    may_be_empty = all(part.get("minItems") == 0 for part in schema["properties"].values())
    says_none = may_be_empty and value == {name: [] for name in schema["properties"]}
    return says_none or has_content(conform(value, schema))


def _integer(value: Any, schema: Json) -> int | None:
    try:
        return int(min(max(int(value), schema["minimum"]), schema["maximum"]))
    except (TypeError, ValueError, OverflowError):
        return None
