"""A user's library, whole or searched, in a form that paginators can slice."""

from collections.abc import Sequence

from discovery.access import papers_of
from discovery.records import Record
from discovery.sources.library import Library, with_records

LONGEST_QUERY = 1000
MOST_RESULTS = 1000


class Listing:
    def __init__(self, user_id: int, query: str) -> None:
        self.papers = papers_of(user_id)
        self.hits = Library(user_id).ranked(query, MOST_RESULTS) if query else None

    def __len__(self) -> int:
        return self.papers.count() if self.hits is None else len(self.hits)

    def __getitem__(self, page: slice) -> Sequence[tuple[Record, float | None]]:
        if self.hits is None:
            return [(paper.record, None) for paper in self.papers[page]]
        return with_records(self.hits[page])
