"""Hands waiting runs to a cluster, never more than it has free workers."""

import time
import uuid
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from shamra.runs import leases
from shamra.runs.models import Cluster, Run

HEARTBEAT_SECONDS = 2
CLAIM_WITHIN = timedelta(seconds=5)


def workers_are_alive() -> bool:
    return Cluster.objects.filter(seen_at__gt=timezone.now() - leases.LEASE).exists()


class Dispatcher:
    def __init__(self, workers: int, enqueue: Callable[[str, int, str], None]) -> None:
        self.name = uuid.uuid4().hex
        self.workers, self.enqueue = workers, enqueue
        self.next_heartbeat = 0.0

    def show_life(self) -> None:
        if time.monotonic() >= self.next_heartbeat:
            Cluster.objects.update_or_create(name=self.name, defaults={"seen_at": timezone.now()})
            Cluster.objects.filter(seen_at__lt=timezone.now() - leases.LEASE).delete()
            self.next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS

    def dispatch(self) -> None:
        leases.recover_lapsed()
        free = self.workers - Run.objects.filter(holder=self.name, status__in=Run.LEASED).count()
        waiting = Run.objects.filter(status=Run.Status.WAITING).order_by("pk").values_list("pk", flat=True)
        for run_id in list(waiting[: max(free, 0)]):
            if token := leases.reserve(run_id, self.name):
                self.enqueue(self.name, run_id, token)

    def is_stuck(self) -> bool:
        """A run that a free worker does not claim means a deadlock, as follows the death of an idle worker."""
        reserved_too_long = timezone.now() + leases.LEASE - CLAIM_WITHIN
        return Run.objects.filter(
            holder=self.name, status=Run.Status.QUEUED, lease_until__lt=reserved_too_long
        ).exists()

    def retire(self) -> None:
        leases.release(self.name)
        Cluster.objects.filter(name=self.name).delete()
