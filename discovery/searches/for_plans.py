"""The search behind a plan: several short queries to each source, judged together against the plan's topic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from discovery.models import Search, SourceQuery
from discovery.queries.query import Query
from discovery.ranking.selection import select
from discovery.records.record import Record
from discovery.searches import rounds, storage
from discovery.searches.steps import Steps
from discovery.sources import registry
from shamra.database import locks
from shamra.runs.leases import Lease

REMOTE_QUERIES = 5  # Without a key, OpenAlex allows a hundred searches a day.
FALLBACK_QUERIES = 2  # arXiv allows one request in three seconds.
FROM_THE_LIBRARY, FROM_OTHERS = 80, 50  # Records a query.
WEIGHTS = {"relevance": 1, "citations": 0, "venue_tier": 0, "recency": 0}  # A plan needs the closest, not the famous.


@dataclass(frozen=True)
class Retrieved:
    search: Search  # Hidden until `show` is called, and swept away if it never is.
    papers: dict[Record, float]  # Best first, each with its relevance.

    def show(self) -> None:
        """Call it in the transaction that gives the plan its papers."""
        self.search.hidden, self.search.hidden_at, self.search.run = "", None, None
        self.search.ranked_at = timezone.now()
        self.search.save()


def find_papers(
    lease: Lease, owner_id: int, wordings: Sequence[str], queries: Sequence[str], sources: list[str], wanted: int
) -> Retrieved:
    """For a plan's run. The title leads the `wordings`, and the most important query comes first."""
    storage.sweep(lease.writing)
    search = _new(owner_id, wordings[0], wordings=list(wordings), sources=sources, run=lease.run)
    search.hidden, search.hidden_at = "storing", timezone.now()
    with lease.writing():
        search.save()
    try:
        _ask(lease, search, "database", registry.first_asked(sources), queries)
        papers = _choose(lease, search, wanted)
        if (fallback := registry.fallback(sources)) and rounds.needs_fallback(search, len(papers), wanted):
            _ask(lease, search, "fallback", fallback, queries[:FALLBACK_QUERIES])
            papers = _choose(lease, search, wanted)
    except Exception:
        storage.remove(search)
        raise
    return Retrieved(search, papers)


def _new(owner_id: int, title: str, **values: object) -> Search:
    return Search(owner_id=owner_id, query=title, limit=FROM_THE_LIBRARY, weights=WEIGHTS, for_plan=True, **values)


def _ask(lease: Lease, search: Search, role: str, sources: Sequence[str], queries: Sequence[str]) -> None:
    asked: list[tuple[str, str, Query]] = []
    for name in sources:
        if name != "library":
            asked += [(name, role, Query(query, FROM_OTHERS, wants="best")) for query in queries[:REMOTE_QUERIES]]
            continue
        if settings.SHAMRA_EMBEDDER:  # First, because a paper is stored once, and must keep its nearness in meaning.
            asked.append((name, "meaning", Query(search.query, FROM_THE_LIBRARY, wants="meaning")))
        asked += [(name, role, Query(query, FROM_THE_LIBRARY, wants="best")) for query in queries]
    number = rounds.next_number(search)
    rows = [SourceQuery(search=search, source=name, role=role, round=number, asked=q.text) for name, role, q in asked]
    with lease.writing():
        SourceQuery.objects.bulk_create(rows)
    rounds.ask(lease, search, {row: query for row, (_name, _role, query) in zip(rows, asked, strict=True)})


def _choose(lease: Lease, search: Search, wanted: int) -> dict[Record, float]:
    Steps(lease, search).rank()
    hits = list(search.hits.filter(Q(rank__isnull=False) | Q(received__record__retracted=True)).order_by("rank"))
    relevance = {hit.record: hit.scores["relevance"] for hit in hits if hit.rank and hit.record.is_citable}
    retracted = [hit.record for hit in hits if hit.record.retracted]
    return {record: relevance[record] for record in select(relevance, retracted, wanted)}


def summary_of(search: Search, *, by_meaning: int) -> Search:
    """For a plan that starts from a user's search, which may change or be deleted: what it had asked by then."""
    summary = _new(search.owner_id, search.query, parent=storage.locked(search), hidden="summary")
    summary.save()
    copied = search.source_queries.values("source", "asked", "query", "status", "retrieved", "error", "detail")
    rows = [SourceQuery(search=summary, **row) for row in copied]
    if by_meaning:
        rows.append(SourceQuery(search=summary, source="library", role="meaning", repeated=by_meaning))
    SourceQuery.objects.bulk_create(rows)
    return summary


def release(search_id: int | None, is_needed: Callable[[], bool]) -> None:
    """Deletes a plan's search unless it is still needed, which is asked under its lock. Call it in a transaction.

    The search is hidden at once, and its hits go afterwards. If that is interrupted, a later sweep finishes it.
    """
    row = Search.objects.filter(pk=search_id or 0)
    if (search := locks.rows(row).first()) and not is_needed():
        row.update(hidden="deleting", hidden_at=timezone.now())
        transaction.on_commit(partial(storage.remove, search))
