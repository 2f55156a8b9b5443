"""Runs slow calls side by side, while the calling thread keeps the lease and does all the writing."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import TypeVar

from django.db import connection

from shamra.llm.failures import AFFECTS_EVERY_CALL, ModelError
from shamra.runs.leases import Lease

K = TypeVar("K")
T = TypeVar("T")
FLUSH_SECONDS = 0.5


def side_by_side(
    lease: Lease,
    jobs: Mapping[K, Callable[[], T]],
    save: Callable[[K, T], None],
    *,
    limit: int | None = None,
    flush: Callable[[], None] = lambda: None,
) -> None:
    """Save each result as it lands. A failure is raised last, so that what is already paid for is kept."""
    waiting, running = deque(jobs), 0
    landed: queue.SimpleQueue[tuple[K, T | Exception]] = queue.SimpleQueue()
    failures: list[Exception] = []

    def work(name: K) -> None:
        try:
            landed.put((name, jobs[name]()))
        except Exception as error:
            landed.put((name, error))
        finally:
            connection.close()

    next_flush = time.monotonic() + FLUSH_SECONDS
    while waiting or running:
        while waiting and running < (limit or len(jobs)):
            # A daemon, so that cancelling never waits for a silent server.
            threading.Thread(target=work, args=[waiting.popleft()], daemon=True).start()
            running += 1
        try:
            name, result = landed.get(timeout=max(0, next_flush - time.monotonic()))
        except queue.Empty:
            with lease.writing():
                flush()
            next_flush = time.monotonic() + FLUSH_SECONDS
            continue
        running -= 1
        if isinstance(result, Exception):
            failures.append(result)
            if not isinstance(result, ModelError) or result.cause in AFFECTS_EVERY_CALL:
                waiting.clear()
        else:
            with lease.writing():
                save(name, result)
    if failures:
        raise failures[0]


def call(lease: Lease, job: Callable[[], T]) -> T:
    """One slow call, with the lease renewed while it is silent."""
    results: dict[str, T] = {}
    side_by_side(lease, {"only": job}, results.__setitem__)
    return results["only"]
