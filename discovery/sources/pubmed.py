"""PubMed: one call finds ids, and another fetches their records."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records import fields, inline
from discovery.records.names import Name
from discovery.records.record import Found, Record
from discovery.sources import http, works
from discovery.sources.protocol import Page, SourceError, Wording, unsupported
from shamra import text

PAGE, REACHABLE = 200, 9999  # Fetching a larger page of ids would need a POST.
TAGS = {"title": "ti", "abstract": "tiab", "keywords": "ot", "author": "au", "venue": "ta", "subject": "mh"}


class PubMed(http.Service):
    name, key_in = "pubmed", "api_key"

    def _get(self, tool: str, params: dict[str, Any], read: Callable[[bytes], Any], query: Query) -> Any:
        params = params | {"db": "pubmed", "tool": "shamra", "email": self.contact}
        return self.get(f"{self.url}/{tool}.fcgi", params, read, query, interval=0.12 if self.key else 0.4)

    def wording(self, query: Query) -> Wording:
        limits = ", ".join(f"{name}={value}" for name, value in _dates(query).items())
        if not query.expression:
            return Wording(" ".join(query.words), limits=limits)
        warnings = unsupported(query, truncation=True, tags=True, fields=TAGS.keys())
        warnings += ["no_tags"] * _is_widened(query.expression)
        return Wording(boolean.written(query.expression, _term, boolean.JOINTS), warnings, limits)

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        start = 0
        while start < REACHABLE:
            params = {"term": wording, "retmode": "json", "sort": "relevance", "retstart": start, **_dates(query)}
            size = min(PAGE, query.limit, REACHABLE - start)
            result = self._get("esearch", params | {"retmax": size}, _search_result, query)
            ids, total = result.get("idlist") or [], int(result["count"])
            fetched = self._get("efetch", {"id": ",".join(ids), "retmode": "xml"}, _records, query) if ids else {}
            start += len(ids)
            unknown = ", ".join((result.get("errorlist") or {}).get("phrasesnotfound") or [])
            warnings = [("words_dropped", text.one_line(unknown))] if unknown else []
            translation = text.one_line(result.get("querytranslation") or "")
            yield Page([fetched[pmid] for pmid in ids if pmid in fetched], total, start < total, translation, warnings)
            if not ids:
                return

    def can_chain(self, seed: Record) -> bool:
        return seed.source == self.name

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        name = "pubmed_pubmed_citedin" if forward else "pubmed_pubmed_refs"
        params = {"dbfrom": "pubmed", "cmd": "neighbor", "id": ",".join(seed.source_id for seed in seeds)}
        ids = self._get("elink", params | {"linkname": name}, partial(_linked, name), query)
        for start in range(0, len(ids), PAGE):
            some = {"id": ",".join(ids[start : start + PAGE]), "retmode": "xml"}
            yield Page(list(self._get("efetch", some, _records, query).values()), len(ids), start + PAGE < len(ids))


def _linked(name: str, body: bytes) -> list[str]:
    root = fromstring(body)
    if root.tag != "eLinkResult" or root.find(".//ERROR") is not None:
        raise SourceError("bad_reply")
    return list(dict.fromkeys(link.text for link in root.iterfind(f".//LinkSetDb[LinkName='{name}']/Link/Id")))


def _dates(query: Query) -> dict[str, Any]:
    dates = {"datetype": "pdat", "mindate": query.year_from or 1500, "maxdate": query.year_to or 3000}
    return dates if query.year_from or query.year_to else {}


def _term(term: boolean.Term) -> str:
    """A tagged term goes as it was typed, and a range such as 2015:2020[dp] without quotes."""
    words = term.typed if term.tag or term.fields & {"subject", "venue"} else term.words.lower() + "*" * term.truncated
    written = f'"{words}"' if " " in term.words and not (term.tag and ":" in words) else words
    fields = term.fields - {"title", "keywords"} if "abstract" in term.fields else term.fields  # [tiab] has all three.
    tags = [term.tag] if term.tag else sorted(TAGS[name] for name in fields)
    return boolean.any_of([f"{written}[{tag}]" for tag in tags] or [written])


def _is_widened(expression: boolean.Expression) -> bool:
    """PubMed documents no tag for the abstract without the title."""
    return any(not t.tag and "abstract" in t.fields and "title" not in t.fields for t in boolean.terms_of(expression))


def _search_result(body: bytes) -> Any:
    """PubMed's errors come with a 200, and not always as JSON. They are not shown, since one identifies the caller."""
    if b"rate limit exceeded" in body[:200]:
        raise SourceError("rate_limited")
    if b'"ERROR"' in body[:400]:
        raise SourceError("rejected")
    return json.loads(body, strict=False)["esearchresult"]


