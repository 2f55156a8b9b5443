"""Extracts the answer from a model's reply, without its reasoning, code fences or repetition."""

import json
import re
from contextlib import suppress

import json_repair

from shamra.llm.protocol import Json

_TAG = "(?:think|thinking|reasoning)"
_THOUGHT = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.DOTALL | re.IGNORECASE)
_CLOSING = re.compile(rf"</{_TAG}>", re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?\s*(\{.*?)```", re.DOTALL | re.IGNORECASE)
_MEMBER = re.compile(r'[\s,]*"([\w-]+)"\s*:\s*(?=[\[{"])')


def without_thinking(content: str) -> str:
    """Either tag may be missing: a chat template can open the thought, and a token cap can cut it off."""
    return _CLOSING.split(_THOUGHT.sub("", content))[-1].strip()


def before_loop(content: str) -> str:
    """If the text has fallen into repeating itself, what came before the first repetition. Otherwise nothing."""
    tail = content[-100:]
    if not tail or content.count(tail) < 4:
        return ""
    return content[: content.index(tail, content.index(tail) + 1)]


def json_object(content: str) -> Json | None:
    """The object in a reply, despite a code fence, words around it or a trailing comma."""
    if (fence := _FENCE.search(content)) and not content.startswith("{"):
        content = fence[1]
    if "{" not in content:
        return None
    content = content[content.index("{") :]
    try:
        value = json.JSONDecoder(strict=False).raw_decode(content)[0]
    except (ValueError, RecursionError):
        try:
            value = json_repair.loads(content) or None
        except (ValueError, RecursionError):
            return None
    if isinstance(value, list):
        value = next((item for item in value if isinstance(item, dict)), None)
    return value if isinstance(value, dict) else None


def finished_fields(content: str) -> Json:
    """The fields that are already complete in a JSON object that is still streaming."""
    fields, at, decoder = {}, content.find("{") + 1, json.JSONDecoder(strict=False)
    with suppress(ValueError, RecursionError):
        while at and (member := _MEMBER.match(content, at)):
            fields[member[1]], at = decoder.raw_decode(content, member.end())
    return fields
