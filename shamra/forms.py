"""What forms share."""

import zlib


def mark(name: str, value: object) -> str:
    """A field's value in brief. A form sends these back, to tell what was typed from what it merely showed."""
    return f"{name}:{zlib.crc32(' '.join(str(value).split()).encode(errors='ignore'))}"
