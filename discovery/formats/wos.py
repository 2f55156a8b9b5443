"""Reads Web of Science's plain text. Its tab-delimited and Excel exports are read as sheets."""

import re

from discovery.formats import tagged
from discovery.formats.entries import Entries, Entry
from discovery.formats.files import Text
from discovery.records.names import Name

OPENING = re.compile(r"^\ufeff?PT [A-Z][ \t]*$", re.IGNORECASE | re.MULTILINE)
_TAG = re.compile(r"([A-Z][A-Z0-9])(?: |$)", re.IGNORECASE)
_TYPES = {"J": "article", "B": "book", "C": "conference", "D": "thesis"}


def read(source: Text) -> Entries:
    return tagged.with_last_checked((tags, _entry(tags)) for tags in tagged.records(source.lines(), _TAG, "PT"))


def _entry(tags: tagged.Tags) -> Entry:
    values = {
        "title": tags.first("TI"),
        "abstract": tags.first("AB"),
        "year": tags.first("PY", "EA"),
        "type": tags.first("DT") or _TYPES.get(tags.first("PT").upper(), ""),
        "venue": tags.first("SO"),
        "volume": tags.first("VL"),
        "issue": tags.first("IS"),
        "pages": tags.pages("BP", "EP"),
        "article_number": tags.first("AR"),
        "date": tags.first("PD"),
        "place": tags.first("PI").title(),
        "publisher": tags.first("PU"),
        "doi": tags.first("DI"),
        "language": tags.first("LA"),
        "citations": tags.first("TC"),
        "retracted": "yes" if "retracted" in tags.first("DT").lower() else "",
        "source_id": tags.first("UT"),
    }
    full, short = tags.lines("AF") or tags.lines("AU"), tags.lines("AU")
    authors = [*map(_name, full, short if len(short) == len(full) else full), *map(Name, tags.lines("CA"))]
    authors = authors or [*map(Name, tags.lines("GP"))]  # Beside authors, that is only the proceedings' sponsor.
    return Entry(values, authors, tags.all("DE", "ID"), editors=[*tags.lines("BE")])


def _name(full: str, short: str) -> str | Name:
    """Older records are in capitals. Only the short form tells whether BO or JAM is a name or initials."""
    family, comma, given = full.partition(", ")
    if not (comma and full.isupper() and given.isalpha() and len(given) <= 3):
        return full
    return f"{family}, {'. '.join(given) + '.' if full == short else given.title()}"
