from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

from shamra.database.config import MIGRATION_LOCK

POOL_SIZE = 20


def is_shared() -> bool:
    """Whether other machines may be using the database too."""
    return connection.vendor == "postgresql"


def others_are_connected() -> bool:
    """A web server without workers shows no other sign of life."""
    if not is_shared():
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'shamra' AND pid <> pg_backend_pid()"
        )
        return bool(cursor.fetchone()[0])


@contextmanager
def migration_lock() -> Iterator[None]:
    """Two commands may start at once."""
    if not is_shared():
        with FileLock(settings.SHAMRA_HOME / "migrate.lock"):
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
    else:  # It has more threads than PostgreSQL has connections.
        connection.settings_dict["OPTIONS"]["pool"] = {"min_size": 2, "max_size": POOL_SIZE}
        connection.settings_dict["CONN_HEALTH_CHECKS"] = True