def _records(body: bytes) -> dict[str, Found]:
    root = fromstring(body)
    if root.tag != "PubmedArticleSet":
        raise SourceError("bad_reply")
    return {found.record.source_id: found for article in root for found in found_of(article)}


def _name(person: Element) -> Name:
    family = person.findtext("LastName") or "".join(next(person.iter("CollectiveName"), person).itertext())
    return Name(family, person.findtext("ForeName") or "", person.findtext("Suffix") or "")


def found_of(article: Element) -> list[Found]:
    def every(path: str) -> list[str]:
        return [inline.of_element(element).strip() for element in article.iterfind(path)]

    def first(*paths: str) -> str:
        return next((value for path in paths for value in every(path) if value), "")

    kinds = every(".//PublicationType")
    parts = article.findall(".//Abstract/AbstractText")
    own_ids = "*/ArticleIdList/ArticleId[@IdType='{}']"  # Its references carry ids too, further down.
    in_book = ("chapter" if first(".//ArticleTitle") else "book") if article.tag == "PubmedBookArticle" else ""
    values = {
        "title": first(".//ArticleTitle", ".//VernacularTitle", ".//BookTitle"),
        "abstract": " ".join(": ".join(filter(None, [p.get("Label"), inline.of_element(p)])) for p in parts),
        "year": first(".//PubDate/Year", ".//PubDate/MedlineDate"),
        "type": "preprint" if "Preprint" in kinds else in_book or "article",
        "venue": first(".//Journal/Title", *[".//BookTitle"] * (in_book == "chapter")),
        "volume": first(".//JournalIssue/Volume"),
        "issue": first(".//JournalIssue/Issue"),
        "pages": first(".//MedlinePgn"),
        "article_number": ""
        if first(".//MedlinePgn")
        else fields.article_number(first(".//ELocationID[@EIdType='pii']")),
        "publisher": first(".//Book/Publisher/PublisherName"),
        "place": first(".//Book/Publisher/PublisherLocation"),
        "edition": first(".//Book/Edition"),
        "doi": first(own_ids.format("doi")),
        "url": f"https://pubmed.ncbi.nlm.nih.gov/{first('*/PMID')}/",
        "language": first(".//Language"),
        "retracted": "yes" if "Retracted Publication" in kinds else "",
        "source_id": first("*/PMID"),
    }
    lists = [*article.findall("*/Article/AuthorList"), *article.findall("BookDocument/AuthorList")]
    lists += [one for one in article.findall(".//Book/AuthorList") if in_book == "book" or one.get("Type") == "editors"]
    people: dict[bool, list[str | Name]] = {False: [], True: []}
    for listed in lists:
        more = ["et al."] * (listed.get("CompleteYN") == "N")
        people[listed.get("Type") == "editors"] += [*map(_name, listed.findall("Author")), *more]
    open_url = f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc}/" if (pmc := first(own_ids.format("pmc"))) else ""
    keywords, issns = every(".//KeywordList/Keyword"), every(".//Journal/ISSN")
    return works.found(
        "pubmed", values, people[False], editors=people[True], keywords=keywords, open_url=open_url, issns=issns
    )
