"""Transactions on a library. They take that library's lock, and long work is split into many short ones."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from django.db.models import QuerySet

from discovery.models.papers import Paper
from shamra.database import locks
from shamra.database.transactions import brief

T = TypeVar("T")
Writing = Callable[[], AbstractContextManager[object]]  # Opens a transaction.
TURN_SECONDS = 0.05  # A transaction ends after about this long, because on SQLite it blocks every other writer.
STEP_CHARACTERS = 60_000  # A step cannot be interrupted, so one with long records holds fewer of them.


@contextmanager
def writing(owner_id: int | None) -> Iterator[None]:
    """Locks the library's papers, their index entries and their vectors. Other libraries do not wait for it."""
    with brief():
        locks.name("library", owner_id)
        yield


def ids_by_library(papers: QuerySet[Paper]) -> dict[int | None, list[int]]:
    libraries: dict[int | None, list[int]] = defaultdict(list)
    for paper_id, owner_id in papers.values_list("pk", "owner"):
        libraries[owner_id].append(paper_id)
    return libraries


def in_short_transactions(steps: Iterable[T], work: Callable[[T], object], turn: Writing = brief) -> None:
    """Does small steps in as many transactions as it takes to keep each one short."""
    waiting = deque(steps)
    while waiting:
        with turn():
            ends = time.monotonic() + TURN_SECONDS
            work(waiting.popleft())
            while waiting and time.monotonic() < ends:
                work(waiting.popleft())


def in_steps(values: Iterable[T], most: int, size: Callable[[T], int]) -> list[list[T]]:
    """Splits values into groups of `most`, or fewer if they are large. `size` estimates a value's characters."""
    steps: list[list[T]] = []
    filled = 0
    for value in values:
        if not steps or len(steps[-1]) == most or filled > STEP_CHARACTERS:
            steps.append([])
            filled = 0
        steps[-1].append(value)
        filled += size(value)
    return steps
