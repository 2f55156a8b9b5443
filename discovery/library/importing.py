"""Reads a file into a library, a batch at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO

from django.db import transaction
from django.db.models import Max

from discovery.formats.faults import BadFile
from discovery.formats.reading import Item, open_file
from discovery.library.shelving import Arrival, shelve
from discovery.models import Paper
from discovery.reports import ImportReport
from discovery.sources.lookup import Lookups

BATCH = 500  # Short transactions, so that an import never holds up a running plan.
BATCH_SECONDS = 1.0  # For DOIs, which arrive slowly.


def read_into(
    report: ImportReport,
    file: IO[bytes],
    owner_id: int | None,
    *,
    import_id: int | None = None,
    as_dois: bool = False,
    writing: Callable[[], AbstractContextManager[object]] = transaction.atomic,
    on_batch: Callable[[], None] = lambda: None,
) -> None:
    """Goes on from the report's position. `on_batch` runs inside each batch's transaction, to save the report."""
    try:
        reading = open_file(file, Lookups(), as_dois=as_dois)
        report.format, report.total = reading.format, reading.total
        newest_before = Paper.objects.aggregate(newest=Max("pk", default=0))["newest"]
        for batch in _batches(reading.items(report.position)):
            arrivals = [Arrival(item.record, owner_id) for item in batch if item.record]
            with writing():
                outcome = shelve(arrivals, owner_id, import_id)
                report.position += len(batch)
                report.read += len(arrivals)
                report.added += outcome.added - sum(paper_id > newest_before for paper_id in outcome.absorbed)
                report.duplicates = report.read - report.added
                report.possible_duplicates += outcome.doubtful
                for item in batch:
                    for fault in item.faults:
                        report.note(item.line, fault)
                on_batch()
        if not report.position:
            raise BadFile("file_empty")
    except BadFile as fault:
        report.note(None, fault)


def _batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    due = time.monotonic() + BATCH_SECONDS
    try:
        for item in items:
            batch.append(item)
            if len(batch) == BATCH or time.monotonic() > due:
                yield batch
                batch, due = [], time.monotonic() + BATCH_SECONDS
    except BadFile:
        yield batch  # What was read before the damage is kept.
        raise
    yield batch
