"""Cuts a long list into pieces that fit one query, request or transaction."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def in_groups(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[at : at + size] for at in range(0, len(values), size)]
