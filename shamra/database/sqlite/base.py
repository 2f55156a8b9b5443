"""Django's SQLite backend, with transactions standing in line.

SQLite's own waiting is a lottery that favours newcomers: with 20 plans at once, some waited longer than their lease.
The kernel's queue for a file lock is fair, costs nothing to wait in, and forgets a process that dies.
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


def _stand_in_line(file: int, seconds: float) -> None:
    """flock has no time-out, so a thread waits in it. A turn that comes after the file is closed is passed on."""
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


def _outwait(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    """For a write outside a transaction, and for a lock that some other program holds."""
    while True:
        began = time.monotonic()
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            # A refusal that comes at once, as under a half-read query, is not cured by waiting.
            timed_out = time.monotonic() - began > context["connection"].settings_dict["OPTIONS"]["timeout"] / 2
            if not (timed_out and outages.is_busy(error) and outages.is_patient()):
                raise


class DatabaseWrapper(base.DatabaseWrapper):
    turn: IO[bytes] | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_outwait)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            if sys.platform != "win32":
                self.turn = Path(f"{self.settings_dict['NAME']}-turn").open("ab")  # noqa: SIM115
                _stand_in_line(self.turn.fileno(), self.settings_dict["OPTIONS"]["timeout"])
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._give_way()
            raise

    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        if autocommit:  # After the commit or the rollback, and before any `on_commit` work.
            self._give_way()
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._give_way()

    def _give_way(self) -> None:
        if self.turn:
            self.turn.close()
            self.turn = None
