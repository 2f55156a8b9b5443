"""Reads and writes CSL-JSON. It also reads any other JSON that is a list of papers or holds one."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from discovery.formats import objects
from discovery.formats.entries import Entries, notes_for
from discovery.formats.files import Text
from discovery.records.record import Record

# Skips to the next brace outside a string. A string ends with its line, so a lost quote spoils one record.
_TO_BRACE = re.compile(r'(?:[^{}"]++|"(?:[^"\\\n]++|\\.)*+"?)*+([{}]|\Z)')
_OPENS_A_LINE = re.compile(r"\n([ \t]*+)\{")
WRAPPER = re.compile(
    r'\s*\{(?:[^\[\]]{0,2000}?[,{])?\s*"(?:items|results|papers|references|records|data)"\s*:\s*\[(?=\s*[{\]])'
)
_TYPES = {"article": "article-journal", "conference": "paper-conference", "preprint": "article", "": "document"}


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
    other = {"other_title": record.other_title, "other_abstract": record.other_abstract}
    item = {
        "id": f"shamra-{record.paper_id or number}",  # Must be unique, which the source's id need not be.
        "type": _TYPES.get(record.type, record.type),
        "title": record.title,
        "author": [
            {"family": a.family, "given": a.given} if a.given else {"literal": a.family} for a in record.authors
        ],
        "issued": record.year and {"date-parts": [[record.year]]},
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
        "note": "\n".join(notes_for(record)),
        "custom": {"source_id": record.source_id or None} | {name: value for name, value in other.items() if value},
    }
    return {name: value for name, value in item.items() if value}
