"""Finds the header of a CSV file or a worksheet, and turns each row into an entry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from discovery.formats import notes, vocabulary
from discovery.formats.entries import Entry
from discovery.formats.errors import BadRecord
from discovery.records import dates
from shamra import text

HEADER_WITHIN = 50  # The header is sought in this many rows, since titles and notes may stand above it.
_NUMERIC: tuple[str, ...] = ("year", "hijri_year", "volume", "issue", "pages", "first_page", "last_page", "citations")
_NUMERIC += ("edition", "number", "article_number", "month", "day", "original_year", "date")
_DECIMAL = re.compile(r"[0-9]{1,9}(?:[.,]0{1,2}|(?:[.,][0-9]{1,9})?[eE]\+0?[0-9])")
_TOTALS = {text.normalise(word) for word in ("total", "totals", "grand total", "المجموع", "الإجمالي")}
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MANGLED = re.compile(rf"\d\d?-(?:{_MONTH})|(?:{_MONTH})-\d\d", re.IGNORECASE)  # What Excel makes of "3-9".


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    value = "" if cell is None else str(cell).strip()
    if value.startswith('="') and value.endswith('"'):  # How some exports keep digits as text.
        return value[2:-1]
    return value[1:] if value.startswith("'") and text.FORMULA.match(value) else value


def _whole_number(value: str) -> str:
    """Turns 12.0 or 1.2E+01, as data frames and spreadsheets write them, into 12."""
    number = float(value.replace(",", ".")) if _DECIMAL.fullmatch(value) else 0.5
    return str(int(number)) if number.is_integer() else value


def _unused(values: dict[str, str]) -> list[str]:
    """The fields of which nothing will be kept: a date in another year, and notes that state no fact."""
    differs = len({dates.years(values.get(name, ""))[0] for name in ("date", "year")} - {None}) > 1
    return ["date"] * differs + ["notes"] * ("notes" in values and not notes.read(values["notes"]))


def is_blank(row: Sequence[object]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in row)


@dataclass
class Header:
    cells: list[str]
    columns: dict[str, list[int]]  # Each field's columns, best first.

    @classmethod
    def of(cls, row: Sequence[object]) -> "Header":
        cells = [_cell_text(cell) for cell in row[:1000]]
        columns: dict[str, list[int]] = {}
        for found, at in sorted((found, at) for at, cell in enumerate(cells) if (found := vocabulary.field_of(cell))):
            # Beside "Source title", "Source" is the database.
            if not (cells[at].lower() == "source" and "venue" in columns):
                columns.setdefault(found[0], []).append(at)
        return cls(cells, columns)

    @property
    def fit(self) -> int:
        """How many fields the row names, or 0 if it has no title column and so cannot be the header."""
        return len(self.columns) if "title" in self.columns else 0

    @property
    def vendor(self) -> str:
        names = {cell.lower() for cell in self.cells}
        if "source title" in names and names & {"eid", "cited by"}:
            return "scopus"
        return "ieee" if "document title" in names and names & {"ieee terms", "document identifier"} else ""

    @cached_property
    def _unknown(self) -> set[int]:
        return {at for at, cell in enumerate(self.cells) if cell}.difference(*self.columns.values())

    def _heading(self, at: int) -> str:
        """The column's heading, or its number if it has none."""
        return self.cells[at] if at < len(self.cells) and self.cells[at] else f"#{at + 1}"

    def entry(self, row: Sequence[object]) -> Entry | None:
        """None for a blank row, a row of totals, or the header again, as where files were joined."""
        if is_blank(row):
            return None
        entry = Entry({})
        filled = {at for at, cell in enumerate(row) if cell is not None and str(cell).strip()}
        read = set(self.columns.get("further_author", ()))
        for name, columns in self.columns.items():
            if (best := next((at for at in columns if at in filled), None)) is None:
                continue
            cell = row[best]
            read.update(at for at in columns if at in filled and row[at] == cell)
            value = _whole_number(_cell_text(cell)) if name in _NUMERIC else _cell_text(cell)
            if name in ("pages", "issue", "volume", "number") and (isinstance(cell, date) or _MANGLED.fullmatch(value)):
                entry.faults.append(BadRecord("field_is_date", field=name))
            elif value:
                entry.values[name] = value
        for at in [at for at in self.columns.get("type", ()) if at in filled][
            1:2
        ]:  # Zotero's "Type" beside "Item Type".
            if self.cells[at].lower() == "type" and "genre" not in entry.values:
                entry.values["genre"] = _cell_text(row[at])
                read.add(at)
        read -= {at for name in _unused(entry.values) for at in self.columns[name]}
        entry.ignored = [self._heading(at) for at in sorted(self._unknown | (filled - read))]
        values = entry.values
        if values.get("title") == self.cells[self.columns["title"][0]] and Header.of(row).columns == self.columns:
            return None
        if text.normalise(values.get("title", "")) in _TOTALS and "authors" not in values:
            return None
        ends = filter(None, (values.pop("first_page", ""), values.pop("last_page", "")))
        values["pages"] = values.get("pages") or "-".join(ends)
        if further := [_cell_text(row[at]) for at in self.columns.get("further_author", ()) if at < len(row)]:
            values["authors"] = ";".join([values.get("authors", ""), *further])
        keywords = values.pop("keywords", "")
        entry.keywords = [keywords] if re.search("[;؛]", keywords) else re.split("[,،]", keywords)
        return entry


def find_header(rows: Sequence[Sequence[object]]) -> tuple[int, Header]:
    """The index and header of the first row that names the most fields. Its `fit` is 0 if no row is a header."""
    headers = [Header.of(row) for row in rows or [[]]]
    at = max(range(len(headers)), key=lambda at: (headers[at].fit, len(headers[at].columns)))
    return at, headers[at]
