"""Reads and writes CSL-JSON. It also reads any other JSON that is a list of papers or holds one."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from discovery.formats import notes, objects
from discovery.formats.entries import Entries
from discovery.formats.files import Text
from discovery.records import dates
from discovery.records.names import Name
from discovery.records.record import ROLES, Record

# Skips to the next brace outside a string. A string ends with its line, so a lost quote spoils one record.
_TO_BRACE = re.compile(r'(?:[^{}"]++|"(?:[^"\\\n]++|\\.)*+"?)*+([{}]|\Z)')
_OPENS_A_LINE = re.compile(r"\n([ \t]*+)\{")
WRAPPER = re.compile(
    r'\s*\{(?:[^\[\]]{0,2000}?[,{])?\s*"(?:items|results|papers|references|records|data)"\s*:\s*\[(?=\s*[{\]])'
)
_TYPES = {"article": "article-journal", "conference": "paper-conference", "preprint": "article", "": "document"}
_TYPES |= {"newspaper": "article-newspaper", "statute": "legislation", "ruling": "legal_case"}


def count(source: Text, most: int) -> int:
    return sum(1 for _ in zip(_objects(source), range(most + 1), strict=False))


def read(source: Text) -> Entries:
    for line, written in _objects(source):
        yield line, objects.entry_of(written)


def wrapper_length(start: str) -> int:
    """Where the list starts in an object that wraps it, such as an API's page. 0 if the object is itself a paper."""
    found = WRAPPER.match(start)
    if not found or (
        '"title"' in found[0].lower() and not re.match(r'\s*\{\s*\n.*"(items|papers)"', found[0], re.DOTALL)
    ):
        return 0
    return found.end()


def _objects(source: Text) -> Iterator[tuple[int, str]]:
    """Yields the text of each outermost object, with its line number."""
    skip = wrapper_length(source.start())
    line, start, depth = 1, 0, 0
    pieces: list[str] = []
    for block in source.blocks():
        opened = counted = 0
        for brace in _TO_BRACE.finditer(block, skip):
            if brace[1] == "{":
                if not depth:
                    opened = brace.start(1)
                    start = line = line + block.count("\n", counted, opened)
                    counted = opened
                depth += 1
            elif brace[1] and depth and not (depth := depth - 1):
                yield start, "".join([*pieces, block[opened : brace.end()]])
                pieces = []
        pieces += [block[opened:]] if depth else []
        line, skip = line + block.count("\n", counted), 0
    if depth:  # An unclosed object has swallowed the later ones, so find those by their indentation.
        rest = "".join(pieces)
        cuts = list(_OPENS_A_LINE.finditer(rest))
        indent = min((len(cut[1]) for cut in cuts), default=0)
        starts = [0, *(cut.end() - 1 for cut in cuts if len(cut[1]) == indent)]
        for opened, closed in pairwise([*starts, len(rest)]):
            yield start, rest[opened:closed].rstrip(",] \t\n")
            start += rest.count("\n", opened, closed)


def write(records: Iterable[Record]) -> Iterator[str]:
    yield "["
    for number, record in enumerate(records):
        yield ("," if number else "") + "\n" + json.dumps(item_of(record, number), ensure_ascii=False, indent=2)
    yield "\n]\n"


def item_of(record: Record, number: int) -> dict[str, Any]:
    keywords = "; ".join(record.keywords)
    custom = {name: value for name in objects.IN_CUSTOM if (value := getattr(record, name))}
    year = record.hijri_year if record.hijri_year and record.month else record.year  # A month belongs to its calendar.
    item = {
        "id": f"shamra-{record.paper_id or number}",  # Must be unique, which the source's id need not be.
        "type": _TYPES.get(record.type, record.type),
        "title": record.tagged_title,
        **{role[:-1]: _names(record, role) for role in ROLES},
        "issued": _date(dates.iso(year, record.month, record.day)),
        "original-date": _date(dates.iso(record.original_year)),
        "available-date": _date(record.venue_date),
        "accessed": _date(record.accessed),
        "status": "in press" if record.in_press else "",
        **{name: getattr(record, name) for name in ("edition", "genre", "authority", "division")},
        "number": record.article_number if record.type == "article" else record.number,
        "publisher-place": record.place,
        "container-title": record.venue,
        "volume": record.volume,
        "issue": record.issue,
        "page": record.pages,
        "publisher": record.publisher,
        "DOI": record.doi,
        "URL": record.url,
        "language": record.language,
        "abstract": record.abstract,
        # A lone keyword with a comma would be read as two.
        "keyword": f"{keywords};" if len(record.keywords) == 1 and re.search("[,،]", keywords) else keywords,
        "note": "\n".join(notes.written(record, ["article_number"] * (record.type != "article"))),
        "custom": {"source_id": record.source_id or None} | custom,
    }
    return {name: value for name, value in item.items() if value}


def _date(iso: str) -> dict[str, Any] | None:
    return {"date-parts": [list(map(int, iso.split("-")))]} if iso else None


def _names(record: Record, role: str) -> list[dict[str, str]]:
    """CSL cannot say that a list is cut short, so it ends in "others", as in BibTeX."""
    others = {"literal": "آخرون" if record.language == "ar" else "others"}
    return [*map(_name, getattr(record, role)), *[others] * (role in record.cut_short)]


def _name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": name.family}
    family = name.family.removeprefix(name.particle).strip()
    parts = {"family": family, "given": name.given, "non-dropping-particle": name.particle, "suffix": name.suffix}
    return {part: value for part, value in parts.items() if value}
