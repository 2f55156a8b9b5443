"""The formats in which a library can be exported. Each can be imported again without loss."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent

from discovery.formats import bibtex_writer, csl, delimited, ris
from discovery.records.record import Record


@dataclass(frozen=True)
class Export:
    label: str
    extension: str
    content_type: str
    write: Callable[[Iterable[Record]], Iterator[str]]


EXPORTS = {
    "ris": Export("RIS", "ris", "application/x-research-info-systems", ris.write),
    "bibtex": Export("BibTeX", "bib", "application/x-bibtex", bibtex_writer.write),
    "csv": Export("CSV", "csv", "text/csv", delimited.write),
    "csl-json": Export("CSL-JSON", "json", "application/vnd.citationstyles.csl+json", csl.write),
}


def as_json(records: Iterable[Record]) -> Iterator[str]:
    """A list in the published Paper shape, one paper at a time."""
    yield "["
    for number, record in enumerate(records):
        yield ("," if number else "") + "\n" + indent(json.dumps(record.as_json(), ensure_ascii=False, indent=2), "  ")
    yield "\n]\n"


def as_lines(records: Iterable[Record]) -> Iterator[str]:
    return (json.dumps(record.as_json(), ensure_ascii=False) + "\n" for record in records)
