"""The search behind a plan. It goes on in rounds for as long as the plan narrows, and every round merges into it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from discovery.models import Search, SourceQuery
from discovery.queries.query import Query
from discovery.ranking.selection import is_one_study
from discovery.records.record import Record
from discovery.searches import rounds, storage
from discovery.searches.steps import Steps
from discovery.sources import registry
from discovery.sources.answers import ABOUT_ONE_QUERY
from discovery.sources.protocol import CitationIndex
from shamra.database import locks
from shamra.runs.leases import Lease

# Records a query: the library's for the whole title, which fill the pool, and for any other; and other sources'.
WIDE, FROM_THE_LIBRARY, FROM_OTHERS = 200, 40, 50
FALLBACK_QUERIES = 2  # arXiv allows one request in three seconds.
SEEDS = {"openalex": 5}  # It takes them all in one request. Any other source gets one, and two requests.
REST_AFTER_FAILING = timedelta(minutes=10)
WEIGHTS = {"relevance": 1, "citations": 0, "venue_tier": 0, "recency": 0}  # A plan needs the closest, not the famous.


@dataclass(frozen=True)
class Candidates:
    relevance: dict[Record, float]  # The works on the topic that can be cited, best first.
    others: list[Record]  # Those off the topic, among which may be its theory or its instrument.
    retracted: list[Record]
    by_meaning: set[Record]

    def may_cite(self, record: Record) -> bool:
        return not any(is_one_study(record, retracted) for retracted in self.retracted)


class PlanSearch:
    def __init__(self, lease: Lease, search: Search) -> None:
        self.lease, self.search = lease, search
        self.since = timezone.now() - REST_AFTER_FAILING

    @classmethod
    def begin(cls, lease: Lease, owner_id: int, title: str, sources: list[str]) -> "PlanSearch":
        """The search is hidden until `show` is called, and swept away if it never is."""
        storage.sweep(lease.writing)
        search = _new(owner_id, title, sources=sources, run=lease.run, hidden="storing", hidden_at=timezone.now())
        with lease.writing():
            search.save()
        return cls(lease, search)

    @classmethod
    def resume(cls, lease: Lease, search_id: int, sources: list[str], *, is_shared: bool) -> "PlanSearch":
        """Goes on with a plan's search. One that another plan has too, or that is only a summary, is copied first."""
        search = Search.objects.get(pk=search_id)
        if not (is_shared or search.hidden):
            with lease.writing():  # What an interrupted round left.
                search.source_queries.filter(status="running").exclude(role="citations").delete()
            return cls(lease, search)
        own = cls.begin(lease, search.owner_id, search.query, sources)
        Steps(lease, own.search).save(parent_id=search.parent_id, wordings=search.wordings, focus=search.focus)
        for row in search.source_queries.exclude(status="running"):
            records, searched_at = list(storage.packed_in(row)), row.searched_at
            row.pk, row.search = None, own.search
            row.role = "earlier" if search.hidden and row.role != "meaning" else row.role
            with lease.writing():
                row.save()
                SourceQuery.objects.filter(pk=row.pk).update(searched_at=searched_at)  # Saving gave it today's date.
            storage.insert(row, records, lease.writing)
        return own

    def show(self) -> None:
        """Call it in the transaction that gives the plan its papers."""
        shown = {"hidden": "", "hidden_at": None, "run_id": None} if self.search.hidden else {}
        Search.objects.filter(pk=self.search.pk).update(**shown, ranked_at=timezone.now())
        vars(self.search).update(shown)

    def discard(self) -> None:
        storage.remove(self.search)

    def forget_failures(self) -> None:
        """For a user who asks to search again: every source is tried, and what failed is sent again."""
        self.since = timezone.now()
        with self.lease.writing():
            self.search.source_queries.filter(status="failed", retrieved=0).exclude(role="earlier").delete()

    def ask(self, of_library: Sequence[str], of_others: Sequence[str], *, fresh: bool = False) -> None:
        """One round, most important query first. None is sent twice, unless `fresh`."""
        asked = {
            name: of_library if name == "library" else of_others for name in registry.first_asked(self.search.sources)
        }
        self._ask("database", asked, fresh)

    def fall_back(self, queries: Sequence[str], found: int, wanted: int) -> bool:
        """Asks the fallback sources if too little was found. Returns whether any was asked."""
        if not rounds.needs_fallback(self.search, found, wanted):
            return False
        names = registry.fallback(self.search.sources)
        asked = {name: [query for query in queries if registry.takes(name, query)][:FALLBACK_QUERIES] for name in names}
        return self._ask("fallback", asked)

    def follow(self, best: Sequence[Record]) -> bool:
        """Adds the references and the citers of the best papers, once. Returns whether a source had any to give."""
        steps, rows = Steps(self.lease, self.search), self.search.source_queries
        if rows.filter(role="citations").exclude(status="running").exists():
            return False
        usable = set(registry.first_asked(self.search.sources)) - self._resting()
        for name in registry.citation_indexes():
            source = registry.build(name, self.search.owner_id)
            assert isinstance(source, CitationIndex)
            if name in usable and (seeds := list(filter(source.can_chain, best))[: SEEDS.get(name, 1)]):
                steps.follow(source, seeds, rounds.next_number(self.search), 2 * FROM_OTHERS)
                return True
        return False

    def rank(self, wordings: Sequence[str], focus: Sequence[str]) -> Candidates:
        """The title leads the `wordings`. The stored ranks serve if they are by the same words, of the same records."""
        search, asked = self.search, (list(wordings), list(focus))
        is_stale = not search.ranked_at or search.source_queries.filter(searched_at__gt=search.ranked_at).exists()
        if is_stale or asked != (search.wordings, search.focus):
            search.wordings, search.focus = asked
            (steps := Steps(self.lease, search)).rank()
            steps.save(wordings=search.wordings, focus=search.focus)
        return self._candidates()

    def so_far(self) -> Candidates:
        """By the words of the last round."""
        return self.rank(self.search.wordings or [self.search.query], self.search.focus)

    def _candidates(self) -> Candidates:
        hits = list(self.search.hits.filter(Q(duplicate_of=None) | Q(received__record__retracted=True)))
        usable = [hit for hit in hits if hit.record.is_citable and not hit.record.retracted and not hit.duplicate_of]
        ranked = sorted((hit for hit in usable if hit.rank), key=lambda hit: hit.rank or 0)
        return Candidates(
            {hit.record: hit.scores["relevance"] for hit in ranked},
            [hit.record for hit in usable if not hit.rank],
            [hit.record for hit in hits if hit.record.retracted],
            {hit.record for hit in ranked if hit.found.nearness},
        )

    def unasked(self, queries: Sequence[str]) -> list[str]:
        """Those that no outside source has answered."""
        answered = self.search.source_queries.exclude(source="library").exclude(status="failed").exclude(role="earlier")
        sent = set(map(_as_sent, answered.values_list("asked", flat=True)))
        return [query for query in queries if query and _as_sent(query) not in sent]

    def _resting(self) -> set[str]:
        """The sources whose last query failed a short while ago, or used up today's allowance."""
        last = {row.source: row for row in self.search.source_queries.exclude(source="library").exclude(role="earlier")}
        today = timezone.now().replace(hour=0, minute=0, second=0)  # Allowances renew at midnight UTC.
        failed = (row for row in last.values() if row.error and row.error not in ABOUT_ONE_QUERY)
        return {
            row.source for row in failed if row.searched_at > (today if row.error == "budget_spent" else self.since)
        }

    def _ask(self, role: str, wordings: Mapping[str, Sequence[str]], fresh: bool = False) -> bool:
        search, resting, number = self.search, self._resting(), rounds.next_number(self.search)
        answered = search.source_queries.exclude(status="failed").exclude(role="earlier")
        earlier = () if fresh else answered.values_list("source", "role", "asked")
        sent = {(name, its_role, _as_sent(asked)) for name, its_role, asked in earlier}
        rows, due = [], []
        for name in (name for name in wordings if name not in resting):
            for its_role, query in self._queries(name, role, wordings[name]):
                if (one := (name, its_role, _as_sent(query.text))) not in sent and registry.takes(name, query.text):
                    sent.add(one)
                    rows.append(SourceQuery(search=search, source=name, role=its_role, round=number, asked=query.text))
                    due.append(replace(query, fresh=fresh))
        with self.lease.writing():
            SourceQuery.objects.bulk_create(rows)
        rounds.ask(self.lease, search, dict(zip(rows, due, strict=True)))
        return bool(due)

    def _queries(self, name: str, role: str, wordings: Sequence[str]) -> Iterator[tuple[str, Query]]:
        title = self.search.query
        if name == "library" and settings.SHAMRA_EMBEDDER:
            # First, because a paper is stored once, and must keep its nearness.
            yield "meaning", Query(title, 2 * WIDE, wants="meaning")
        for wording in filter(None, wordings):
            limit = FROM_OTHERS if name != "library" else WIDE if wording == title else FROM_THE_LIBRARY
            yield role, Query(wording, limit, wants="best")


def _as_sent(wording: str) -> frozenset[str]:
    """Queries that differ only in their capitals, function words or order are one query to a source."""
    return frozenset(Query(wording).words)


def _new(owner_id: int, title: str, **values: object) -> Search:
    return Search(owner_id=owner_id, query=title, limit=WIDE, weights=WEIGHTS, for_plan=True, **values)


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
    if (search := locks.rows(Search.objects.filter(pk=search_id or 0)).first()) and not is_needed():
        storage.hide(search)
        transaction.on_commit(partial(storage.remove, search))
