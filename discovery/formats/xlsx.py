"""Reads Excel workbooks: every sheet that has a title column, with the saved values of its formulas."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

import openpyxl

from discovery.formats import sheets
from discovery.formats.entries import Entries
from discovery.formats.errors import BadFile, BadRecord
from discovery.formats.files import BLOCK

LAST_ROW = 1_048_576  # Excel's own limit. A file may claim any row number, and the gap would be filled.
MOST_COLUMNS = 300  # Well above any database's export. Later columns are not read.
_FILLED_ROW = re.compile(rb"</(?:\w{1,9}:)?c>(?:<(?:\w{1,9}:)?c [^<>]{0,80}/>){0,300}+\s*</(?:\w{1,9}:)?row>")


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of styles and extensions, which we skip.
            yield
    except BadFile:
        raise
    except Exception:  # openpyxl raises whatever a broken part happens to cause.
        raise BadFile("file_damaged") from None


def count(data: IO[bytes]) -> int:
    """Estimates the number of records from the raw XML, since openpyxl would take minutes to refuse a large file."""
    rows = 0
    with _damage_reported(), zipfile.ZipFile(data) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                while block := part.read(BLOCK):
                    if b"<!ENTITY" in block and name.endswith((".xml", ".rels")):
                        raise BadFile("xml_entities")
                    rows += len(_FILLED_ROW.findall(block)) if "worksheets/" in name else 0
    return max(rows - 1, 0)


def read(data: IO[bytes]) -> Entries:
    with _damage_reported():
        workbook = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
    headers, skipped = [], []
    for sheet in workbook.worksheets:
        rows = _rows(sheet)
        start = list(islice(rows, sheets.HEADER_WITHIN))
        at, header = sheets.find_header([row for _, row in start])
        headers.append(header)
        skipped += [sheet.title] if not header.fit and len(start) > 2 and len(header.cells) > 1 else []
        for number, row in chain(start[at + 1 :], rows) if header.fit else ():
            if entry := header.entry(row):
                yield number, entry
    if not any(header.fit for header in headers):
        headings = next((found for header in headers if (found := ", ".join(filter(None, header.cells)))), "")
        raise BadFile("no_title_column", headings=headings) if headings else BadFile("file_empty")
    yield from ((None, BadRecord("sheet_skipped", name=name)) for name in skipped)


def _rows(sheet: Any) -> Iterator[tuple[int, Sequence[object]]]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    rows = enumerate(islice(sheet.iter_rows(values_only=True), LAST_ROW), start=1)
    filled = ((number, row[:MOST_COLUMNS]) for number, row in rows if any(row[:MOST_COLUMNS]))
    while True:
        with _damage_reported():
            batch = list(islice(filled, 200))
        if not batch:
            return
        yield from batch
