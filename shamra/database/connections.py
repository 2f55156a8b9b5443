"""Connection pools, the migration lock, and the secret key that PostgreSQL holds."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock

from shamra import files

MIGRATION_LOCK = 7_426_002  # The name of a PostgreSQL advisory lock. Any number would do.
POOL_SIZE = 20  # For each web process. PostgreSQL allows 100 connections by default.
WORKERS_POOL = {"min_size": 0, "max_size": 32, "max_idle": 5, "num_workers": 1}


def is_shared() -> bool:
    """Whether other machines may be using the database too."""
    return connection.vendor == "postgresql"


def load_secret_key() -> None:
    """Read the key that all machines share from PostgreSQL, creating it on first use. Call it before anything signs."""
    if not settings.SHAMRA_KEY_IS_IN_DATABASE:
        return
    with closing(connection), transaction.atomic(), connection.cursor() as cursor:
        if "shamra_secret" not in connection.introspection.table_names():
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
            cursor.execute(f"CREATE TABLE IF NOT EXISTS shamra_secret AS SELECT '{secrets.token_hex(48)}'::text AS key")
        [settings.SECRET_KEY] = cursor.execute("SELECT key FROM shamra_secret").fetchone()


def others_are_connected() -> bool:
    """Whether another process has the database open. A web server without workers sends no heartbeat."""
    if not is_shared():
        connection.close()
        # In WAL mode, every open connection keeps a shared lock on the file.
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=1)) as probe:
            try:
                probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.OperationalError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'shamra' AND pid <> pg_backend_pid()"
        )
        return bool(cursor.fetchone()[0])


@contextmanager
def migration_lock() -> Iterator[None]:
    """Held while migrating or restoring, since two commands may start at once."""
    if not is_shared():
        with FileLock(settings.SHAMRA_HOME / "migrate.lock", mode=files.PRIVATE):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # Closing the connection releases the lock.


def drop_interrupted_query() -> None:
    """Ctrl-C can leave a query half read. SQLite would refuse that connection's next write as "locked"."""
    connection.close()


def keep_connections() -> None:
    """Reuse connections in a web server, where opening one costs more than a poll. Do not fork after this."""
    connection.close()
    if not is_shared():
        connection.settings_dict["CONN_MAX_AGE"] = None
        connection.ensure_connection()  # An open connection is how a restore notices this process.
    else:  # It has more threads than PostgreSQL has connections.
        _use_pool({"min_size": 2, "max_size": POOL_SIZE})


def reuse_connections() -> None:
    """Pool a forked worker's connections. Its threads are brief, and each new connection starts a server process."""
    if is_shared():
        connection.close()
        _use_pool(WORKERS_POOL)


def _use_pool(options: dict[str, int]) -> None:
    connection.settings_dict["OPTIONS"]["pool"] = options
    connection.settings_dict["CONN_HEALTH_CHECKS"] = True
