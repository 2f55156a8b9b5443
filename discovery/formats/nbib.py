"""Reads PubMed's own format, also called MEDLINE or NBIB."""

import re

from discovery.formats import tagged
from discovery.formats.entries import Entries, Entry
from discovery.formats.files import Text
from discovery.records import fields
from discovery.records.names import Name

OPENING = re.compile(r"^\ufeff?PMID ?- ?\d", re.IGNORECASE | re.MULTILINE)
_TAG = re.compile(r"([A-Z]{2,4}) {0,2}-(?= |$|(?<=PMID-))", re.IGNORECASE)


def read(source: Text) -> Entries:
    for tags in tagged.records(source.lines(), _TAG, "PMID"):
        kinds = [kind.lower() for kind in tags.all("PT")]
        dois = [value[:-5] for value in (*tags.all("LID"), *tags.all("AID")) if value.lower().endswith("[doi]")]
        pmid = tags.first("PMID")
        in_book = ("chapter" if tags.first("TI") else "book") if tags.first("BTI") else ""
        values = {
            "title": tags.first("TI", "TT", "BTI"),
            "abstract": tags.first("AB", "OAB"),
            "year": tags.first("DP"),
            "type": "preprint" if "preprint" in kinds else in_book or "article",
            "venue": tags.first("JT", "TA", *(["BTI"] if in_book == "chapter" else [])),
            "volume": tags.first("VI"),
            "issue": tags.first("IP"),
            "pages": tags.first("PG"),
            "article_number": "" if tags.first("PG") else _article_number(tags.all("LID")),
            "publisher": tags.first("PB"),
            "place": tags.first("PL") if in_book else "",
            "edition": tags.first("EN"),
            "doi": next(iter(dois), ""),
            "url": f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid.isdecimal() else "",
            "language": tags.first("LA"),
            "retracted": "yes" if "retracted publication" in kinds or tags.first("RIN") else "",
            "source_id": pmid,
        }
        headings = [heading.replace("*", "") for heading in tags.all("MH")]
        person = "FAU" if tags.first("FAU") else "AU"
        listed = ((tag, " ".join(lines)) for tag, lines in tags.in_order if tag in (person, "CN"))
        authors = [Name(name) if tag == "CN" else name for tag, name in listed]
        yield tags.line, Entry(values, authors, tags.all("OT") + headings, editors=[*tags.all("FED", "ED")])


def _article_number(locations: list[str]) -> str:
    return next(
        filter(None, (fields.article_number(one[:-5].strip()) for one in locations if one.endswith("[pii]"))), ""
    )
