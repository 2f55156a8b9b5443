"""Reads PubMed's own format, also called MEDLINE or NBIB."""

import re

from discovery.formats import tagged
from discovery.formats.entries import Entries, Entry
from discovery.formats.files import Text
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
            "publisher": tags.first("PB"),
            "doi": next(iter(dois), ""),
            "url": f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid.isdecimal() else "",
            "language": tags.first("LA"),
            "retracted": "yes" if "retracted publication" in kinds or tags.first("RIN") else "",
            "source_id": pmid,
        }
        headings = [heading.replace("*", "") for heading in tags.all("MH")]
        yield tags.line, Entry(values, [*tags.all("FAU", "AU"), *map(Name, tags.all("CN"))], tags.all("OT") + headings)
