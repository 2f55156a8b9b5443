"""Helpers for reading submitted forms."""

import zlib
from collections.abc import Mapping


def mark(name: str, value: object) -> str:
    """A checksum of a field's value. Forms send it back, which shows the fields that the user changed."""
    return f"{name}:{zlib.crc32(' '.join(str(value).split()).encode(errors='ignore'))}"


def marks_of(values: Mapping[str, object]) -> str:
    """The checksums of all the fields, for a form's `shown` field."""
    return " ".join(mark(name, value) for name, value in values.items())


def ticked(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]


def number(written: str | None) -> int:
    """The id that the text holds, or 0, which no row has. Up to 18 digits fit the database's integers."""
    return int(written) if written and written.isascii() and written.isdecimal() and len(written) < 19 else 0
