from collections.abc import Iterable, Iterator

from django.conf import settings
from django.db.models import QuerySet

from discovery.indexes import search
from discovery.indexes.scope import Scope
from discovery.models import Paper
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.ranking import relevance
from discovery.records.record import Found, Record
from discovery.sources.protocol import Page, SourceError, Wording, unsupported
from shamra.batches import in_groups
from shamra.errors import Problem

CANDIDATES = 80
MOST_BY_MEANING = 30
MOST_JUDGED = 1500


class Library:
    name = "library"

    def __init__(self, user_id: int, project_id: int | None = None) -> None:
        self.user_id, self.project_id = user_id, project_id
        self.warnings: list[tuple[str, str]] = []

    def search(self, query: str) -> list[Record]:
        try:
            results = search.search(query, Scope(self.user_id), CANDIDATES, by_meaning=False)
        except Problem as problem:
            raise SourceError(problem.code) from None
        self.warnings += results.warnings
        return [record for record, _ in with_records(results.hits)]

    def wording(self, query: Query) -> Wording:
        return Wording(query.text, unsupported(query, truncation=True, fields=boolean.MATCHED))

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        scope = Scope(self.user_id, year_from=query.year_from, year_to=query.year_to)
        if query.expression:  # Every paper is read, so that the count is exact on either index.
            records = matching(query, records_of(Scope(self.user_id).papers()))
            yield Page([Found(record) for record in records], len(records))
            return
        try:
            results = search.search(wording, scope, min(MOST_JUDGED, 300 + 3 * query.limit), by_meaning=False)
        except Problem as problem:
            raise SourceError(problem.code) from None
        found = [Found(record) for record in matching(query, [record for record, _ in with_records(results.hits)])]
        found += [Found(record, nearness=near) for record, near in self.across_scripts(wording) if query.admits(record)]
        yield Page(found, len({item.record.paper_id for item in found}), warnings=[*results.warnings, *self.warnings])

    def ranked(self, query: str, limit: int) -> list[tuple[int, float]]:
        """Paper ids, each with its score as a share of the best one."""
        return search.search(query, Scope(self.user_id), limit).hits

    def across_scripts(self, topic: str) -> list[tuple[Record, float]]:
        """Papers on the topic that share no words with it, being in the other script, with their cosines."""
        if not settings.SHAMRA_EMBEDDER:
            return []
        results = search.Results()
        near = search.nearness(topic, Scope(self.user_id), results, [], self.project_id).other_script
        self.warnings += results.warnings
        close = [hit for hit in near.items() if hit[1] >= settings.SHAMRA_EMBEDDING_CUTOFF]
        return with_records(sorted(close, key=lambda hit: -hit[1])[:MOST_BY_MEANING])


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
