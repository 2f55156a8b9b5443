"""Copies of the whole test database, to be put back in place of a flush.

A rolled-back transaction would hide a test's rows from the threads of a run, and hold the lock that they wait for.
"""

import os
import sqlite3
import uuid

import psycopg
from django.apps import apps
from django.db import connection


def on_the_server(*statements):
    with psycopg.connect(os.environ["SHAMRA_TEST_POSTGRESQL"], autocommit=True) as server:
        for statement in statements:
            server.execute(statement)


class SqliteSnapshot:
    def __init__(self):
        self.copy = sqlite3.connect(":memory:")
        connection.ensure_connection()
        connection.connection.backup(self.copy)

    def restore(self):
        connection.close()  # With any query that a test left half read.
        connection.ensure_connection()
        self.copy.backup(connection.connection)

    def discard(self):
        self.copy.close()


class PostgresqlSnapshot:
    def __init__(self):
        self.original, self.copy = connection.settings_dict["NAME"], f"test_{uuid.uuid4().hex}"
        connection.close()
        on_the_server(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{self.original}'",
            f"CREATE DATABASE {self.copy} TEMPLATE {self.original}",
        )

    def restore(self):
        connection.close()
        on_the_server(
            f"DROP DATABASE {self.original} WITH (FORCE)", f"CREATE DATABASE {self.original} TEMPLATE {self.copy}"
        )
        connection.ensure_connection()

    def discard(self):
        on_the_server(f"DROP DATABASE {self.copy}")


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
