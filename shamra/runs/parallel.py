"""Runs slow calls side by side, while the calling thread keeps the lease and does all the writing."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from django.db import connection

from shamra.llm.failures import AFFECTS_EVERY_CALL, ModelError
from shamra.runs.leases import Lease

K = TypeVar("K")
T = TypeVar("T")
FLUSH_SECONDS = 0.5
Saving = Callable[[], object]  # What a job leaves for the run's own thread to do.


class Inbox:
    """Lets a job hand over a part of its result before it ends."""

    def __init__(self) -> None:
        self.items: queue.SimpleQueue[tuple[Saving | Exception, bool]] = queue.SimpleQueue()

    def post(self, saving: Saving) -> None:
        self.items.put((saving, False))


def side_by_side(
    lease: Lease,
    jobs: Mapping[K, Callable[[], T]],
    save: Callable[[K, T], object],
    *,
    limit: int | None = None,
    flush: Callable[[], None] | None = None,
    before_flush: Callable[[], None] = lambda: None,
    then: Callable[[bool], Mapping[K, Callable[[], T]]] = lambda busy: {},
    inbox: Inbox | None = None,
) -> None:
    """Save each result as it lands, and start the jobs that `then` says have become possible.

    `then` is told whether any job is still under way. A failure is raised last, so that what is paid for is kept.
    """
    waiting, running, hopeless = deque(jobs.items()), 0, False
    landed = (inbox or Inbox()).items
    failures: list[Exception] = []

    def work(name: K, job: Callable[[], T]) -> None:
        try:
            landed.put((partial(save, name, job()), True))
        except Exception as error:
            landed.put((error, True))
        finally:
            connection.close()

    next_flush = time.monotonic() + FLUSH_SECONDS
    while True:
        waiting += [] if hopeless else then(bool(waiting or running)).items()
        while waiting and (not limit or running < limit):
            # A daemon, so that cancelling never waits for a silent server.
            threading.Thread(target=work, args=waiting.popleft(), daemon=True).start()
            running += 1
        if not running:
            break
        try:
            result, ends_its_job = landed.get(timeout=max(0, next_flush - time.monotonic()))
        except queue.Empty:
            before_flush()
            if flush:
                with lease.writing():
                    flush()
            else:  # In a transaction, a job that keeps Python's lock would keep the database's too.
                lease.renew()
            next_flush = time.monotonic() + FLUSH_SECONDS
            continue
        running -= ends_its_job
        if isinstance(result, Exception):
            failures.append(result)
            if not isinstance(result, ModelError) or result.cause in AFFECTS_EVERY_CALL:
                waiting.clear()
                hopeless = True
        else:
            with lease.writing():
                result()
    if failures:
        raise failures[0]


def call(lease: Lease, job: Callable[[], T]) -> T:
    """One slow call, with the lease renewed while it is silent."""
    results: dict[str, T] = {}
    side_by_side(lease, {"only": job}, results.__setitem__)
    return results["only"]


def together(calls: Sequence[Callable[[], T]]) -> list[T]:
    """For a job that makes several model calls at once. The gateway holds them to its limit."""
    results: dict[int, T] = {}
    failures: list[Exception] = []

    def work(at: int) -> None:
        try:
            results[at] = calls[at]()
        except Exception as error:
            failures.append(error)
        finally:
            connection.close()

    threads = [threading.Thread(target=work, args=[at], daemon=True) for at in range(len(calls))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return [results[at] for at in range(len(calls))]
