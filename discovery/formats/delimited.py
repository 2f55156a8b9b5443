"""Reads and writes CSV. The delimiter may be a comma, a semicolon, a tab or a bar."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from discovery.formats import sheets
from discovery.formats.entries import Entries
from discovery.formats.errors import BadRecord
from discovery.formats.files import Text
from discovery.records.name_lists import written_out
from discovery.records.record import ROLES, Record
from shamra import text

COLUMNS = (
    *("source_id", "title", "authors", "year", "hijri_year", "type", "venue", "volume", "issue", "pages", "publisher"),
    *("doi", "url", "language", "keywords", "citations", "retracted", "fictional", "abstract", "degree"),
    *("other_title", "other_abstract", "editors", "translators", "edition", "place", "month", "day", "original_year"),
    *("in_press", "number", "article_number", "eprint", "genre", "authority", "division", "venue_date", "accessed"),
    "title_markup",
)
MOST_LINES_A_ROW = 500  # A longer row is taken to have an unclosed quote.
csv.field_size_limit(2**28)


class Table:
    def __init__(self, source: Text) -> None:
        self.source = source
        start = source.start().split("\n")[: 4 * sheets.HEADER_WITHIN]
        guesses = []
        for delimiter in ",;\t|؛":
            rows = list(islice(_rows((f"{line}\n" for line in start), delimiter), sheets.HEADER_WITHIN))
            at, header = sheets.find_header([row or [] for _, row in rows])
            guesses.append((header, delimiter, rows[at][0] if rows else 0))
        self.header, self.delimiter, self.header_line = max(
            guesses, key=lambda guess: (guess[0].fit, len(guess[0].columns), len(guess[0].cells))
        )

    @property
    def format(self) -> str:
        return f"{self.header.vendor}-csv" if self.header.vendor else "tsv" if self.delimiter == "\t" else "csv"

    def _body(self) -> Iterator[tuple[int, list[str] | None]]:
        rows = _rows(self.source.lines(), self.delimiter)
        return ((line, row) for line, row in rows if line > self.header_line and (row is None or "".join(row).strip()))

    def count(self, most: int) -> int:
        return sum(1 for _ in islice(self._body(), most + 1))

    def read(self) -> Entries:
        width = len(self.header.cells)
        for line, row in self._body():
            if row is None:
                yield line, BadRecord("open_quote")
            elif width == 1:
                if entry := self.header.entry([self.delimiter.join(row)]):
                    yield line, entry
            elif not sheets.is_blank(row[width:]):
                yield line, BadRecord("extra_cells", mark=self.delimiter.replace("\t", "⇥"))
            elif entry := self.header.entry(row):
                yield line, entry


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line. A row whose quote never closes is None, and does not swallow the next ones."""
    numbered = enumerate(lines, start=1)
    again: deque[tuple[int, str]] = deque()
    used: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while len(used) < MOST_LINES_A_ROW and (item := again.popleft() if again else next(numbered, None)):
            used.append(item)
            yield item[1]

    while True:
        try:
            for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                if delimiter == "\t" and len(used) > 1 and any("\t" in cell and "\n" in cell for cell in row):
                    raise csv.Error  # Stray quotes, such as ditto marks, have joined two rows.
                yield used[0][0], row
                used.clear()
            return
        except csv.Error:
            (number, line), *rest = used
            used.clear()
            again.extendleft(reversed(rest))
            yield number, _split_leniently(line.rstrip("\n"), delimiter)


def _split_leniently(line: str, delimiter: str) -> list[str] | None:
    """Splits a line whose inner quotes were not doubled, as in tab-delimited files and some vendors' CSV."""
    if delimiter == "\t":
        return line.split("\t")
    if line.count('"') % 2:
        return None
    cell = re.compile(rf' *"((?:[^"]|"(?! *(?:{re.escape(delimiter)}|$)))*+)" *|([^{delimiter}]*)')
    cells, position = [], 0
    while position <= len(line) and (found := cell.match(line, position)):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        position = found.end() + 1
    return cells


def write(records: Iterable[Record]) -> Iterator[str]:
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"  # Without the byte-order mark, Excel misreads Arabic.
    for record in records:
        keywords = "; ".join(record.keywords)
        listed = {
            **{role: "; ".join(written_out(getattr(record, role), role in record.cut_short)) for role in ROLES},
            # A lone keyword with a comma would be read as two.
            "keywords": f"{keywords};" if len(record.keywords) == 1 and re.search("[,،]", keywords) else keywords,
        }
        values = [listed[name] if name in listed else getattr(record, name) for name in COLUMNS]
        cells = ["yes" if value is True else "" if value is None or value is False else str(value) for value in values]
        line = io.StringIO()
        # All quoted, so that a spreadsheet that also splits at semicolons cannot start a cell inside one.
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(text.as_cell, cells))
        yield line.getvalue()
