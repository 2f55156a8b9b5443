"""arXiv's preprints."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records.record import Found
from discovery.sources import http, works
from discovery.sources.protocol import Page, SourceError, Wording, fields_in, unsupported
from shamra import text

NAMES = {
    "": "http://www.w3.org/2005/Atom",
    "open": "http://a9.com/-/spec/opensearch/1.1/",
    "arxiv": "http://arxiv.org/schemas/atom",
}
PAGE, MOST_WORDS = 100, 10
PREFIXES = {"title": "ti", "abstract": "abs", "author": "au"}


class Arxiv(http.Service):
    name = "arxiv"

    def wording(self, query: Query) -> Wording:
        if query.expression:
            joints = {"AND": " AND ", "OR": " OR ", "NOT": " ANDNOT "}
            wording = boolean.written(query.expression, _term, joints)
        else:
            wording = " AND ".join(f"all:{word}" for word in query.words[:MOST_WORDS])
        if wording and (query.year_from or query.year_to):
            dates = f"{query.year_from or 1991}01010000 TO {query.year_to or 2100}12312359"
            wording = f"({wording}) AND submittedDate:[{dates}]"
        return Wording(wording, unsupported(query, fields=PREFIXES.keys()))

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        address = self.url if self.url.endswith("/query") else f"{self.url}/query"
        params, start = {"search_query": wording, "max_results": min(PAGE, query.limit), "sortBy": "relevance"}, 0
        while True:
            entries, total = self.get(address, params | {"start": start}, partial(_feed, start), query, interval=3)
            start += len(entries)
            yield Page([found for entry in entries for found in found_of(entry)], total, start < total)


def _term(term: boolean.Term) -> str:
    prefixes = [PREFIXES[name] for name in fields_in(term, PREFIXES.keys())] or ["all"]
    return boolean.any_of([f"{prefix}:{boolean.quoted(term)}" for prefix in prefixes])


def _feed(start: int, body: bytes) -> tuple[list[Element], int]:
    if not body.strip():
        raise SourceError("empty_page")
    feed = fromstring(body)
    entries, total = feed.findall("entry", NAMES), int(feed.findtext("open:totalResults", "", NAMES))
    if entries and "/api/errors" in entries[0].findtext("id", "", NAMES):
        raise SourceError("rejected", text.shorten(text.one_line(entries[0].findtext("summary", "", NAMES)), 160))
    if not entries and start < total:  # arXiv sometimes sends an empty page in the middle of the results.
        raise SourceError("empty_page")
    return entries, total


def found_of(entry: Element) -> list[Found]:
    def value(path: str) -> str:
        return entry.findtext(path, "", NAMES)

    identifier = re.sub(r"^.*/abs/|v\d+$", "", value("id").strip())
    values = {
        "title": value("title"),
        "abstract": value("summary"),
        "year": value("published")[:4],
        "type": "preprint",
        "venue": "arXiv",
        "doi": value("arxiv:doi"),
        "url": f"https://arxiv.org/abs/{identifier}",
        "source_id": identifier,
    }
    authors = [name.text or "" for name in entry.iterfind("author/name", NAMES)]
    return works.found("arxiv", values, authors, open_url=f"https://arxiv.org/pdf/{identifier}")
