"""Copies all rows between two databases with the same schema. Each may be SQLite or PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.models import ExpressionWrapper, F, Field, JSONField, Model

from shamra.accounts.models import RestoredGrant
from shamra.providers.models import ApiKey

BATCH = 200  # Rows held in memory at a time.
# These tables hold the state of running processes, or caches, so a backup leaves them out.
TRANSIENT = {
    *("sessions.session", "accounts.tally", "accounts.receipt", "discovery.cachedreply", "discovery.turn"),
    *("runs.cluster", "runs.reservation", "runs.throttle"),
}


def tables() -> list[type[Model]]:
    """The models that a restore empties."""
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if not model._meta.proxy and model not in (ApiKey, RestoredGrant)]


def backed_up() -> list[type[Model]]:
    return [m for m in tables() if m._meta.label_lower not in TRANSIENT and m._meta.app_label != "django_q"]


@contextmanager
def _snapshot(alias: str) -> Iterator[None]:
    """Read from one snapshot. `atomic` is not used, since on SQLite it would block every writer."""
    connection = connections[alias]
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _as_stored(field: Field) -> str | ExpressionWrapper:
    """JSON is copied as it is, so that a backup never depends on what the dataclasses make of it."""
    return ExpressionWrapper(F(field.name), JSONField()) if isinstance(field, JSONField) else field.attname


def replace_rows(source: str, target: str) -> None:
    """Replace all of the target's rows with the source's, in one transaction."""
    connection = connections[target]
    with _snapshot(source), transaction.atomic(target), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables()]):
            cursor.execute(statement)
        for model in backed_up():
            fields, quote = model._meta.concrete_fields, connection.ops.quote_name
            columns = ", ".join(quote(str(field.column)) for field in fields)
            insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            # Not bulk_create, which would put today's date in every `auto_now` field.
            rows = model._base_manager.using(source).order_by().values_list(*map(_as_stored, fields)).iterator(BATCH)
            while batch := list(islice(rows, BATCH)):
                values = [
                    [f.get_db_prep_save(v, connection) for f, v in zip(fields, row, strict=True)] for row in batch
                ]
                cursor.executemany(insert, values)
            if model._meta.auto_field:
                _set_last_id(target, model, last_id(source, model))


def last_id(alias: str, model: type[Model]) -> int:
    """The highest id ever given out. Usage rows and links refer to deleted plans, so ids must not be reused."""
    queries = {
        "sqlite": "SELECT max(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }
    with connections[alias].cursor() as cursor:
        cursor.execute(queries[connections[alias].vendor], [model._meta.db_table])
        return int(cursor.fetchone()[0] or 0)


def _set_last_id(alias: str, model: type[Model], last: int) -> None:
    """Only ever raise the sequence, since PostgreSQL would not roll it back if the copy failed."""
    if last <= last_id(alias, model):
        return
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [model._meta.db_table, last])
