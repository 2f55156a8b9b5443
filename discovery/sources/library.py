"""The user's library and the shared one, as a source."""

from collections.abc import Iterable, Iterator

from django.conf import settings
from django.db.models import QuerySet

from discovery.indexes import search
from discovery.indexes.scope import Scope
from discovery.models import Paper
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.ranking import relevance
from discovery.records.record import Found, Record, in_script_of
from discovery.sources.protocol import Page, SourceError, Wording, unsupported
from shamra.batches import in_groups
from shamra.errors import Problem

MOST_BY_MEANING, MOST_NEAR = 30, 60  # In the other script, and in the query's own.
MOST_COMPARED = 200  # The best matches in words, which a plan's search by meaning gives their cosines too.
MOST_JUDGED = 1500


class Library:
    name = "library"

    def __init__(self, user_id: int, project_id: int | None = None) -> None:
        self.user_id, self.project_id = user_id, project_id

    def wording(self, query: Query) -> Wording:
        return Wording(query.text, unsupported(query, truncation=True, fields=boolean.MATCHED))

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        if query.expression:  # Every paper is read, so that the count is exact on either index.
            found = [Found(record) for record in matching(query, records_of(Scope(self.user_id).papers()))]
            yield Page(found, len(found))
            return
        scope = Scope(self.user_id, year_from=query.year_from, year_to=query.year_to)
        most = {"best": query.limit, "meaning": MOST_COMPARED}.get(query.wants, min(MOST_JUDGED, 300 + 3 * query.limit))
        try:
            results = search.search(wording, scope, most, in_order=False)
        except Problem as problem:
            raise SourceError(problem.code) from None
        if query.wants == "meaning":
            yield Page(near := self._near(wording, results), len(near), warnings=results.warnings)
            return
        records = [record for record, _ in with_records(results.hits)]
        if query.wants == "best":  # The plan judges them against its whole topic.
            yield Page(list(map(Found, records)), more=len(records) == most, warnings=results.warnings)
            return
        by_id = {record.paper_id: Found(record) for record in matching(query, records)}
        for item in self._near(wording, results):  # In the query's script, meaning only reorders what words found.
            is_wanted = item.record.paper_id in by_id or not in_script_of(wording, [item.record])
            by_id |= {item.record.paper_id: item} if is_wanted and query.admits(item.record) else {}
        yield Page(list(by_id.values()), len(by_id), warnings=results.warnings)

    def _near(self, topic: str, results: search.Results) -> list[Found]:
        """With their cosines: the nearest in meaning, and those that words found. `results` gets any warnings."""
        if not settings.SHAMRA_EMBEDDER:
            return []
        by_words = [paper_id for paper_id, _score in results.hits]
        near = search.nearness(topic, Scope(self.user_id), results, by_words, self.project_id)
        cutoff = settings.SHAMRA_EMBEDDING_CUTOFF
        best = nearest(near.other_script, cutoff, MOST_BY_MEANING) | nearest(near.same_script, cutoff / 2, MOST_NEAR)
        best |= {pk: cosine for pk in by_words if (cosine := near.same_script.get(pk, 0)) > 0}
        return [Found(record, nearness=cosine) for record, cosine in with_records(list(best.items()))]


def nearest(cosines: dict[int, float], least: float, most: int) -> dict[int, float]:
    return dict(sorted((hit for hit in cosines.items() if hit[1] >= least), key=lambda hit: -hit[1])[:most])


def matching(query: Query, records: Iterable[Record]) -> list[Record]:
    """An index matches on any word, where the other sources want them all."""
    if query.expression:
        matches = boolean.matcher(query.expression)
        return [record for record in records if query.in_years(record) and matches(record)]
    judged = list(records)
    scored = zip(judged, relevance.by_words(judged, query.text), strict=True)
    return [record for record, score in sorted(scored, key=lambda pair: -pair[1]) if score and query.admits(record)]


def records_of(papers: QuerySet[Paper]) -> Iterator[Record]:
    """Oldest import first, a few at a time."""
    ids = sorted(papers.order_by().values_list("pk", flat=True))
    for some in in_groups(ids, 500):
        yield from (paper.record for paper in Paper.objects.filter(pk__in=some))


def with_records(hits: list[tuple[int, float]]) -> list[tuple[Record, float]]:
    papers = Paper.objects.in_bulk([paper_id for paper_id, _ in hits])
    return [(papers[paper_id].record, score) for paper_id, score in hits if paper_id in papers]
