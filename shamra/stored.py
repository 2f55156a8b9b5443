"""Turns dataclasses into JSON values and back, with pydantic. It is imported when first needed."""

from functools import cache
from typing import Any, TypeVar, cast

T = TypeVar("T")


@cache
def adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def load(kind: type[T], value: object) -> T:
    """A missing field takes its default. So a new field of a stored dataclass needs one, and no migration."""
    return adapter(cast(Any, kind)).validate_python(value)


def dump(value: object) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)
