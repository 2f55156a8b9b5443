"""Reads a file into a library, a batch at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from django.db.models import Max

from discovery.formats.errors import BadFile
from discovery.formats.import_report import ImportReport
from discovery.formats.readers import Item, open_file
from discovery.library.additions import Incoming, add_batch
from discovery.models import Paper, transactions
from discovery.records import limits
from discovery.sources.lookup import Lookups

BATCH = 500  # Records read and prepared at a time, outside any transaction.
BATCH_SECONDS = 1.0  # A batch also ends after this long, since DOIs are looked up slowly.
STEP = 10  # Records added at a time. A transaction can end after any step.
Step = list[tuple[Item, Incoming | None]]


def read_into(
    report: ImportReport,
    file: IO[bytes],
    owner_id: int | None,
    *,
    import_id: int | None = None,
    as_dois: bool = False,
    writing: transactions.Writing | None = None,
    on_batch: Callable[[], None] = lambda: None,
) -> None:
    """Resumes from the report's position. A caller's own `writing` must hold the library's lock.

    `on_batch` saves the report in the same transaction as its records, so that a resumed import counts nothing twice.
    """
    newest_before = Paper.objects.aggregate(newest=Max("pk", default=0))["newest"]

    @contextmanager
    def turn() -> Iterator[None]:
        with writing() if writing else transactions.writing(owner_id):
            yield
            on_batch()

    def store(step: Step) -> None:
        records = [incoming for _, incoming in step if incoming]
        outcome = add_batch(records, owner_id, import_id)
        report.position += len(step)
        report.read += len(records)
        report.added += outcome.added - sum(paper_id > newest_before for paper_id in outcome.absorbed)
        report.duplicates = report.read - report.added
        report.possible_duplicates += outcome.doubtful
        report.note_ignored(heading for item, _ in step for heading in item.ignored)
        for item, _ in step:
            for fault in item.faults:
                report.note(item.line, fault)

    try:
        reading = open_file(file, Lookups(), as_dois=as_dois)
        report.format, report.total = reading.format, reading.total
        for batch in _batches(reading.items(report.position)):
            transactions.in_short_transactions(_steps(batch, owner_id), store, turn)
        if not report.position:
            raise BadFile("file_empty")
    except BadFile as fault:
        report.note(None, fault)


def _steps(batch: list[Item], owner_id: int | None) -> list[Step]:
    prepared = [(item, Incoming(item.record, owner_id) if item.record else None) for item in batch]
    return transactions.in_steps(prepared, STEP, lambda pair: limits.size_of(pair[1].record) if pair[1] else 0)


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
