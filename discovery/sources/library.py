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

MOST_BY_MEANING, MOST_NEAR = 30, 100  # In the other script, and in the query's own.
MOST_JUDGED = 1500


class Library:
    name = "library"

    def __init__(self, user_id: int, project_id: int | None = None) -> None:
        self.user_id, self.project_id = user_id, project_id

    def wording(self, query: Query) -> Wording:
        return Wording(query.text, unsupported(query, truncation=True, fields=boolean.MATCHED))

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        results, found = search.Results(), []
        if query.expression:  # Every paper is read, so that the count is exact on either index.
            found = [Found(record) for record in matching(query, records_of(Scope(self.user_id).papers()))]
            yield Page(found, len(found))
            return
        if query.wants != "meaning":
            scope = Scope(self.user_id, year_from=query.year_from, year_to=query.year_to)
            most = query.limit if query.wants == "best" else min(MOST_JUDGED, 300 + 3 * query.limit)
            try:
                results = search.search(wording, scope, most, in_order=False)
            except Problem as problem:
                raise SourceError(problem.code) from None
            records = [record for record, _ in with_records(results.hits)]
            if query.wants == "best":  # The plan judges them against its whole topic.
                yield Page(list(map(Found, records)), more=len(records) == most, warnings=results.warnings)
                return
            found = list(map(Found, matching(query, records)))
        near = self._near(wording, results)
        if query.wants == "all":  # Meaning only reorders what words found in the query's script.
            matched = {item.record.paper_id for item in found}
            near = [
                item for item in near if item.record.paper_id in matched or not in_script_of(wording, [item.record])
            ]
        found = list({item.record.paper_id: item for item in [*found, *near] if query.admits(item.record)}.values())
        yield Page(found, len(found), warnings=results.warnings)

    def _near(self, topic: str, results: search.Results) -> list[Found]:
        """The papers that are nearest in meaning, with their cosines. `results` gets any warnings."""
        if not settings.SHAMRA_EMBEDDER:
            return []
        near = search.nearness(topic, Scope(self.user_id), results, [], self.project_id)
        cutoff, best = settings.SHAMRA_EMBEDDING_CUTOFF, []
        for side, least, most in (
            (near.other_script, cutoff, MOST_BY_MEANING),
            (near.same_script, cutoff / 2, MOST_NEAR),
        ):
            best += sorted((hit for hit in side.items() if hit[1] >= least), key=lambda hit: -hit[1])[:most]
        return [Found(record, nearness=cosine) for record, cosine in with_records(best)]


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
