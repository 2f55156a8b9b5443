"""JSON Lines: one object a line, in the published Paper shape or near it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from discovery import fields
from discovery.names import Name, parse_name
from discovery.records import WORK_TYPES, Record, title_says_retracted
from shamra import text

LONGEST_TITLE = 2000
_UNKNOWN = {"", "n/a", "na", "null", "none", "unknown", "-", "n.d.", "n.d", "د.ت", "د.ت."}


class BadRecord(ValueError):
    pass


def read(lines: Iterable[str]) -> Iterator[tuple[int, Record | BadRecord]]:
    for number, line in enumerate(lines, start=1):
        if line := line.strip().lstrip("\ufeff"):  # Joined files carry a byte-order mark in mid-stream.
            try:
                yield number, _record(_object(line))
            except BadRecord as problem:
                yield number, problem


def _object(line: str) -> dict[str, Any]:
    if re.search("[\udc80-\udcff]", line):
        raise BadRecord(_("The line is not UTF-8 text. Save the file as UTF-8."))
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        raise BadRecord(_("The line is not valid JSON.")) from None
    if not isinstance(value, dict):
        raise BadRecord(_("The line is not a JSON object. Put one record on each line."))
    return {name.strip().lower(): field for name, field in value.items() if field is not None}


def _record(given: dict[str, Any]) -> Record:
    title = fields.plain_text(_text(given, "title"))
    if not title:
        raise BadRecord(_("The record has no title."))
    if len(title) > LONGEST_TITLE:
        raise BadRecord(_("The title is longer than 2,000 characters."))
    written_year = _known(given, "year")
    year, hijri_year = fields.years(f"{written_year} {_known(given, 'hijri_year')}")
    if written_year and not year:
        raise _unreadable("year", written_year)
    return Record(
        title=title,
        abstract=fields.plain_text(_text(given, "abstract", "text")),
        authors=tuple(name for author in _items(given, "authors", "author") if (name := _name(author)).family),
        year=year,
        hijri_year=hijri_year,
        type=next((word for word in reversed(text.words(_text(given, "type"))) if word in WORK_TYPES), ""),
        venue=fields.plain_text(_text(given, "venue", "journal")),
        volume=_known(given, "volume"),
        issue=_known(given, "issue"),
        pages=_known(given, "pages"),
        publisher=fields.plain_text(_text(given, "publisher")),
        doi=fields.bare_doi(_text(given, "doi")),
        url=fields.web_address(_text(given, "url")),
        language=_language(_text(given, "language"), title),
        keywords=tuple(filter(None, (fields.plain_text(str(word)) for word in _items(given, "keywords")))),
        citations=_citations(_known(given, "citations")),
        retracted=_is_true(given, "retracted", "is_retracted") or title_says_retracted(title),
        fictional=_is_true(given, "fictional"),
        source_id=_text(given, "id", "source_id", "_id"),
    )


def _unreadable(field: str, value: object) -> BadRecord:
    shown = text.shorten(text.one_line(str(value)), 60)
    return BadRecord(_("The field “%(field)s” cannot be read: %(value)s") % {"field": field, "value": shown})


def _text(given: dict[str, Any], *names: str) -> str:
    name = next((name for name in names if name in given), names[0])
    value = given.get(name, "")
    if isinstance(value, list | dict):
        raise _unreadable(name, value)
    if isinstance(value, float):  # Data frames write 2020 as 2020.0, and a gap as NaN.
        value = int(value) if value.is_integer() else "" if value != value else value
    return text.one_line(str(value))


def _known(given: dict[str, Any], name: str) -> str:
    value = _text(given, name)
    return "" if value.lower() in _UNKNOWN else value


def _is_true(given: dict[str, Any], *names: str) -> bool:
    return _text(given, *names).lower() in ("true", "yes", "1", "نعم")


def _items(given: dict[str, Any], *names: str) -> list[Any]:
    value: Any = next((given[name] for name in names if name in given), [])
    if isinstance(value, str):
        return re.split("[;؛]", value)
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _name(author: Any) -> Name:
    if isinstance(author, str):
        return parse_name(fields.plain_text(author))
    if isinstance(author, dict):
        parts = {name.lower(): part for name, part in author.items() if part is not None}
        if family := _text(parts, "family", "literal"):
            return Name(family, _text(parts, "given"))
        if "name" in parts:
            return _name(parts["name"])
    raise _unreadable("authors", author)


def _citations(written: str) -> int | None:
    digits = re.sub(r"[,٬ ](?=\d{3}\b)", "", text.western_digits(written))
    if digits and not re.fullmatch(r"[0-9]{1,9}", digits):
        raise _unreadable("citations", written)
    return int(digits) if digits else None


def _language(stated: str, title: str) -> str:
    """By script, which decides how the work is cited. A stated code is kept where it agrees, as `fr` does."""
    by_script = text.language_of(title)
    code = stated.lower().partition("-")[0]
    return code if by_script != "ar" and code != "ar" and re.fullmatch("[a-z]{2}", code) else by_script
