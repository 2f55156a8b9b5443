"""Leases say which worker may work on a run. Each change of holder is one conditional UPDATE.

django-q2 can run a task twice, or lose a killed one. A lease makes both harmless: a write with an old token is refused,
and a run whose lease expires goes back to waiting.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from shamra.database import locks
from shamra.database.transactions import brief
from shamra.runs.models import Reservation, Run

LEASE = timedelta(seconds=10)  # How long a crashed worker's run waits before another takes it.
MOST_CRASHES = 3
HELD_UP_SECONDS = 2.5  # A write that waits this long shows that others could not write either.


class LeaseLost(Exception):
    """The run was cancelled, deleted or given to another worker."""


class Lease:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.ended = threading.Event()  # Tells calls still in flight to stop.
        self.subject: QuerySet[Any] | None = None  # The row that it works on, which every write locks first.

    def _held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run.pk, token=self.run.token, status=Run.Status.RUNNING)

    def renew(self) -> None:
        # `Greatest` keeps a delayed write from shortening a lease that `extend_all` has just extended.
        if not self._held().update(lease_until=Greatest("lease_until", Value(_expiry()))):
            raise LeaseLost

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that opens only while the lease is held. No model call belongs inside."""
        with brief():
            if self.subject is not None:
                locks.hold(self.subject)
            self.renew()
            yield

    def hand_back(self) -> None:
        """Put the run back in the queue, to resume from what is stored. This does not count as a crash."""
        self._held().update(status=Run.Status.WAITING, token="")

    def finish(self, error_code: str = "", detail: str = "") -> None:
        _end(self._held(), Run.Status.FAILED if error_code else Run.Status.DONE, error_code, detail)


def _expiry() -> datetime:
    return timezone.now() + LEASE


def _end(runs: QuerySet[Run], status: str, code: str = "", detail: str = "") -> None:
    runs.update(status=status, error_code=code, error_detail=detail, token="", finished_at=timezone.now())


def reserve(run_id: int, holder: str) -> str | None:
    """Take a waiting run, and return the token that claims it."""
    token = secrets.token_hex(16)
    waiting = Run.objects.filter(pk=run_id, status=Run.Status.WAITING)
    return (
        token if waiting.update(status=Run.Status.QUEUED, token=token, holder=holder, lease_until=_expiry()) else None
    )


def claim(run_id: int, token: str) -> Lease | None:
    with transaction.atomic():
        queued = Run.objects.filter(pk=run_id, token=token, status=Run.Status.QUEUED)
        if queued.update(status=Run.Status.RUNNING, lease_until=_expiry()):
            return Lease(Run.objects.get(pk=run_id))
    return None


def cancel(run: Run) -> None:
    _end(Run.objects.filter(pk=run.pk, status__in=Run.ACTIVE), Run.Status.CANCELLED)


def cancel_all(user_id: int) -> None:
    _end(Run.objects.filter(user=user_id, status__in=Run.ACTIVE), Run.Status.CANCELLED)


def release(holder: str) -> None:
    """Hand back the runs of a holder that was stopped on purpose."""
    Run.objects.filter(holder=holder, status__in=Run.LEASED).update(status=Run.Status.WAITING, token="")


def extend_all() -> None:
    """Extend every lease, after the database was too busy for anyone to renew theirs."""
    Run.objects.filter(status__in=Run.LEASED).update(lease_until=_expiry())
    Reservation.objects.update(lease_until=_expiry())


def recover_lapsed() -> None:
    """Put runs whose leases have expired back in the queue. A run that keeps killing its worker fails instead."""
    lapsed = Run.objects.filter(status__in=Run.LEASED, lease_until__lt=timezone.now())
    if not lapsed.exists():
        return
    asked = time.monotonic()
    with transaction.atomic():
        if time.monotonic() - asked > HELD_UP_SECONDS:
            extend_all()
        crashed = lapsed.filter(status=Run.Status.RUNNING)
        crashed.update(crashes=F("crashes") + 1)
        _end(crashed.filter(crashes__gte=MOST_CRASHES), Run.Status.FAILED, "worker_crashed")
        lapsed.update(status=Run.Status.WAITING, token="")
