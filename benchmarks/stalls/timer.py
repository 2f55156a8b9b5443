"""Times a piece of work, and the longest transaction that any thread of this process had meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from django.db import connection
from django.db.transaction import Atomic


@dataclass
class Timing:
    seconds: float = 0.0
    longest_transaction: float = 0.0

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, longest transaction {self.longest_transaction:.3f} s"


@contextmanager
def timed() -> Iterator[Timing]:
    """A transaction counts from when it has its turn until it is committed."""
    timing, enter = Timing(), Atomic.__enter__

    def entering(block: Atomic) -> None:
        outermost = not connection.in_atomic_block
        enter(block)
        if outermost:
            began = time.perf_counter()

            def committed() -> None:
                timing.longest_transaction = max(timing.longest_transaction, time.perf_counter() - began)

            connection.on_commit(committed)

    started = time.perf_counter()
    with patch.object(Atomic, "__enter__", entering):
        yield timing
    timing.seconds = time.perf_counter() - started
