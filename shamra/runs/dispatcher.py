"""Hands waiting runs to a cluster, never more than it has free workers."""

import time
import uuid
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from shamra.runs import leases
from shamra.runs.models import Cluster, Run

HEARTBEAT_SECONDS = 2  # Several fit in one lease, so a late one does no harm.
CLAIM_WITHIN = timedelta(seconds=5)  # A free worker polls ten times a second, so this is ample.
NEVER = datetime.min.replace(tzinfo=UTC)


def workers_are_alive() -> bool:
    return Cluster.objects.filter(seen_at__gt=timezone.now() - leases.LEASE).exists()


def next_run() -> int | None:
    """The oldest waiting run of the user who has the fewest under way, and among equals was served longest ago."""
    waiting = Run.objects.filter(status=Run.Status.WAITING).values_list("user").annotate(Min("pk"))
    if len(oldest := dict(waiting)) < 2:
        return next(iter(oldest.values()), None)
    runs = Run.objects.filter(user__in=oldest)
    under_way = Counter(runs.filter(status__in=Run.LEASED).values_list("user", flat=True))
    served = dict(runs.exclude(finished_at=None).values_list("user").annotate(Max("finished_at")))
    return oldest[min(oldest, key=lambda user: (under_way[user], served.get(user, NEVER), oldest[user]))]


class Dispatcher:
    def __init__(self, workers: int, enqueue: Callable[[str, int, str], None]) -> None:
        self.name = uuid.uuid4().hex
        self.workers, self.enqueue = workers, enqueue
        self.last_heartbeat: float | None = None

    def send_heartbeat(self) -> None:
        last = self.last_heartbeat
        if last is None or time.monotonic() - last >= HEARTBEAT_SECONDS:
            with transaction.atomic():  # So that the time is read after any wait for the database.
                Cluster.objects.update_or_create(name=self.name, defaults={"seen_at": timezone.now()})
                if last is not None and time.monotonic() - last > HEARTBEAT_SECONDS + leases.HELD_UP_SECONDS:
                    leases.extend_all()
            Cluster.objects.filter(seen_at__lt=timezone.now() - leases.LEASE).delete()
            self.last_heartbeat = time.monotonic()

    def dispatch(self) -> None:
        leases.recover_lapsed()
        free = self.workers - Run.objects.filter(holder=self.name, status__in=Run.LEASED).count()
        while free > 0 and (run_id := next_run()):
            if token := leases.reserve(run_id, self.name):
                self.enqueue(self.name, run_id, token)
                free -= 1

    def is_stuck(self) -> bool:
        """Whether a queued run was left unclaimed. django-q2 deadlocks like this when an idle worker dies."""
        reserved_too_long = timezone.now() + leases.LEASE - CLAIM_WITHIN
        return Run.objects.filter(
            holder=self.name, status=Run.Status.QUEUED, lease_until__lt=reserved_too_long
        ).exists()

    def retire(self) -> None:
        leases.release(self.name)
        Cluster.objects.filter(name=self.name).delete()
