"""A user's library, whole or searched, in a form that paginators can slice."""

from collections.abc import Sequence

from django.db.models import QuerySet

from discovery.indexes import search
from discovery.indexes.scope import Scope
from discovery.models import Paper
from discovery.records.record import Record
from discovery.sources.library import with_records

LONGEST_QUERY = 1000
MOST_RESULTS = 1000


class Listing:
    def __init__(self, user_id: int, query: str, scope: Scope | None = None, *, newest_first: bool = False) -> None:
        scope = scope or Scope(user_id)
        results = search.search(query, scope, MOST_RESULTS) if query else None
        self.papers = scope.papers().order_by("-pk" if newest_first else "pk")
        self.hits = results.hits if results else None
        warnings = results.warnings if results else []
        self.warnings = [{"code": code, "message": search.explain(code, detail)} for code, detail in warnings]

    def __len__(self) -> int:
        return self.papers.count() if self.hits is None else len(self.hits)

    def __getitem__(self, page: slice) -> Sequence[tuple[Record, float | None]]:
        if self.hits is not None:
            return with_records(self.hits[page])
        # Only the ids are sorted, since sorting whole rows would read every abstract.
        ids = self.papers.values_list("pk", flat=True)[page]
        return [(record, None) for record, _ in with_records([(paper_id, 0) for paper_id in ids])]

    def chosen(self) -> QuerySet[Paper]:
        return self.papers if self.hits is None else self.papers.filter(pk__in=[paper_id for paper_id, _ in self.hits])
