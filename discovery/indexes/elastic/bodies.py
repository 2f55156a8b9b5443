"""The mapping, the documents and the query. The only module that imports `elasticsearch_dsl`."""

from typing import Any

from elasticsearch_dsl import Index, Integer, Keyword, Long, Mapping, Q, Search, Text

from discovery.indexes.scope import TITLE_WEIGHT, Scope, stems_of
from discovery.models import Paper

SHARED = "shared"


def definition(database: str) -> dict[str, Any]:
    """Documents hold our own stems, so both engines match the same words and no language plugin is needed."""
    mapping = Mapping()
    mapping.field("stems", Text(analyzer="whitespace", index_options="freqs"))
    mapping.field("paper", Long()).field("upload", Long()).field("year", Integer())
    mapping.field("owner", Keyword()).field("type", Keyword())
    mapping.meta("dynamic", "strict")
    index = Index("unnamed")
    index.mapping(mapping)
    index.settings(number_of_shards=1, auto_expand_replicas="0-1")
    body: dict[str, Any] = index.to_dict()
    body["mappings"]["_meta"] = {"shamra": database}
    return body


def document(paper: Paper) -> dict[str, Any]:
    title, body = stems_of(paper)
    return {
        "stems": " ".join([title] * TITLE_WEIGHT + [body]),
        "paper": paper.pk,
        "upload": paper.imported_by_id,
        "year": paper.year,
        "owner": str(paper.owner_id or SHARED),
        "type": paper.type,
    }


def query(terms: list[str], scope: Scope, limit: int) -> dict[str, Any]:
    search = Search().query(Q("bool", should=[Q("term", stems=term) for term in terms], minimum_should_match=1))
    search = search.filter("terms", owner=[SHARED if owner is None else str(owner) for owner in scope.owners])
    if scope.type:
        search = search.filter("term", type=scope.type)
    if scope.import_id:
        search = search.filter("term", upload=scope.import_id)
    if years := {bound: year for bound, year in (("gte", scope.year_from), ("lte", scope.year_to)) if year}:
        search = search.filter("range", year=years)
    body: dict[str, Any] = search.sort("_score", "paper").source(False).extra(track_total_hits=False)[:limit].to_dict()
    return body
