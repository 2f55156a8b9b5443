"""Reads EndNote's XML. Each record is parsed alone and with no DTD, so no entity can be expanded or fetched."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from discovery.formats import vocabulary
from discovery.formats.entries import Entries, Entry
from discovery.formats.errors import BadFile, BadRecord
from discovery.formats.files import Text, has_bad_bytes
from discovery.records import dates, fields, inline
from discovery.records.names import Name

OPENING = re.compile(r"<record[\s>]", re.IGNORECASE)
_CLOSING = re.compile(r"</record\s*>", re.IGNORECASE)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")  # XML forbids them, and EndNote writes them.
_TYPES = {"17": "article", "32": "thesis", "6": "book", "28": "book", "5": "chapter", "10": "conference"}
_TYPES |= {"47": "conference", "27": "report", "12": "webpage", "23": "newspaper", "59": "dataset"}
_TYPES |= {"31": "statute", "7": "ruling"}


def count(source: Text) -> int:
    if source.count(re.compile("<!ENTITY")):
        raise BadFile("xml_entities")
    return source.count(OPENING)


def read(source: Text) -> Entries:
    for line, chunk in _chunks(source):
        end = _CLOSING.search(chunk)
        if has_bad_bytes(chunk):
            yield line, BadRecord("bad_bytes")
            continue
        try:
            yield line, _entry(fromstring(_CONTROLS.sub("", chunk[: end.end() if end else None]), forbid_dtd=True))
        except (ParseError, DefusedXmlException):
            yield line, BadRecord("bad_xml")


def _chunks(source: Text) -> Iterator[tuple[int, str]]:
    line, start = 1, 0
    pieces: list[str] = []
    for block in source.blocks():
        position = 0
        for opening in OPENING.finditer(block):
            before = block[position : opening.start()]
            if start:
                yield start, "".join([*pieces, before])
            line += before.count("\n")
            start, pieces, position = line, [], opening.start()
        pieces.append(block[position:])
        line += pieces[-1].count("\n")
    if start:
        yield start, "".join(pieces)


def _entry(record: Element) -> Entry:
    for element in record.iter():
        element.tag = element.tag.lower()

    def every(*paths: str) -> list[str]:
        read = inline.of_element if paths[0] in ("titles/title", "abstract") else _text
        found = (read(element).strip() for path in paths for element in record.iterfind(path))
        return [value for value in found if value]

    def first(*paths: str) -> str:
        return next(iter(every(*paths)), "")

    def names(path: str) -> list[str | Name]:
        written = [" ".join(name.split()) for name in every(f"contributors/{path}/author")]
        return [Name(name.replace(",,", ",")) if name.endswith(",") else name for name in written]

    named = reference.get("name", "") if (reference := record.find("ref-type")) is not None else ""
    kind = vocabulary.work_type(named) or _TYPES.get(first("ref-type"), "")
    doi = first("electronic-resource-num")
    values = {
        "title": first("titles/title"),
        "abstract": first("abstract"),
        "year": first("dates/year") or str(dates.years(first("dates/pub-dates/date"))[0] or ""),
        "type": kind,
        "genre": first("work-type"),
        "date": first("dates/pub-dates/date"),
        "original_year": first("orig-pub") if re.fullmatch(r"\d{4}", first("orig-pub")) else "",
        "accessed": dates.as_iso(first("access-date")),
        "edition": first("edition"),
        "place": first("pub-location"),
        "article_number": first("custom7") if kind == "article" else "",
        "number": (first("isbn") if kind == "report" else "") or first("number"),
        "venue": first("titles/secondary-title", "periodical/full-title"),
        "volume": first("volume"),
        "issue": first("issue"),
        "pages": first("pages"),
        "publisher": first("publisher"),
        "doi": fields.bare_doi(doi),  # The field also holds other kinds of number.
        "url": next(filter(fields.web_address, every("urls/related-urls/url", "urls/web-urls/url")), ""),
        "language": first("language"),
        "source_id": first("rec-number", "accession-num"),
    }
    authors, editors = names("authors"), names("tertiary-authors" if kind == "book" else "secondary-authors")
    if named.lower() == "edited book" or (not named and first("ref-type") == "28"):
        authors, editors = [], authors or editors or names("secondary-authors")
    translators = names("subsidiary-authors") if kind in ("book", "chapter") else []
    editors = editors if kind in ("book", "chapter", "conference") else []
    return Entry(values, authors, every("keywords/keyword"), first("notes"), editors, translators)


def _text(element: Element) -> str:
    return "".join(element.itertext())
