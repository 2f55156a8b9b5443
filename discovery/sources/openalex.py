"""OpenAlex, which has Arabic works and a retraction flag."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from discovery.queries import boolean
from discovery.queries.boolean import JOINTS
from discovery.queries.query import Query
from discovery.queries.tokenizer import TITLE_AND_ABSTRACT
from discovery.records import fields
from discovery.records.names import Name, parse_name
from discovery.records.record import Found, Record
from discovery.sources import http, works
from discovery.sources.protocol import Page, SourceError, Wording, fields_in, unsupported
from shamra import text

SELECT = "id,doi,display_name,publication_year,type,authorships,primary_location,biblio,cited_by_count,is_retracted"
PAGE, LONGEST_QUERY, LONGEST_ADDRESS = 100, 1500, 3600
MOST_WORDS = 10  # OpenAlex requires every word, so a long topic keeps only its first words.
TYPES = {
    **dict.fromkeys(("article", "review", "letter", "editorial"), "article"),
    **{"dissertation": "thesis", "book": "book", "book-chapter": "chapter", "conference-paper": "conference"},
    **{"preprint": "preprint", "report": "report"},
}
NOT_STUDIES = {
    *("paratext", "erratum", "retraction", "peer-review", "dataset", "grant", "supplementary-materials"),
    *("libguides", "software", "other", "book-review", "reference-entry"),
}


class OpenAlex(http.Service):
    name = "openalex"

    def wording(self, query: Query) -> Wording:
        dates = ",".join(_dates(query))
        if not query.expression:
            return Wording(" ".join(query.words[:MOST_WORDS]), limits=dates)
        if filters := _field_filters(query.expression):
            return Wording(filters, unsupported(query, fields=TITLE_AND_ABSTRACT), dates)
        wording = boolean.written(query.expression, boolean.quoted, JOINTS)
        return Wording(wording, [*unsupported(query), "full_text"], dates)

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        # Languages are not filtered, as its tags are guesses. Nor are retracted works, which must mark our own copies.
        if (len(wording) > LONGEST_QUERY and not self.key) or len(quote(wording, safe=" ")) > LONGEST_ADDRESS:
            raise SourceError("too_long")
        if ".search:" in wording:  # Terms have no punctuation, so this can only be a field filter.
            return self._works({"filter": ",".join([wording, *_dates(query)])}, query)
        return self._works({"search": wording, "filter": ",".join(_dates(query))}, query)

    def can_chain(self, seed: Record) -> bool:
        return seed.source == self.name or bool(seed.doi and not {*",|"} & {*seed.doi})

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        ids = [seed.source_id for seed in seeds if seed.source == self.name]
        if dois := [seed.doi for seed in seeds if seed.source != self.name]:
            known = next(self._works({"filter": f"doi:{'|'.join(dois)}"}, Query("", PAGE)))
            ids += [found.record.source_id for found in known.found]
        if (unknown := len(seeds) - len(ids)) > 0:
            yield Page([], more=bool(ids), warnings=[("unchained", str(unknown))], counts_as_progress=True)
        if ids:
            link = f"{'cites' if forward else 'cited_by'}:{'|'.join(ids)}"
            yield from self._works({"filter": ",".join([link, *_dates(query)])}, query)

    def _works(self, params: dict[str, Any], query: Query) -> Iterator[Page]:
        params |= {"per_page": min(PAGE, query.limit), "select": f"{SELECT},abstract_inverted_index,open_access"}
        cursor, seen, interval = "*", 0, 0.2 if self.key else 1.0
        while cursor:
            reply = self.get(f"{self.url}/works", params | {"cursor": cursor}, _listed, query, interval=interval)
            works, meta = reply["results"], reply.get("meta") or {}
            total, cursor = meta.get("count", len(works)), meta.get("next_cursor") or ""
            seen += len(works)
            # A systematic search must account for every record.
            studies = [work for work in works if query.expression or work.get("type") not in NOT_STUDIES]
            yield Page([found for work in studies if (found := _found(work)).record.title], total, seen < total)

    def look_up(self, doi: str) -> Record | None:
        address, params = f"{self.url}/works/doi:{quote(doi, safe='')}", {"select": f"{SELECT},abstract_inverted_index"}
        record = self.get_one(address, params, lambda body: to_record(json.loads(body)), interval=0.2)
        return record if record and record.title else None


def _field_filters(expression: boolean.Expression) -> str:
    """The query as OpenAlex's field filters, which can be joined only by AND. Empty if it cannot be split that way."""
    wanted: dict[str, list[boolean.Expression]] = {}
    for part in _required(expression):
        names = {"_and_".join(fields_in(term, TITLE_AND_ABSTRACT)) for term in boolean.terms_of(part)}
        if len(names) > 1 or "" in names:
            return ""
        wanted.setdefault(names.pop(), []).append(part)
    joined = {name: boolean.Group("AND", tuple(parts)) if parts[1:] else parts[0] for name, parts in wanted.items()}
    return ",".join(f"{name}.search:{boolean.written(part, boolean.quoted, JOINTS)}" for name, part in joined.items())


def _required(expression: boolean.Expression) -> list[boolean.Expression]:
    if isinstance(expression, boolean.Group) and expression.operator == "AND":
        return [inner for part in expression.parts for inner in _required(part)]
    return [expression]


def _dates(query: Query) -> list[str]:
    first, last = query.year_from, query.year_to
    return [f"from_publication_date:{first}-01-01"] * bool(first) + [f"to_publication_date:{last}-12-31"] * bool(last)


def _listed(body: bytes) -> Any:
    reply = json.loads(body)
    if not isinstance(reply["results"], list):
        raise SourceError("bad_reply")
    return reply


def _found(work: dict[str, Any]) -> Found:
    issns = ((work.get("primary_location") or {}).get("source") or {}).get("issn") or ()
    open_url = fields.web_address((work.get("open_access") or {}).get("oa_url") or "")
    return Found(to_record(work), open_url, fields.issns(issns))


def to_record(work: dict[str, Any]) -> Record:
    location, biblio = work.get("primary_location") or {}, work.get("biblio") or {}
    names = [
        (authorship.get("author") or {}).get("display_name") or authorship.get("raw_author_name")
        for authorship in filter(None, work.get("authorships") or [])
    ]
    positions = {at: word for word, places in (work.get("abstract_inverted_index") or {}).items() for at in places}
    pages = dict.fromkeys(str(biblio[end]) for end in ("first_page", "last_page") if biblio.get(end))
    values = {
        "title": work.get("display_name") or work.get("title"),
        "abstract": " ".join(positions[at] for at in sorted(positions)),
        "year": work.get("publication_year"),
        "type": TYPES.get(work.get("type") or "", ""),
        "venue": (location.get("source") or {}).get("display_name"),
        "volume": biblio.get("volume"),
        "issue": biblio.get("issue"),
        "pages": "-".join(pages),
        "doi": work.get("doi"),
        "url": location.get("landing_page_url") or work["id"],
        "citations": work.get("cited_by_count"),
        "retracted": work.get("is_retracted"),
        "source_id": text.one_line(work["id"]).rpartition("/")[2],
    }
    authors: list[str | Name] = [parse_name(name) for name in names if name]
    authors += ["et al."] * bool(work.get("is_authors_truncated"))
    found = works.found("openalex", values, authors)
    return found[0].record if found else Record("")
