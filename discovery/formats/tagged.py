"""Parses the tagged lines that RIS, PubMed and Web of Science files are made of."""

import re
from collections.abc import Iterable, Iterator

from discovery.formats.entries import Entry
from discovery.formats.errors import BadRecord


class Tags:
    """One record. Each tag has its values, and each value its lines."""

    def __init__(self, line: int) -> None:
        self.line, self.ended = line, False
        self.values: dict[str, list[list[str]]] = {}
        self.in_order: list[tuple[str, list[str]]] = []

    @property
    def has_title(self) -> bool:
        return "TI" in self.values or "T1" in self.values

    def all(self, *tags: str) -> list[str]:
        """The values of the first of these tags that has any, each on one line."""
        for tag in tags:
            if found := [value for lines in self.values.get(tag, ()) if (value := " ".join(lines).strip())]:
                return found
        return []

    def first(self, *tags: str) -> str:
        return next(iter(self.all(*tags)), "")

    def lines(self, *tags: str) -> list[str]:
        """Every line of these tags, for tags that give one item on each line."""
        return [line for tag in tags for lines in self.values.get(tag, ()) for line in lines if line]

    def pages(self, first: str, last: str) -> str:
        start, end = self.first(first), self.first(last)
        return f"{start}-{end}" if start and end and "-" not in start else start


def records(lines: Iterable[str], tagged: re.Pattern[str], opener: str) -> Iterator[Tags]:
    """A record runs from its opening tag to ER or the next opening tag. Text between records is skipped."""
    record: Tags | None = None
    value: list[str] = []
    for number, line in enumerate(lines, start=1):
        # A word processor may put no-break spaces around a tag, and turn its hyphen into a dash.
        found = tagged.match(line) or tagged.match(line[:8].replace("\xa0", " ").replace("–", "-").replace("—", "-"))
        # A wrapped line such as "ER - visits" is text, and does not end the record.
        if not found or (found[1].upper() == "ER" and re.search(r"[a-z]{3}", line[found.end() :][:40])):
            if record and (line := line.strip()):
                value.append(line)
            continue
        tag = found[1].upper()
        # Some files put the opening tag further down, so a record that has none yet goes on.
        if record and tag == opener and (opener in record.values or not record.has_title):
            yield from [record] if opener in record.values else []
            record = None
        if tag == "ER":
            if record:
                record.ended = True
                yield record
            record = None
        elif record or tag not in ("FN", "VR", "EF"):
            record = record or Tags(number)
            value = [line[found.end() :].strip()]
            record.values.setdefault(tag, []).append(value)
            record.in_order.append((tag, value))
    if record and (opener in record.values or record.has_title):
        yield record


def with_last_checked(described: Iterable[tuple[Tags, Entry]]) -> Iterator[tuple[int, Entry]]:
    """Reports a last record that has no end tag, which means that the download broke off."""
    previous = None
    for current in described:
        if previous:
            yield previous[0].line, previous[1]
        previous = current
    if previous:
        tags, entry = previous
        entry.faults += [] if tags.ended else [BadRecord("cut_short")]
        yield tags.line, entry
