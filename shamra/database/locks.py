"""Locks for a transaction that checks something and then acts on it. Call these inside `atomic`.

SQLite runs one transaction at a time, so they matter only on PostgreSQL. To avoid deadlocks, always lock in this order:
a user; a plan, a search, an import or a harvest; a library; a run; the month's spending.
"""

from typing import TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

from shamra.database.connections import is_shared

M = TypeVar("M", bound=Model)


def rows(found: QuerySet[M]) -> QuerySet[M]:
    """Lock the rows as they are read. Others can still read them, and add rows that refer to them."""
    return found.select_for_update(no_key=True, of=("self",))


def hold(found: QuerySet[M]) -> None:
    """Lock the rows without returning them."""
    if is_shared():
        list(rows(found).order_by("pk").values_list("pk"))


def name(*parts: object) -> None:
    """Lock something that has no row of its own, such as a library, by its name."""
    if is_shared():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [repr(parts)])
