"""Semantic Scholar: its ranked search, its bulk search for Boolean queries, and citations."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.queries.tokenizer import TITLE_AND_ABSTRACT
from discovery.records.record import Found, Record
from discovery.sources import http, works
from discovery.sources.protocol import Page, SourceError, Wording, fields_in, unsupported

FIELDS = "title,abstract,authors,year,venue,publicationVenue,journal,publicationTypes,externalIds,citationCount"
FIELDS += ",openAccessPdf,url"
PAGE, REACHABLE = 100, 1000
TYPES = {
    "Conference": "conference",
    "BookSection": "chapter",
    "JournalArticle": "article",
    "Review": "article",
    "Book": "book",
}


class SemanticScholar(http.Service):
    name, key_in = "semantic_scholar", "x-api-key"

    def _get(self, path: str, params: dict[str, Any], query: Query) -> Any:
        return self.get(f"{self.url}/paper/{path}", params | {"fields": FIELDS}, _listed, query, interval=1.1)

    def wording(self, query: Query) -> Wording:
        limits = f"year={years}" if (years := _years(query)) else ""
        if not query.expression:
            return Wording(" ".join(query.words), limits=limits)  # This drops hyphens, which match nothing.
        wording = boolean.written(query.expression, _term, {"AND": " + ", "OR": " | ", "NOT": " + -"})
        phrases_only = not any(term.truncated and " " in term.words for term in boolean.terms_of(query.expression))
        warnings = unsupported(query, truncation=phrases_only, fields=TITLE_AND_ABSTRACT)
        # It always searches both the title and the abstract.
        narrower = any(len(fields_in(term, TITLE_AND_ABSTRACT)) == 1 for term in boolean.terms_of(query.expression))
        return Wording(wording, warnings + ["no_tags"] * narrower, limits)

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        params: dict[str, Any] = {"query": wording, "year": _years(query)}
        offset, token = 0, None
        while offset < REACHABLE or query.expression:
            if query.expression:
                reply = self._get("search/bulk", params | {"token": token}, query)
            else:
                size = min(PAGE, query.limit, REACHABLE - offset)
                reply = self._get("search", params | {"offset": offset, "limit": size}, query)
            papers, token = reply.get("data") or [], reply.get("token")
            offset += len(papers)
            more = bool(token) if query.expression else offset < int(reply["total"])
            yield Page([found for paper in papers for found in found_of(paper)], int(reply["total"]), more)
            if not (token or reply.get("next")):
                return

    def can_chain(self, seed: Record) -> bool:
        return bool(_identifier(seed))

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        path, side = ("citations", "citingPaper") if forward else ("references", "citedPaper")
        for at, seed in enumerate(seeds, start=1):
            try:
                reply = self._get(f"{quote(_identifier(seed), safe=':/')}/{path}", {"limit": PAGE}, query)
            except SourceError as error:
                if error.status != 404:
                    raise
                reply = {"data": []}
            withheld = reply["data"] is None or (not reply["data"] and "elided" in str(reply.get("citingPaperInfo")))
            warnings = [("withheld", "")] if withheld else [("chain_cut", "")] if reply.get("next") else []
            links = [found for link in reply["data"] or [] for found in found_of(link[side] or {})]
            yield Page(links, more=at < len(seeds), warnings=warnings, counts_as_progress=True)


def _listed(body: bytes) -> Any:
    reply = json.loads(body)
    if not reply.keys() & {"total", "data"}:
        raise SourceError("bad_reply")
    return reply


def _years(query: Query) -> str:
    return f"{query.year_from or ''}-{query.year_to or ''}" if query.year_from or query.year_to else ""


def _term(term: boolean.Term) -> str:
    return boolean.quoted(term) + ("*" if term.truncated and " " not in term.words else "")


def _identifier(record: Record) -> str:
    prefix = {"semantic_scholar": "", "arxiv": "ARXIV:", "pubmed": "PMID:"}.get(record.source)
    return prefix + record.source_id if prefix is not None and record.source_id else record.doi and f"DOI:{record.doi}"


def found_of(paper: dict[str, Any]) -> list[Found]:
    ids, journal, venue = (paper.get(name) or {} for name in ("externalIds", "journal", "publicationVenue"))
    name = paper.get("venue") or venue.get("name") or journal.get("name") or ""
    preprint = "rxiv" in name.lower() or (not name and "ArXiv" in ids)
    kinds = paper.get("publicationTypes") or ["Conference"] * (venue.get("type") == "conference")
    values = {
        "title": paper.get("title"),
        "abstract": paper.get("abstract"),
        "year": paper.get("year"),
        "type": "preprint" if preprint else next((ours for kind, ours in TYPES.items() if kind in kinds), ""),
        "venue": name,
        "volume": None if str(journal.get("volume")).startswith("abs/") else journal.get("volume"),
        "pages": journal.get("pages"),
        "eprint": ids.get("ArXiv") if preprint else None,
        "doi": ids.get("DOI"),
        "url": paper.get("url"),
        "citations": paper.get("citationCount"),
        "source_id": paper.get("paperId"),
    }
    on_arxiv = f"https://arxiv.org/pdf/{ids['ArXiv']}" if ids.get("ArXiv") else ""
    open_url = (paper.get("openAccessPdf") or {}).get("url") or on_arxiv
    authors = [author.get("name") or "" for author in paper.get("authors") or []]
    return works.found("semantic_scholar", values, authors, open_url=open_url, issns=[venue.get("issn")])
