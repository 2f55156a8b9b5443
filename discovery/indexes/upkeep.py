"""Work that follows a change to the library: sending it to the cluster, and embedding it.

What is waiting is read from the database, so the work resumes after any stop.
"""

import time
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from discovery.indexes import vectors
from discovery.indexes.embedded import Embedded
from discovery.models import IndexChange, Paper
from shamra.accounts.services import owner
from shamra.database import locks
from shamra.errors import Problem
from shamra.runs import parallel
from shamra.runs.leases import Lease
from shamra.runs.models import Run

if TYPE_CHECKING:
    from discovery.indexes.elastic.cluster import Cluster

TURN_SECONDS = 15  # Then the worker is given back, so that a large library never keeps a plan waiting.
REST_AFTER_FAILURE = timedelta(seconds=20)
FEW_CHANGES = 500
BRIEF_SECONDS = 5


def cluster() -> "Cluster | None":
    if not settings.SHAMRA_CLUSTER:
        return None
    from discovery.indexes.elastic.cluster import Cluster  # Its libraries take half a second to load.

    return Cluster(settings.SHAMRA_CLUSTER)


def unsent() -> int:
    return IndexChange.objects.filter(sent=False).count() if settings.SHAMRA_CLUSTER else 0


def after_change(*, wait: bool = True) -> None:
    """Make a change searchable now if that can be done, and leave the rest to the workers."""
    if unsent() and (index := cluster()):
        with suppress(Problem):  # The change is logged, and a search says what is wrong.
            if wait:
                index.catch_up()
            else:
                catch_up_briefly(index)
    request()


def catch_up_briefly(index: "Cluster") -> bool:
    """Do it here if it takes a moment, and otherwise leave it to a worker. True if the cluster is up to date."""
    built = index.is_built(BRIEF_SECONDS)
    waiting = unsent() if built else Paper.objects.count()
    if waiting > FEW_CHANGES:
        queue("index")
        return False
    try:
        if waiting or not built:
            index.catch_up(BRIEF_SECONDS)
    except Problem:
        if built:  # With a full disk, it refuses writes but still answers searches.
            return False
        raise
    return True


def request() -> None:
    """Queue whatever is waiting. The supervisor also calls this every few seconds."""
    if unsent():
        queue("index")
    if vectors.waiting().exists():
        queue("embed")


def queue(kind: str, *, at_once: bool = False) -> Run | None:
    """Each kind has one run, which is replaced when it has ended. None while it rests after a failure."""
    runs = Run.objects.filter(kind=kind)
    resting = runs.filter(status=Run.Status.FAILED, finished_at__gt=timezone.now() - REST_AFTER_FAILURE)
    if active := runs.filter(status__in=Run.ACTIVE).first():  # As it usually is, so no lock is taken.
        return active
    with transaction.atomic():
        locks.name("upkeep", kind)
        if active := runs.filter(status__in=Run.ACTIVE).first():
            return active
        if resting.exists() and not at_once:
            return None
        runs.delete()
        return Run.objects.create(user=owner(), kind=kind)


def last_failure(kind: str) -> str:
    """Its code, and after a colon any detail."""
    failed = Run.objects.filter(kind=kind, status=Run.Status.FAILED).values_list("error_code", "error_detail")
    return ": ".join(filter(None, failed.first() or ()))


def send_changes(lease: Lease) -> None:
    if index := cluster():
        try:
            parallel.call(lease, index.catch_up)
        except Problem as problem:
            lease.finish(problem.code)


def embed(lease: Lease) -> None:
    turn_ends = time.monotonic() + TURN_SECONDS
    while parallel.call(lease, vectors.embed_some):
        if time.monotonic() > turn_ends:
            lease.finish()
            queue("embed")
            return


def rebuild_embedded() -> None:
    Embedded().rebuild(lambda done: None)


def rebuild_cluster() -> None:
    if configured := cluster():
        configured.rebuild(lambda done: None)
