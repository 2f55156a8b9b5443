from discovery.indexes import embedded
from discovery.models import Paper
from discovery.records import Record

CANDIDATES = 80


class Library:
    name = "library"

    def __init__(self, user_id: int) -> None:
        self.user_id = user_id

    def search(self, query: str) -> list[Record]:
        return [record for record, _ in with_records(self.ranked(query, CANDIDATES))]

    def ranked(self, query: str, limit: int) -> list[tuple[int, float]]:
        """Paper ids, each with its score as a share of the best one."""
        hits = embedded.search(query, self.user_id, limit)
        return [(paper_id, score / hits[0][1]) for paper_id, score in hits]


def with_records(hits: list[tuple[int, float]]) -> list[tuple[Record, float]]:
    papers = Paper.objects.in_bulk([paper_id for paper_id, _ in hits])
    return [(papers[paper_id].record, score) for paper_id, score in hits if paper_id in papers]
