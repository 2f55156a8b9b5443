"""Sends one round of a search's queries, to all of its sources side by side, and stores what comes back."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby

from django.db.models import Max
from django.utils import timezone

from discovery.models import Hit, Search, SourceQuery
from discovery.queries.query import Query
from discovery.searches import storage
from discovery.sources import registry
from discovery.sources.answers import Answer, ask_in_turn
from discovery.sources.protocol import Wording
from shamra.runs import parallel
from shamra.runs.leases import Lease

ENOUGH = 10  # Relevant papers. With fewer, the fallback sources are asked too.
Rows = tuple[SourceQuery, ...]


def next_number(search: Search) -> int:
    return int(search.source_queries.exclude(role="file").aggregate(last=Max("round", default=0))["last"]) + 1


def needs_fallback(search: Search, relevant: int, wanted: int) -> bool:
    """After a source has failed, anything short of what is wanted is too little."""
    return relevant < (wanted if search.source_queries.exclude(error="").exists() else min(wanted, ENOUGH))


def ask(lease: Lease, search: Search, queries: Mapping[SourceQuery, Query]) -> None:
    """A source's queries stand together, most important first, and are sent one after another."""

    def fill(rows: Rows, answers: Sequence[Answer]) -> None:
        if rows[0].source in registry.enabled():
            source = registry.build(rows[0].source, search.owner_id, lease.run.arguments.get("project"))
            ask_in_turn(source, [queries[row] for row in rows], answers)
        else:
            answers[0].status, answers[0].error = "failed", "disabled"

    by_source = [tuple(rows) for _source, rows in groupby(queries, lambda row: row.source)]
    gather(lease, search, by_source, fill, max((query.limit for query in queries.values()), default=0))


def gather(
    lease: Lease, search: Search, groups: Sequence[Rows], fill: Callable[[Rows, Sequence[Answer]], object], limit: int
) -> None:
    """`fill` gets each group of rows on a thread of its own, with an empty answer for each row."""
    awaited = {row: Answer(row.source, Wording(row.query)) for rows in groups for row in rows}

    def show_progress() -> None:
        for row, answer in awaited.items():
            progress = {"query": answer.wording.text, "retrieved": max(row.retrieved, len(answer.found))}
            SourceQuery.objects.filter(pk=row.pk).update(**progress, reported=answer.reported or row.reported)

    def fetch(rows: Rows) -> Rows:
        """Adds to what an earlier attempt brought, which may have been screened since."""
        started = timezone.now()
        fill(rows, [awaited[row] for row in rows])
        # A plan's rounds ask one source many times, and each of its records is stored once.
        earlier = search.source_queries.filter(source=rows[0].source) if rows[0].asked else rows
        hits = Hit.objects.filter(source_query__in=earlier)
        held = list(hits.values_list("source_query", "received__record__paper_id"))
        seen = {paper_id for _row, paper_id in held}
        for row in rows:
            answer, own = awaited[row], {paper_id for holder, paper_id in held if holder == row.pk}
            new = [found for paper_id, found in answer.found.items() if paper_id not in seen]
            room = max(0, limit - len(own))
            if len(new) > room and answer.status == "complete":
                answer.status = "truncated"
            row.searched_at, row.repeated = started, len(answer.found.keys() & seen - own)
            row.retrieved = len(own) + storage.insert(row, map(storage.packed, new[:room]), lease.writing)
            seen.update(answer.found)
        return rows

    def save(rows: Rows) -> None:
        for row in rows:
            answer = awaited.pop(row)
            for name in ("status", "error", "detail", "warnings"):
                setattr(row, name, getattr(answer, name))
            row.query, row.limits = answer.wording.text, answer.wording.limits
            row.reported = row.reported if answer.reported is None else answer.reported
            row.translation = answer.translation or row.translation
            if row.status == "running":  # It was never sent, so it is no part of the strategy.
                row.delete()
            else:
                row.save()

    tasks = [parallel.Task(partial(fetch, rows), save) for rows in groups]
    parallel.side_by_side(lease, tasks, flush=None if search.hidden else show_progress)
