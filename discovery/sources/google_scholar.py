"""Google Scholar, through SerpApi. One page a search, since each page costs one of the month's searches."""

import json
import re
from collections.abc import Iterator
from typing import Any

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records.record import Found
from discovery.sources import http, works
from discovery.sources.protocol import Page, SourceError, Wording, fields_in, unsupported

PAGE, LONGEST_QUERY = 20, 256
PREFIXES = {"title": "intitle:", "author": "author:", "venue": "source:"}


class GoogleScholar(http.Service):
    name, key_in = "google_scholar", "api_key"
    contact = ""  # SerpApi is not sent the operator's address.

    def wording(self, query: Query) -> Wording:
        limits = ", ".join(f"{name}={year}" for name, year in _years(query).items() if year)
        if not query.expression:
            return Wording(" ".join(query.words), limits=limits)
        wording = boolean.written(query.expression, _term, {"AND": " ", "OR": " OR ", "NOT": " -"})
        return Wording(wording, unsupported(query, fields=PREFIXES.keys()) + ["no_brackets"] * ("(" in wording), limits)

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        if len(wording) > LONGEST_QUERY:
            raise SourceError("too_long")
        params = {"engine": "google_scholar", "q": wording, "num": PAGE, "as_vis": 1, **_years(query)}
        address = self.url if self.url.endswith(".json") else f"{self.url}/search.json"
        reply = self.get(address, params, _reply, query, interval=1)
        results = reply.get("organic_results") or []
        total = (reply.get("search_information") or {}).get("total_results", None if results else 0)
        more = len(results) == PAGE or (total or 0) > len(results)
        yield Page([found for result in results for found in found_of(result)], total, more)


def _term(term: boolean.Term) -> str:
    prefixes = [PREFIXES[name] for name in fields_in(term, PREFIXES.keys())] or [""]
    return boolean.any_of([prefix + boolean.quoted(term) for prefix in prefixes])


def _years(query: Query) -> dict[str, int | None]:
    return {"as_ylo": query.year_from, "as_yhi": query.year_to}


def _reply(body: bytes) -> Any:
    reply = json.loads(body)
    if "error" in reply and (reply.get("search_metadata") or {}).get("status") != "Success":  # No hits is an "error".
        raise SourceError("rejected")
    return reply


def found_of(result: dict[str, Any]) -> list[Found]:
    """The snippet is only fragments, so it is not kept as an abstract. Nor is a venue that was cut short with …."""
    people, *places = re.split(r"\s-\s", (result.get("publication_info") or {}).get("summary") or "")
    place = re.fullmatch(r"(.*?)(?:,?\s*([12]\d{3}))?", places[0].strip() if len(places) > 1 else "")
    venue, year = (place[1], place[2]) if place else ("", None)
    values = {
        "title": result.get("title"),
        "year": year,
        "venue": "" if "…" in venue else venue,
        "type": "preprint" if "preprint" in venue else "",
        "url": result.get("link"),
        "citations": ((result.get("inline_links") or {}).get("cited_by") or {}).get("total"),
        "source_id": result.get("result_id"),
    }
    pdfs = (item.get("link") for item in result.get("resources") or [] if item.get("file_format") == "PDF")
    return works.found("google_scholar", values, re.split("[,،]", people.replace("…", "")), open_url=next(pdfs, ""))
