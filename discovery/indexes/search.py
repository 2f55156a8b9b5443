"""The library's search, on whichever index is configured."""

from dataclasses import dataclass, field

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from discovery.indexes import embedded, rerank, semantic, upkeep, vectors
from discovery.indexes.scope import Hits, Scope, query_terms, stems_of
from discovery.models import Paper
from discovery.records import fields
from shamra import text
from shamra.llm.failures import Cause, ModelError
from shamra.runs.failures import EXPLANATIONS, of_stored

WARNINGS = {
    "index_behind": _("Some recent changes to the library are not searchable yet. They are being indexed."),
    "meaning_behind": _("Search by meaning does not cover every paper yet. Papers waiting: %(detail)s."),
    "meaning_failed": _("Search by meaning failed, so only words were matched. %(detail)s"),
    "meaning_stalled": _("Papers cannot be prepared for search by meaning. %(detail)s"),
}


@dataclass
class Results:
    hits: Hits = field(default_factory=list)  # Best first, each score a share of the best.
    warnings: list[tuple[str, str]] = field(default_factory=list)  # Codes and details, for `explain`.


def explain(code: str, detail: str) -> str:
    return str(WARNINGS[code]) % {"detail": problem.message if (problem := of_stored(detail)) else detail}


def search(query: str, scope: Scope, limit: int, *, in_order: bool = True) -> Results:
    """Finds papers by DOI, or by words and meaning. Raises a Problem if the cluster cannot answer.

    Without `in_order` it gives just BM25's best, which is quicker, for a caller that will judge them itself.
    """
    results = Results()
    if (doi := fields.bare_doi(query)) and len(query.split()) <= 2:
        # The owner is checked here: in the query, SQLite would choose that index and read the whole library.
        with_doi = Paper.objects.filter(doi=doi).values_list("pk", "owner")
        holders = [pk for pk, owner in with_doi if owner in scope.owners]
        return Results([(paper_id, 1.0) for paper_id in _visible(holders[:900], scope)][:limit])
    terms = query_terms(query)
    hits = _matches(terms, scope, limit, results) if terms else []
    if not in_order:
        return Results(hits, results.warnings)
    first = Paper.objects.filter(pk__in=[paper_id for paper_id, _score in hits[: rerank.DEPTH]])
    stems = {paper.pk: " ".join(stems_of(paper)).split() for paper in first}
    results.hits = rerank.reranked(hits, terms, stems)
    if settings.SHAMRA_EMBEDDER and terms:
        near = nearness(query, scope, results, also=[paper_id for paper_id, _score in hits])
        exact = bool(hits) and set(terms) <= set(stems.get(results.hits[0][0], ()))
        results.hits = semantic.blended(results.hits, near, first_is_exact=exact)[:limit]
    return results


def nearness(
    query: str, scope: Scope, results: Results, also: list[int], project_id: int | None = None
) -> semantic.Nearness:
    """If the embedding model fails, this adds a warning to `results`, so that the search by words still answers."""
    try:
        near = semantic.nearness(text.one_line(query), scope, also, project_id)
    except ModelError as error:
        results.warnings.append(("meaning_failed", str(error) if error.cause in EXPLANATIONS else Cause.REJECTED))
        return semantic.Nearness({}, {})
    if waiting := vectors.waiting(scope.papers()).count():
        if not (failure := upkeep.last_failure("embed")):
            upkeep.queue("embed")  # This query may have been the first to meet a changed model.
        results.warnings.append(("meaning_stalled", failure) if failure else ("meaning_behind", str(waiting)))
    return near


def _visible(ids: list[int], scope: Scope) -> list[int]:
    return list(scope.papers().filter(pk__in=ids).values_list("pk", flat=True))


def _matches(terms: list[str], scope: Scope, limit: int, results: Results) -> Hits:
    """The papers in scope that have any of the stems, best first, with their BM25 scores."""
    if not (cluster := upkeep.cluster()):
        return embedded.Embedded().matches(terms, scope, limit)
    if not upkeep.catch_up_briefly(cluster):
        results.warnings.append(("index_behind", ""))
    hits = cluster.matches(terms, scope, limit)
    # The cluster may be behind, so the database decides which papers exist and who may see them.
    visible = set(_visible([paper_id for paper_id, _score in hits], scope))
    return [hit for hit in hits if hit[0] in visible]
