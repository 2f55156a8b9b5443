"""Transactions for work that holds many objects in memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction


@contextmanager
def brief() -> Iterator[None]:
    """Garbage is collected afterwards. Beside a large import or search, one collection outlasts many transactions."""
    if outermost := gc.isenabled():
        gc.disable()
    try:
        with transaction.atomic():
            yield
    finally:
        if outermost:
            gc.enable()
