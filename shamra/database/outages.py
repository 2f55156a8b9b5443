"""Recognises a busy or full database, and lets background work wait for a busy one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError

# PostgreSQL's codes for a lost connection, a deadlock, too many connections, a lock time-out and a restart.
TRANSIENT_STATES = ("08", "40", "53300", "55P03", "57P0")
_patient: list[object] = []


def is_busy(error: BaseException) -> bool:
    """Whether the same work may succeed if it is simply done again."""
    if not isinstance(error, OperationalError):
        return False
    if isinstance(cause := error.__cause__, sqlite3.Error | None):
        return "is locked" in str(error)
    return (getattr(cause, "sqlstate", None) or "08").startswith(TRANSIENT_STATES)


def has_no_room(error: BaseException) -> bool:
    """SQLite reports some full disks and quotas only as a failed write."""
    cause = error.__cause__
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")


@contextmanager
def patiently() -> Iterator[None]:
    """Wait for SQLite's write lock without a time-out. It covers the whole process, since a run has many threads."""
    _patient.append(None)
    try:
        yield
    finally:
        _patient.pop()


def is_patient() -> bool:
    return bool(_patient)
