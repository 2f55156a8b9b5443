"""Crossref, the registry of most DOIs."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from discovery import fields
from discovery.formats.entries import Entry, to_record
from discovery.formats.faults import BadRecord
from discovery.names import Name
from discovery.records import Record, SourceError
from discovery.sources import http

TYPES = {
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book"),
    **{"journal-article": "article", "book-chapter": "chapter", "proceedings-article": "conference"},
    **{"dissertation": "thesis", "posted-content": "preprint", "report": "report"},
}
WITHDRAWALS = ("retraction", "withdrawal", "removal")


@dataclass
class Crossref:
    url: str
    contact: str = ""
    name: str = "crossref"

    def look_up(self, doi: str) -> Record | None:
        address = f"{self.url}/works/{quote(doi, safe='')}"
        try:
            reply = http.get_json(address, {}, interval=0.25, contact=self.contact, paced_with=self.url)
            return record_of(reply["message"])
        except SourceError as error:
            if error.status == 404:
                return None
            raise
        except BadRecord:
            return None
        except (AttributeError, IndexError, KeyError, TypeError):
            raise SourceError("bad_reply") from None


def record_of(work: dict[str, Any]) -> Record:
    def first(name: str) -> str:
        value = work.get(name)
        return str((value[0] if isinstance(value, list) else value) if value else "")

    title, subtitle = first("title"), first("subtitle")
    year = ((work.get("issued") or {}).get("date-parts") or [[None]])[0][0]
    institution = next((place.get("name", "") for place in work.get("institution") or []), "")
    values = {
        "title": f"{title}: {subtitle}" if subtitle and subtitle.lower() not in title.lower() else title,
        "abstract": fields.plain_text(first("abstract").replace("<jats:title>Abstract</jats:title>", "")),
        "year": str(year or ""),
        "type": TYPES.get(first("type"), ""),
        "venue": first("container-title"),
        "volume": first("volume"),
        "issue": first("issue"),
        "pages": first("page") or first("article-number"),
        "publisher": institution if first("type") == "dissertation" and institution else first("publisher"),
        "doi": first("DOI"),
        "language": first("language"),
        "citations": str(work.get("is-referenced-by-count", "")),
        "retracted": "yes" if any(update.get("type") in WITHDRAWALS for update in work.get("updated-by") or []) else "",
    }
    people = work.get("author") or work.get("editor") or []
    names = [Name(person.get("family") or person.get("name") or "", person.get("given") or "") for person in people]
    return to_record(Entry(values, [*names]))
