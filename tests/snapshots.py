"""Copies of the whole test database, to be put back in place of a flush.

A rolled-back transaction would hide a test's rows from the threads of a run, and hold the lock that they wait for.
"""

import atexit
import sqlite3

from django.apps import apps
from django.db import connection, transaction


class SqliteSnapshot:
    def __init__(self):
        self.copy = sqlite3.connect(":memory:")
        atexit.register(self.copy.close)
        connection.ensure_connection()
        connection.connection.backup(self.copy)

    def restore(self):
        connection.close()  # With any query that a test left half read.
        connection.ensure_connection()
        self.copy.backup(connection.connection)


class PostgresqlSnapshot:
    """Rows and sequences only. Cloning a database, or even TRUNCATE, costs more than most tests."""

    def __init__(self):
        self.rows = {}
        with connection.cursor() as cursor:
            self.tables = connection.introspection.table_names(cursor)
            for table in self.tables:
                # By name, since a test that migrates back and forth reorders them.
                columns = ", ".join(
                    f'"{c.name}"' for c in connection.introspection.get_table_description(cursor, table)
                )
                with cursor.copy(f"COPY {table} ({columns}) TO STDOUT") as copy:
                    if rows := b"".join(copy):
                        self.rows[f"{table} ({columns})"] = rows
            cursor.execute("SELECT sequencename, last_value FROM pg_sequences WHERE last_value IS NOT NULL")
            self.last_ids = cursor.fetchall()

    def restore(self):
        connection.close()
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL session_replication_role = replica")  # No triggers, so any order will do.
            cursor.execute("; ".join(f"DELETE FROM {table}" for table in self.tables))
            for table, rows in self.rows.items():
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(rows)
            cursor.execute("; ".join(f"SELECT setval('{name}', {last})" for name, last in self.last_ids))


def take():
    return SqliteSnapshot() if connection.vendor == "sqlite" else PostgresqlSnapshot()


def stagger_ids():
    """Start each table at a number of its own, or a user's id would pass for a plan's: both would be 1."""
    tables = [model._meta.db_table for model in apps.get_models() if model._meta.auto_field]
    with connection.cursor() as cursor:
        for last, table in zip(range(10_000, 10**6, 1000), tables, strict=False):
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
