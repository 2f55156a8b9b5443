from django.conf import settings

from discovery.indexes import search
from discovery.indexes.scope import Scope
from discovery.models import Paper
from discovery.records import Record, SourceError
from shamra.errors import Problem

CANDIDATES = 80
MOST_BY_MEANING = 30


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


def with_records(hits: list[tuple[int, float]]) -> list[tuple[Record, float]]:
    papers = Paper.objects.in_bulk([paper_id for paper_id, _ in hits])
    return [(papers[paper_id].record, score) for paper_id, score in hits if paper_id in papers]
