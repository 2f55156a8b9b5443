"""Crossref, the registry of most DOIs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from discovery.formats.entries import Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.queries.query import Query
from discovery.records import fields, inline
from discovery.records.names import Name
from discovery.records.record import Found, Record
from discovery.sources import http
from discovery.sources.protocol import Page, SourceError, Wording, unsupported

TYPES = {
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book"),
    **{"journal-article": "article", "book-chapter": "chapter", "proceedings-article": "conference"},
    **{"dissertation": "thesis", "posted-content": "preprint", "report": "report", "dataset": "dataset"},
}
WITHDRAWALS = ("retraction", "withdrawal", "removal")
NOT_STUDIES = {"dataset", "reference-entry", "component", "peer-review", "grant", "journal", "journal-issue"}
PAGE = 500


class Crossref(http.Service):
    name = "crossref"

    def wording(self, query: Query) -> Wording:
        warnings = ["no_operators", *unsupported(query)] if query.expression else []
        return Wording(" ".join(query.words), warnings, _dates(query))

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        interval, rows = 0.34 if self.contact else 1.0, min(PAGE, query.limit)
        params = {"query.bibliographic": wording, "filter": _dates(query), "rows": rows, "mailto": self.contact}
        # A cursor may stay the same from page to page, so its pages are never cached.
        cursor, seen = "*" if query.limit > PAGE else None, 0
        while True:
            # With a cursor, it ranks by relevance only when told to.
            paging: dict[str, Any] = {"cursor": cursor, "sort": "relevance"} if cursor else {"offset": seen or None}
            reply = self.get(f"{self.url}/works", params | paging, _listed, query, interval=interval, cached=not cursor)
            works, total, cursor = reply["items"], reply["total-results"], cursor and reply.get("next-cursor")
            seen += len(works)
            studies = [work for work in works if query.expression or work.get("type") not in NOT_STUDIES]
            yield Page([found for work in studies for found in _found(work)], total, seen < total)
            if len(works) < rows:
                return

    def look_up(self, doi: str) -> Record | None:
        return self.get_one(f"{self.url}/works/{quote(doi, safe='')}", {}, _single, interval=0.25)


def _single(body: bytes) -> Record | None:
    try:
        return record_of(json.loads(body)["message"])
    except BadRecord:  # A work without a title counts as unknown, not as a failure of Crossref.
        return None


def _listed(body: bytes) -> Any:
    message = json.loads(body)["message"]
    if not isinstance(message["items"], list):
        raise SourceError("bad_reply")
    return message


def _dates(query: Query) -> str:
    years = {"from-pub-date": query.year_from, "until-pub-date": query.year_to}
    return ",".join(f"{name}:{year}" for name, year in years.items() if year)


def _found(work: dict[str, Any]) -> Iterator[Found]:
    with suppress(BadRecord):
        record = record_of(work)
        record = replace(record, source="crossref", source_id=record.doi, paper_id=f"crossref:{record.doi}")
        yield Found(record, issns=fields.issns(work.get("ISSN") or ()))


def record_of(work: dict[str, Any]) -> Record:
    def first(name: str) -> str:
        value = work.get(name)
        return str((value[0] if isinstance(value, list) else value) if value else "")

    def people(role: str) -> list[str | Name]:
        parts = (
            (one.get("family") or one.get("name"), one.get("given"), one.get("suffix")) for one in work.get(role) or []
        )
        return [Name(family or "", given or "", suffix or "") for family, given, suffix in parts]

    issued = ((work.get("issued") or {}).get("date-parts") or [[None]])[0]
    venues = work.get("container-title") or []  # For a chapter, its series and then its book.
    institution = next((place.get("name", "") for place in work.get("institution") or []), "")
    values = {
        "title": first("title"),
        "subtitle": first("subtitle"),
        "abstract": inline.plain_text(first("abstract").replace("<jats:title>Abstract</jats:title>", "")),
        "year": "-".join(str(part) for part in issued if part),
        "type": TYPES.get(first("type"), ""),
        "venue": str(venues[-1]) if first("type") == "book-chapter" and len(venues) == 2 else first("container-title"),
        "volume": first("volume"),
        "issue": first("issue"),
        "pages": first("page"),
        "article_number": first("article-number"),
        "edition": first("edition-number").lstrip("0"),
        "place": first("publisher-location"),
        "publisher": institution if first("type") == "dissertation" and institution else first("publisher"),
        "doi": first("DOI"),
        "language": first("language"),
        "citations": str(work.get("is-referenced-by-count", "")),
        "retracted": "yes" if any(update.get("type") in WITHDRAWALS for update in work.get("updated-by") or []) else "",
    }
    return to_record(Entry(values, people("author"), editors=people("editor"), translators=people("translator")))
