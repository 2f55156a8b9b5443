"""Who may work on a run. Every change of hands is a conditional UPDATE.

django-q2 can run a task twice, or never return a killed one. A lease makes both harmless: a write with an old
token is refused, and a run whose lease lapses goes back to waiting.
"""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from shamra.runs.models import Run

LEASE = timedelta(seconds=10)
MOST_CRASHES = 3


class LeaseLost(Exception):
    """The run was cancelled, deleted or given to another worker."""


class Lease:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.ended = threading.Event()  # Tells calls still in flight to stop.

    def _held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run.pk, token=self.run.token, status=Run.Status.RUNNING)

    def renew(self) -> None:
        if not self._held().update(lease_until=_expiry()):
            raise LeaseLost

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that opens only while the lease is held. No model call belongs inside."""
        with transaction.atomic():
            self.renew()
            yield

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


def recover_lapsed() -> None:
    """Return lapsed leases to waiting. A run that keeps killing its worker fails instead."""
    lapsed = Run.objects.filter(status__in=Run.LEASED, lease_until__lt=timezone.now())
    if not lapsed.exists():
        return
    with transaction.atomic():
        crashed = lapsed.filter(status=Run.Status.RUNNING)
        crashed.update(crashes=F("crashes") + 1)
        _end(crashed.filter(crashes__gte=MOST_CRASHES), Run.Status.FAILED, "worker_crashed")
        lapsed.update(status=Run.Status.WAITING, token="")
