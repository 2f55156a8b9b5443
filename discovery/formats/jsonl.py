"""Reads JSON Lines, which has one object on each line."""

import re
from collections.abc import Iterable, Iterator

from discovery.formats import objects
from discovery.formats.entries import Entries, Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.records.record import Record

OPENING = re.compile(r"^[ \t\ufeff]*[^\s\ufeff]", re.MULTILINE)


def entries(lines: Iterable[str]) -> Entries:
    for number, line in enumerate(lines, start=1):
        if (line := line.strip().lstrip("\ufeff")) and not line.startswith(("```", "//", "#")):
            yield number, objects.entry_of(line.removesuffix(","))


def read(lines: Iterable[str]) -> Iterator[tuple[int, Record | BadRecord]]:
    for line, entry in entries(lines):
        try:
            yield line or 0, to_record(entry) if isinstance(entry, Entry) else entry
        except BadRecord as error:
            yield line or 0, error
