import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

from shamra import files
from shamra.database.config import MIGRATION_LOCK

POOL_SIZE = 20
WORKERS_POOL = {"min_size": 0, "max_size": 32, "max_idle": 5, "num_workers": 1}


def is_shared() -> bool:
    """Whether other machines may be using the database too."""
    return connection.vendor == "postgresql"


def others_are_connected() -> bool:
    """A web server without workers shows no other sign of life."""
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
    """Two commands may start at once, or one during a restore."""
    if not is_shared():
        with FileLock(settings.SHAMRA_HOME / "migrate.lock", mode=files.PRIVATE):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # Which gives the lock back.


def drop_interrupted_query() -> None:
    """Ctrl-C can leave a query half read. SQLite would refuse that connection's next write as "locked"."""
    connection.close()


def keep_connections() -> None:
    """For a web server, where opening a connection costs more than a poll. Neither way can survive a fork."""
    connection.close()
    if not is_shared():
        connection.settings_dict["CONN_MAX_AGE"] = None
        connection.ensure_connection()  # By which a restore knows of this process.
    else:  # It has more threads than PostgreSQL has connections.
        _use_pool({"min_size": 2, "max_size": POOL_SIZE})


def reuse_connections() -> None:
    """For a worker, once it is forked. Its threads are many and brief, and PostgreSQL starts a process for each."""
    if is_shared():
        connection.close()
        _use_pool(WORKERS_POOL)


def _use_pool(options: dict[str, int]) -> None:
    connection.settings_dict["OPTIONS"]["pool"] = options
    connection.settings_dict["CONN_HEALTH_CHECKS"] = True
