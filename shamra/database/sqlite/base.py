"""Django's SQLite backend, with a file lock that gives transactions the database in order of arrival.

SQLite's own busy handler polls, so under load a writer can wait longer than its lease. The kernel queues the waiters
for a file lock, and releases the lock if its process dies.
"""

import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from shamra.database import outages

if sys.platform != "win32":
    import fcntl


def _acquire_lock(file: int, seconds: float) -> None:
    """flock has no time-out, so a thread waits for it. If the caller has closed the file by then, the lock is freed."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        waiter = threading.Thread(target=fcntl.flock, args=[file, fcntl.LOCK_EX], daemon=True)
        waiter.start()
        waiter.join(seconds)
        while waiter.is_alive() and outages.is_patient():
            waiter.join(seconds)
        if waiter.is_alive():
            raise OperationalError("database is locked") from None


def _retry_while_locked(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    """Retry after SQLite's own time-out, which a write outside a transaction or another program's lock can cause."""
    while True:
        began = time.monotonic()
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            # An immediate failure, as when a query is only half read, would not be cured by waiting.
            timed_out = time.monotonic() - began > context["connection"].settings_dict["OPTIONS"]["timeout"] / 2
            if not (timed_out and outages.is_busy(error) and outages.is_patient()):
                raise


class DatabaseWrapper(base.DatabaseWrapper):
    lock_file: IO[bytes] | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_retry_while_locked)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            if sys.platform != "win32":
                self.lock_file = Path(f"{self.settings_dict['NAME']}-turn").open("ab")  # noqa: SIM115
                _acquire_lock(self.lock_file.fileno(), self.settings_dict["OPTIONS"]["timeout"])
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_lock()
            raise

    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        if autocommit:  # After the commit or the rollback, and before any `on_commit` work.
            self._release_lock()
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._release_lock()

    def _release_lock(self) -> None:
        if self.lock_file:
            self.lock_file.close()
            self.lock_file = None
