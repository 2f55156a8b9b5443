"""How a library is written to: under its own lock, and never for long."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from shamra.database import locks
from shamra.database.transactions import brief

T = TypeVar("T")
Writing = Callable[[], AbstractContextManager[object]]  # Opens a transaction.
TURN_SECONDS = 0.05  # On SQLite every other writer waits meanwhile.
STEP_CHARACTERS = 60_000


@contextmanager
def writing(owner_id: int | None) -> Iterator[None]:
    """Covers the library's papers, their index entries and their vectors. Other libraries do not wait for it."""
    with brief():
        locks.name("library", owner_id)
        yield


def in_turns(steps: Iterable[T], work: Callable[[T], object], turn: Writing = brief) -> None:
    """Does small steps in as many transactions as it takes to keep each one short."""
    waiting = deque(steps)
    while waiting:
        with turn():
            ends = time.monotonic() + TURN_SECONDS
            work(waiting.popleft())
            while waiting and time.monotonic() < ends:
                work(waiting.popleft())


def in_steps(values: Iterable[T], most: int, size: Callable[[T], int]) -> list[list[T]]:
    """Groups that are smaller where the values are large. `size` gives about a value's characters."""
    steps: list[list[T]] = []
    filled = 0
    for value in values:
        if not steps or len(steps[-1]) == most or filled > STEP_CHARACTERS:
            steps.append([])
            filled = 0
        steps[-1].append(value)
        filled += size(value)
    return steps
