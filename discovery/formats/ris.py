"""Reads and writes RIS. The reader is our own: rispy loses a record after a missing ER, and gives no line numbers."""

import re
from collections.abc import Iterable, Iterator

from discovery.formats import tagged
from discovery.formats.entries import Entries, Entry, notes_for
from discovery.formats.files import Text
from discovery.records import fields
from discovery.records.names import Name, unambiguous
from discovery.records.record import Record
from shamra import text

OPENING = re.compile(r"^[ \t\ufeff]*TY[ \t\xa0]*-(?:[ \t\xa0]|[A-Z]{3}|$)", re.IGNORECASE | re.MULTILINE)
# With fewer than two spaces only a known tag counts, since a wrapped line may start with "UK - ".
_KNOWN = "TY|ER|TI|T1|T2|AU|A1|PY|Y1|DA|AB|N1|N2|JO|JF|JA|VL|IS|SP|EP|DO|UR|KW|PB|LA|ID|SN|AD|CY"
_TAG = re.compile(
    rf"[ \t]*([A-Z][A-Z0-9](?=[ \xa0]{{2}}-)|(?:{_KNOWN})(?=[ \t\xa0]+-(?:\s|$))|(?-i:{_KNOWN})(?=- |-$))[ \t\xa0]*-",
    re.IGNORECASE,
)
_TYPES = {"article": "JOUR", "thesis": "THES", "book": "BOOK", "chapter": "CHAP", "conference": "CPAPER"}
_TYPES |= {"preprint": "UNPB", "report": "RPRT", "": "GEN"}


def read(source: Text) -> Entries:
    return tagged.with_last_checked(
        (tags, _entry(tags)) for tags in tagged.records(_without_pubmed(source.lines()), _TAG, "TY")
    )


def _without_pubmed(lines: Iterable[str]) -> Iterator[str]:
    """Blanks out PubMed records. Their tags look like RIS, so several would be read as one record."""
    in_ris, in_pubmed = False, False
    for line in lines:
        start = line[:5].upper()
        in_ris = start == "TY  -" or (in_ris and start != "ER  -")
        in_pubmed = not in_ris and (in_pubmed or start == "PMID-")
        yield "" if in_pubmed else line


def _entry(tags: tagged.Tags) -> Entry:
    kind = tags.first("TY").upper()
    titles = ("TI", "T1", "CT", *(["BT"] if kind in ("BOOK", "UNPB") else []))
    dates = [date for tag in ("PY", "Y1", "DA") for date in tags.all(tag)]
    # EBSCO keeps the DOI in L3, and older exports in M3.
    elsewhere = (value for tag in ("L3", "M3", "DI") for value in tags.all(tag) if fields.bare_doi(value))
    # EBSCO adds its copyright notice as a second abstract.
    abstract = [part for at, part in enumerate(tags.all("AB", "N2")) if not (at and part.startswith("Copyright of "))]
    publisher = tags.first("PB")
    values = {
        "title": tags.first(*titles),
        "abstract": " ".join(abstract),
        "other_title": tags.first("TT"),
        "other_abstract": _other_abstract(tags),
        "year": next((date for date in dates if fields.years(date)[0]), tags.first("PY", "Y1").strip("/")),
        "type": kind,
        "degree": tags.first("M3"),
        "venue": tags.first("JF", "T2", "JO", "JA", "J2", *(["BT"] if kind in ("CHAP", "CONF", "CPAPER") else [])),
        "volume": tags.first("VL"),
        "issue": tags.first("IS", "CP"),
        "pages": tags.pages("SP", "EP", "C7"),
        "publisher": publisher,
        "doi": tags.first("DO") or next(elsewhere, ""),
        "url": next(filter(fields.web_address, " ".join(tags.lines("UR", "L2")).split()), ""),
        "language": tags.first("LA"),
        "source_id": tags.first("ID", "AN", "U2"),
    }
    authors = tags.lines("AU") or tags.lines("A1") or (tags.lines("A2", "ED") if kind in ("BOOK", "EDBOOK") else [])
    return Entry(values, [_author(line) for line in authors], tags.lines("KW"), "\n".join(tags.lines("N1")))


def _other_abstract(tags: tagged.Tags) -> str:
    """Many databases repeat AB in N2, so N2 is a translation only in another script or beside a translated title."""
    first, second = tags.first("AB"), tags.first("N2")
    return second if first and (tags.first("TT") or text.language_of(first) != text.language_of(second)) else ""


def _author(written: str) -> str | Name:
    """EndNote ends an organisation's name with a comma, and doubles the commas inside it."""
    if written.endswith(",") and "," not in written[:-1].replace(",,", ""):
        return Name(written[:-1].replace(",,", ","))
    return written


def write(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        ends = record.pages.split("-")
        start, end = ends if len(ends) == 2 else (record.pages, "")
        lines = [
            ("TY", _TYPES[record.type]),
            ("ID", record.source_id),
            ("TI", record.title),
            ("TT", record.other_title),
            *(("AU", unambiguous(a) if a.given else a.family.replace(",", ",,") + ",") for a in record.authors),
            ("PY", record.year),
            ("T2", record.venue),
            ("VL", record.volume),
            ("IS", record.issue),
            ("SP", start),
            ("EP", end),
            ("PB", record.publisher),
            ("DO", record.doi),
            ("UR", record.url),
            ("LA", record.language),
            ("AB", record.abstract),
            ("N2", record.other_abstract),
            *(("KW", keyword) for keyword in record.keywords),
            *(("N1", note) for note in notes_for(record)),
        ]
        yield "".join(f"{tag}  - {value}\r\n" for tag, value in lines if value) + "ER  - \r\n\r\n"
