"""What forms share."""

import zlib
from collections.abc import Mapping


def mark(name: str, value: object) -> str:
    """A field's value in brief. A form sends these back, to tell what was typed from what it merely showed."""
    return f"{name}:{zlib.crc32(' '.join(str(value).split()).encode(errors='ignore'))}"


def marks_of(values: Mapping[str, object]) -> str:
    """For a form's `shown` field."""
    return " ".join(mark(name, value) for name, value in values.items())


def ticked(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]


def number(written: str | None) -> int:
    """0, which is nobody's id, for anything else."""
    return int(written) if written and written.isascii() and written.isdecimal() and len(written) < 19 else 0
