"""Runs slow calls side by side, while the calling thread keeps the lease and does all the writing."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from django.db import connection

from shamra.llm.failures import AFFECTS_EVERY_CALL, ModelError
from shamra.runs.leases import Lease

T = TypeVar("T")
FLUSH_SECONDS = 0.5  # How often progress is saved and the lease renewed while the tasks are silent.


@dataclass(frozen=True)
class Task(Generic[T]):
    does: Callable[[], T]  # The slow part. It gets a thread of its own.
    saves: Callable[[T], object]  # Takes its result, on the run's own thread and in a transaction.


class Inbox:
    """Lets a task have a part of its result saved before it ends."""

    def __init__(self) -> None:
        self.items: queue.SimpleQueue[tuple[Callable[[], object] | Exception, bool]] = queue.SimpleQueue()

    def post(self, saves: Callable[..., object], *result: object) -> None:
        self.items.put((partial(saves, *result), False))


def side_by_side(
    lease: Lease,
    tasks: Iterable[Task[Any]] = (),
    *,
    limit: int | None = None,
    flush: Callable[[], None] | None = None,
    before_flush: Callable[[], None] = lambda: None,
    then: Callable[[bool], Iterable[Task[Any]]] = lambda busy: (),
    inbox: Inbox | None = None,
) -> None:
    """Save each result as it arrives, and start the tasks that `then` says have become possible.

    `then` is told whether any task is still under way. A failure is raised last, so that what is paid for is kept.
    """
    waiting, running, hopeless = deque(tasks), 0, False
    arrived = (inbox or Inbox()).items
    failures: list[Exception] = []

    def work(task: Task[Any]) -> None:
        try:
            arrived.put((partial(task.saves, task.does()), True))
        except Exception as error:
            arrived.put((error, True))
        finally:
            connection.close()

    next_flush = time.monotonic() + FLUSH_SECONDS
    while True:
        waiting += [] if hopeless else then(bool(waiting or running))
        while waiting and (not limit or running < limit):
            # A daemon, so that cancelling never waits for a silent server.
            threading.Thread(target=work, args=[waiting.popleft()], daemon=True).start()
            running += 1
        if not running:
            break
        try:
            save, ends_its_task = arrived.get(timeout=max(0, next_flush - time.monotonic()))
        except queue.Empty:
            before_flush()
            if flush:
                with lease.writing():
                    flush()
            else:  # No transaction: a task that keeps Python's lock would make it keep the database's too.
                lease.renew()
            next_flush = time.monotonic() + FLUSH_SECONDS
            continue
        running -= ends_its_task
        if isinstance(save, Exception):
            failures.append(save)
            if not isinstance(save, ModelError) or save.cause in AFFECTS_EVERY_CALL:
                waiting.clear()
                hopeless = True
        else:
            with lease.writing():
                save()
    if failures:
        raise failures[0]


def call(lease: Lease, does: Callable[[], T]) -> T:
    """One slow call, with the lease renewed while it is silent."""
    results: list[T] = []
    side_by_side(lease, [Task(does, results.append)])
    return results[0]


def together(calls: Sequence[Callable[[], T]]) -> list[T]:
    """For a task that makes several model calls at once. The gateway holds them to its limit."""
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
