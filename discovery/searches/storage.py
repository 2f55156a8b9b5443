"""Writes and removes a search's hits in short transactions, however many there are.

A search that is being stored or deleted is hidden, and one that a dead process left so is swept away later. Each batch
is one statement: `executemany` would wait for Python's lock once a row, with the database's lock in hand.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import connection, models, transaction
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from discovery.models import Hit, Search, SourceQuery
from discovery.models.transactions import Writing
from discovery.records.record import Found
from shamra.batches import in_groups
from shamra.database import locks
from shamra.database.connections import is_shared
from shamra.database.fields import Encoder
from shamra.database.transactions import brief
from shamra.errors import Problem
from shamra.runs import leases
from shamra.runs.models import Run

MOST_ROWS, MOST_PARAMETERS, MOST_BYTES = 250, 990, 500_000  # Of one transaction.
ABANDONED = timedelta(minutes=1)


def gone() -> Problem:
    return Problem("not_found", _("This search has been deleted."), status=404)


def unfinished() -> Problem:
    return Problem("still_running", _("Wait until the search has finished."), status=409)


def locked(search: Search) -> Search:
    """As it is now. Every change to a search, its hits or its run takes this lock first."""
    if not (current := locks.rows(Search.objects.filter(pk=search.pk, hidden="")).first()):
        raise gone()
    return current


def packed(found: Found) -> str:
    """Many of these cost little memory, and the garbage collector no pauses."""
    return json.dumps(found, cls=Encoder)


def packed_in(row: SourceQuery) -> Iterator[str]:
    for ids in in_groups(list(Hit.objects.filter(source_query=row).values_list("pk", flat=True)), MOST_ROWS):
        some = Hit.objects.filter(pk__in=ids)
        yield from list(some.values_list(Cast("received", models.TextField()), flat=True))


def _batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    batch: list[Sequence[Any]] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, str))
        if len(batch) >= min(MOST_ROWS, MOST_PARAMETERS // len(row)) or size >= MOST_BYTES:
            yield batch
            batch, size = [], 0
    yield from [batch] if batch else []


def _columns(names: Iterable[str]) -> list[Any]:
    return [Hit._meta.get_field(name) for name in names]


def _value(hit: Hit, column: Any) -> Any:
    value = getattr(hit, column.attname)
    if isinstance(column, models.JSONField):
        return None if value is None else json.dumps(value, cls=Encoder)
    return column.get_db_prep_save(value, connection)


def _mark(column: Any) -> str:
    return f"CAST(%s AS {column.db_type(connection)})" if is_shared() else "%s"


def _values(columns: Sequence[Any], count: int) -> str:
    return "VALUES " + ", ".join([f"({', '.join(map(_mark, columns))})"] * count)


def _execute(writing: Writing, statement: str, parameters: list[Any]) -> None:
    with writing(), connection.cursor() as cursor:
        cursor.execute(statement, parameters)


def insert(row: SourceQuery, records: Iterable[str], writing: Writing) -> int:
    """Takes `packed` records, and returns how many there were."""
    blank, count = Hit(search_id=row.search_id, source_query=row), 0
    fixed = _columns(column.name for column in Hit._meta.fields if column.name not in ("id", "received"))
    into = f"INSERT INTO discovery_hit (received, {', '.join(column.column for column in fixed)})"
    for batch in _batches([record] for record in records):
        rows = _values(_columns(["received"]), len(batch))
        statement = f"{into} SELECT column1, {', '.join(map(_mark, fixed))} FROM ({rows}) AS batch"
        _execute(writing, statement, [*(_value(blank, column) for column in fixed), *(record for (record,) in batch)])
        count += len(batch)
    return count


def update(hits: Iterable[Hit], names: Sequence[str], writing: Writing) -> None:
    """What bulk_update does, without building a CASE for each row."""
    columns, listed = _columns(["id", *names]), ", ".join(column.column for column in _columns(names))
    for batch in _batches([_value(hit, column) for column in columns] for hit in hits):
        statement = f"""
            WITH batch (id, {listed}) AS ({_values(columns, len(batch))})
            UPDATE discovery_hit SET ({listed}) = (SELECT {listed} FROM batch WHERE batch.id = discovery_hit.id)
            WHERE id IN (SELECT id FROM batch)"""
        _execute(writing, statement, [value for row in batch for value in row])


@contextmanager
def storing(search: Search) -> Iterator[None]:
    """A transaction on a new, hidden search, which shows that it has not been abandoned."""
    with brief():
        if not Search.objects.filter(pk=search.pk, hidden="storing").update(hidden_at=timezone.now()):
            raise gone()
        yield


def once_stored(search: Search) -> Search | None:
    """Waits for the request that is storing it. None if that failed."""
    while current := Search.objects.filter(pk=search.pk).exclude(hidden="deleting").first():
        if not current.hidden:
            return current
        if _abandoned().filter(pk=search.pk).exists():
            remove(search)
        time.sleep(0.2)
    return None


def hide(search: Search) -> None:
    """Marks it as being deleted, so that a sweep finishes the work if `remove` does not."""
    Search.objects.filter(pk=search.pk).update(hidden="deleting", hidden_at=timezone.now(), submission="")


def remove(search: Search, writing: Writing = brief) -> None:
    row = Search.objects.filter(pk=search.pk)
    with transaction.atomic():
        if (current := locks.rows(row).first()) and current.run and current.run.kind == "search":
            leases.cancel(current.run)
        hide(search)
    Search.objects.filter(parent=search.pk).update(parent=None)
    for ids in in_groups(list(Hit.objects.filter(search=search.pk).values_list("pk", flat=True)), MOST_ROWS):
        with writing():
            row.update(hidden_at=timezone.now())
            Hit.objects.filter(pk__in=ids).delete()
    with writing():
        locks.hold(row)
        row.delete()


def remove_all(user_id: int) -> None:
    """Before an account goes, which would take them all along in one transaction."""
    for search in Search.objects.filter(owner=user_id):
        remove(search)


def _abandoned() -> models.QuerySet[Search]:
    """While a plan's search is being stored, its `run` is the plan's."""
    return Search.objects.filter(hidden_at__lt=timezone.now() - ABANDONED).exclude(run__status__in=Run.ACTIVE)


def sweep(writing: Writing) -> None:
    for search in _abandoned():
        remove(search, writing)
