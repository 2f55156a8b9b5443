"""The mapping, the documents and the query. The only module that imports `elasticsearch_dsl`."""

from typing import Any

from elasticsearch_dsl import Index, Integer, Keyword, Long, Mapping, Q, Search, Text

from discovery.indexes import bm25
from discovery.indexes.scope import TITLE_WEIGHT, Scope, stems_of
from discovery.models import Paper

SHARED = "shared"
FORMAT = 3  # An index of another format is rebuilt.
# The cluster's own BM25 would count other users' papers. So it gives only term frequency, and _BM25 does the rest.
_COUNT = {"type": "scripted", "script": {"source": "return doc.freq;"}}
_BM25 = "params.weight * _score / (_score + params.least + params.each * doc['length'].value)"


def definition(database: str) -> dict[str, Any]:
    """Documents hold our own stems, so both engines match the same words and no language plugin is needed."""
    mapping = Mapping()
    mapping.field("stems", Text(analyzer="whitespace", index_options="freqs", similarity="count"))
    mapping.field("paper", Long()).field("upload", Long()).field("year", Integer()).field("length", Integer())
    mapping.field("owner", Keyword()).field("type", Keyword())
    mapping.meta("dynamic", "strict")
    index = Index("unnamed")
    index.mapping(mapping)
    index.settings(number_of_shards=1, auto_expand_replicas="0-1", similarity={"count": _COUNT})
    body: dict[str, Any] = index.to_dict()
    body["mappings"]["_meta"] = {"shamra": database, "format": FORMAT}
    return body


def document(paper: Paper) -> dict[str, Any]:
    title, body = stems_of(paper)
    return {
        "stems": " ".join([title] * TITLE_WEIGHT + [body]),
        "length": len(f"{title} {body}".split()),
        "paper": paper.pk,
        "upload": paper.imported_by_id,
        "year": paper.year,
        "owner": str(paper.owner_id or SHARED),
        "type": paper.type,
    }


def statistics(terms: list[str], scope: Scope) -> dict[str, Any]:
    """Asks how many papers the user may see, how long they are, and how many of them hold each stem."""
    search = Search().filter("terms", owner=[str(scope.user_id), SHARED])
    search.aggs.metric("lengths", "stats", field="length")
    search.aggs.bucket("holders", "filters", filters={term: Q("term", stems=term) for term in terms})
    body: dict[str, Any] = search.extra(size=0, track_total_hits=False).to_dict()
    return body


def query(terms: list[str], counted: dict[str, Any], scope: Scope, limit: int) -> dict[str, Any]:
    """`counted` is the answer to `statistics`."""
    papers, mean = counted["lengths"]["count"], counted["lengths"]["avg"] or 1

    def scored(term: str) -> Any:
        weight = bm25.rarity(counted["holders"]["buckets"][term]["doc_count"], papers) * (bm25.K1 + 1)
        given = {"weight": weight, "least": bm25.K1 * (1 - bm25.B), "each": bm25.K1 * bm25.B / mean}
        return Q("script_score", query=Q("term", stems=term), script={"source": _BM25, "params": given})

    search = Search().query(Q("bool", should=list(map(scored, terms)), minimum_should_match=1))
    search = search.filter("terms", owner=[SHARED if owner is None else str(owner) for owner in scope.owners])
    if scope.type:
        search = search.filter("term", type=scope.type)
    if scope.import_id:
        search = search.filter("term", upload=scope.import_id)
    if years := {bound: year for bound, year in (("gte", scope.year_from), ("lte", scope.year_to)) if year}:
        search = search.filter("range", year=years)
    body: dict[str, Any] = search.sort("_score", "paper").source(False).extra(track_total_hits=False)[:limit].to_dict()
    return body
