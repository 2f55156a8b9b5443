"""What a transaction holds while it checks something and then acts on it. Call these inside `atomic`.

SQLite's transactions take turns anyway. On PostgreSQL they run side by side, so each locks its own subject, in one
order: a user, a plan or a search or an import, a library, a run, the month's spending.
"""

from typing import TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

from shamra.database.connections import is_shared

M = TypeVar("M", bound=Model)


def rows(found: QuerySet[M]) -> QuerySet[M]:
    """Locked once they are read. Others can still read them, and add rows that refer to them."""
    return found.select_for_update(no_key=True, of=("self",))


def hold(found: QuerySet[M]) -> None:
    """For a caller that does not need the rows themselves."""
    if is_shared():
        list(rows(found).order_by("pk").values_list("pk"))


def name(*parts: object) -> None:
    """For what has no row of its own, such as a library."""
    if is_shared():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [repr(parts)])
