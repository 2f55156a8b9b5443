import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction


@contextmanager
def brief() -> Iterator[None]:
    """A transaction that pauses garbage collection, which during a large import would hold its locks too long."""
    if outermost := gc.isenabled():
        gc.disable()
    try:
        with transaction.atomic():
            yield
    finally:
        if outermost:
            gc.enable()
