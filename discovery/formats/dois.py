"""Reads a list of DOIs, or finds the DOIs in pasted references."""

import re
from collections.abc import Iterable, Iterator

from discovery.formats.errors import BadRecord
from discovery.records import fields

MOST_DOIS = 500  # Each one costs a request to Crossref or OpenAlex.
_LISTED = re.compile(r"\W*(?:doi\W*)?(?:(?:https?://)?[\w.-]*doi\.org/)?10\.\d{4}\S+\s*|\W*dois?\W*", re.IGNORECASE)
_NEXT = re.compile(r"(?<=[\s,;،؛])(?=(?:doi:|https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/)", re.IGNORECASE)


def is_a_list(start: str) -> bool:
    lines = [line[:400] for line in start.split("\n") if line.strip()]
    return bool(fields.bare_doi(start)) and sum(bool(_LISTED.fullmatch(line)) for line in lines) > len(lines) / 2


def read(lines: Iterable[str]) -> Iterator[tuple[int, str | BadRecord]]:
    for number, line in enumerate(lines, start=1):
        found = list(filter(None, map(fields.bare_doi, _NEXT.split(line))))
        yield from ((number, doi) for doi in found)
        if not found and line.strip().lower() not in ("", "doi", "dois"):
            yield number, BadRecord("not_a_doi", value=line)
