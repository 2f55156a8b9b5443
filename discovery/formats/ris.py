"""Reads and writes RIS. The reader is our own: rispy loses a record after a missing ER, and gives no line numbers."""

import re
from collections.abc import Iterable, Iterator

from discovery.formats import notes, tagged
from discovery.formats.entries import Entries, Entry
from discovery.formats.files import Text
from discovery.records import dates, fields
from discovery.records.name_lists import unambiguous
from discovery.records.names import Name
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
_TYPES |= {"preprint": "UNPB", "report": "RPRT", "": "GEN", "webpage": "ELEC", "newspaper": "NEWS"}
_TYPES |= {"dataset": "DATA", "statute": "STAT", "ruling": "CASE"}
# The tags that hold a work's number, as Zotero and EndNote write them. The first is the one that Shamra writes.
_NUMBERS = {"RPRT": ("SN", "M1"), "STAT": ("M1",), "BILL": ("M1",), "CASE": ("SV", "M1"), "DATA": ("M1",)}
_NUMBERS |= {"UNPB": ("M1",)}
_BOOKS, _IN_BOOKS = ("BOOK", "EBOOK", "EDBOOK"), ("CHAP", "ECHAP", "CONF", "CPAPER", "ENCYC", "DICT")
_IN_NOTES = ("original_year", "status", "eprint", "authority", "division", "venue_date")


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
    dated = [date for tag in ("PY", "Y1", "DA") for date in tags.all(tag)]
    numbers = (
        number for tag in _NUMBERS.get(kind, ()) for number in tags.all(tag) if not fields.is_isbn_or_issn(number)
    )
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
        "year": next((date for date in dated if dates.years(date)[0]), tags.first("PY", "Y1").strip("/")),
        "date": tags.first("DA", "Y1").lstrip("/"),
        "status": "in press" if kind == "INPR" else "",
        "original_year": tags.first("OP") if re.fullmatch(r"\d{4}", tags.first("OP")) else "",
        "accessed": tags.first("Y2") if kind != "CONF" and dates.years(tags.first("Y2"))[0] else "",
        "edition": tags.first("ET"),
        "place": tags.first("CY", "PP"),
        "number": next(numbers, ""),
        "article_number": tags.first("C7"),
        "genre": tags.first("M3"),
        "type": kind,
        "venue": tags.first(
            "JF", "T2", "JO", "JA", "J2", *(["BT"] if kind in _IN_BOOKS else ["A2"] * (kind == "CASE"))
        ),
        "volume": tags.first("VL"),
        "issue": tags.first("IS", "CP"),
        "pages": tags.pages("SP", "EP"),
        "publisher": publisher,
        "doi": tags.first("DO") or next(elsewhere, ""),
        "url": next(filter(fields.web_address, " ".join(tags.lines("UR", "L2")).split()), ""),
        "language": tags.first("LA"),
        "source_id": tags.first("ID", "AN", "U2"),
    }
    authors, editors, translators = (list(map(_author, lines)) for lines in _people(tags, kind))
    return Entry(values, authors, tags.lines("KW"), "\n".join(tags.lines("N1")), editors, translators)


def _people(tags: tagged.Tags, kind: str) -> tuple[list[str], list[str], list[str]]:
    """What A2, A3 and A4 mean depends on the kind: a book's A2 is its series editor, and a case's A4 its counsel."""
    authors, editors = tags.lines("AU") or tags.lines("A1"), tags.lines("ED")
    if kind == "EDBOOK" and not editors:
        authors, editors = [], authors
    if kind in _BOOKS:
        editors = editors or tags.lines("A3") or ([] if authors else tags.lines("A2"))
    elif kind in _IN_BOOKS:
        editors = editors or tags.lines("A2")
    return authors, editors, [] if kind == "CONF" else tags.lines("A4")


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
        day = f"{record.day:02}" if record.day else ""
        lines = [
            ("TY", _TYPES[record.type]),
            ("ID", record.source_id),
            ("TI", record.tagged_title),
            ("TT", record.other_title),
            *(("AU", name) for name in _written_names(record, "authors")),
            *(
                ({"book": "A3", "chapter": "A2"}.get(record.type, "ED"), name)
                for name in _written_names(record, "editors")
            ),
            *(("A4", name) for name in _written_names(record, "translators")),
            ("PY", record.year),
            ("DA", record.month and f"{record.hijri_year or record.year}/{record.month:02}/{day}/"),
            ("Y2", record.accessed.replace("-", "/")),
            ("ET", record.edition),
            ("CY", record.place),
            ("M3", record.genre),
            (_NUMBERS.get(_TYPES[record.type], ("M1",))[0], record.number),
            ("C7", record.article_number),
            ("T2", record.venue),
            ("VL", record.volume),
            ("IS", record.issue),
            ("SP", start),
            ("EP", end),
            ("PB", record.publisher or (record.authority if record.type == "ruling" else "")),
            ("DO", record.doi),
            ("UR", record.url),
            ("LA", record.language),
            ("AB", record.abstract),
            ("N2", record.other_abstract),
            *(("KW", keyword) for keyword in record.keywords),
            *(("N1", note) for note in notes.written(record, _IN_NOTES)),
        ]
        yield "".join(f"{tag}  - {value}\r\n" for tag, value in lines if value) + "ER  - \r\n\r\n"


def _written_names(record: Record, role: str) -> list[str]:
    names = [unambiguous(one) if one.given else one.family.replace(",", ",,") + "," for one in getattr(record, role)]
    return names + ["et al."] * (role in record.cut_short)
