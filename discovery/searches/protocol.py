"""A review's protocol: its fields, and reading one from a file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra import text
from shamra.errors import BadInput

LONGEST_FIELD = 10_000
FIELDS = {
    "title": gettext_lazy("Title of the review"),
    "question": gettext_lazy("Review question"),
    "population": gettext_lazy("Population"),
    "intervention": gettext_lazy("Intervention or exposure"),
    "comparison": gettext_lazy("Comparison"),
    "outcomes": gettext_lazy("Outcomes"),
    "inclusion": gettext_lazy("Inclusion criteria"),
    "exclusion": gettext_lazy("Exclusion criteria"),
    "rationale": gettext_lazy("Rationale"),
    "reviewers": gettext_lazy("Reviewers and support"),
    "registration": gettext_lazy("Registration"),
    "methods": gettext_lazy("Data extraction, risk of bias and synthesis"),
    "limits": gettext_lazy("Why the search is limited as it is"),
    "other_methods": gettext_lazy("Registries, websites, contacts and other methods"),
    "reuse": gettext_lazy("Published filters and reused strategies"),
    "peer_review": gettext_lazy("Peer review of the strategy"),
    "notes": gettext_lazy("Notes"),
}
ESSENTIAL = ("question", "population", "intervention", "comparison", "outcomes", "inclusion", "exclusion")
_ALIASES = {
    "question": "research question, review question, pico question, السؤال, سؤال البحث",
    "population": "p, participants, المجتمع, الفئة",
    "intervention": "i, exposure, التدخل",
    "comparison": "c, comparator, المقارنة",
    "outcomes": "o, outcome, النتائج, المخرجات",
    "inclusion": "inclusion criteria, include, معايير الإدراج, معايير التضمين",
    "exclusion": "exclusion criteria, exclude, معايير الاستبعاد",
    "sources": "databases, المصادر",
}
_FIELD_OF = {
    text.normalise(a): name for name in (*FIELDS, "sources") for a in (name, *_ALIASES.get(name, name).split(", "))
}


def from_text(content: str) -> dict[str, str]:
    """JSON, or lines of `name: value`, or Markdown with the names as headings."""
    content = re.sub(r"^(?:```|//).*", "", content, flags=re.MULTILINE)
    if content.lstrip().startswith(("{", "[")):
        try:
            return from_values(json.loads(content))
        except (ValueError, RecursionError):
            raise BadInput("invalid_protocol", _("The protocol is not valid JSON.")) from None
    values: dict[str, list[str]] = {}
    current, in_criteria = "notes", False
    for line in text.clean(content).splitlines():
        label, _colon, rest = line.partition(":")
        bullet = bool(re.match(r"\s*(?:[-*]|\d+[.)]) ", line))
        # In a list of criteria, "- Population: adults" is a criterion and does not start a field.
        if (name := _FIELD_OF.get(text.normalise(label))) and not (bullet and in_criteria):
            current, line, in_criteria = name, rest.strip(" *"), name.endswith("clusion") and not bullet
        values.setdefault(current, []).append(re.sub(r"^\s*[-*] ", "", line))
    return from_values(values)


def from_values(given: Any) -> dict[str, str]:
    """Nothing is dropped: what has no field of its own goes into the notes."""
    if not isinstance(given, dict):
        raise BadInput("invalid_protocol", _("The protocol must be an object of named fields."))
    lines: dict[str, list[str]] = {}
    for label, value in _flattened(given):
        name = _FIELD_OF.get(text.normalise(label))
        lines.setdefault(name or "notes", []).append(value if name else f"{text.one_line(label)}: {value}")
    protocol = {name: "\n".join(values) for name, values in lines.items()}
    if any(len(value) > LONGEST_FIELD for value in protocol.values()):
        raise BadInput("invalid_protocol", _("A field of the protocol is longer than 10,000 characters."))
    if not any(name in protocol for name in ESSENTIAL[:5]):
        raise BadInput("invalid_protocol", _("A protocol needs its review question, or the question's PICO parts."))
    return protocol


def _flattened(given: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, str]]:
    for label, value in given.items():
        if isinstance(value, dict) and depth < 3:
            yield from _flattened(value, depth + 1)
        else:
            items = value if isinstance(value, list) else [value]
            yield from ((label, clean) for item in items if item is not None and (clean := text.clean(str(item))))
