"""Writes to the library, for pages, the API and commands alike. `None` owns the shared library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet

from discovery import upkeep
from discovery.library import papers
from discovery.library.importing import BATCH, read_into
from discovery.library.shelving import Arrival, Outcome, shelve
from discovery.models import Copy, Pair, Paper
from discovery.records import Record
from discovery.reports import ImportReport


def import_file(
    file: IO[bytes], name: str, owner_id: int | None, progress: Callable[[int], None] = lambda read: None
) -> ImportReport:
    """Add a seekable file's good records to a library, and report the bad ones by line."""
    report = ImportReport(name)
    read_into(report, file, owner_id, on_batch=lambda: transaction.on_commit(lambda: progress(report.read)))
    upkeep.after_change()
    return report


@contextmanager
def _changing() -> Iterator[None]:
    with transaction.atomic():
        yield
    upkeep.after_change(wait=False)


def add_record(record: Record, owner_id: int | None) -> Outcome:
    with _changing():
        return shelve([Arrival(record, owner_id)], owner_id)


def correct(paper: Paper, values: dict[str, Any]) -> None:
    """`values` holds fields as `Record.to_stored` gives them. No later import overwrites them."""
    with _changing():
        if values and (current := Paper.objects.filter(pk=paper.pk).first()):
            papers.correct(current, values)


def delete(chosen: QuerySet[Paper]) -> int:
    ids = list(chosen.values_list("pk", flat=True))
    for at in range(0, len(ids), BATCH):
        with transaction.atomic():
            papers.delete(ids[at : at + BATCH])
    upkeep.after_change(wait=False)
    return len(ids)


def delete_library(owner_id: int) -> None:
    delete(Paper.objects.filter(owner=owner_id))


def unlink(copy: Copy) -> Paper | None:
    """The copy as a paper of its own, unless someone else was quicker."""
    with _changing():
        current = Copy.objects.filter(pk=copy.pk).first()
        return papers.unlink(current) if current else None


def decide(pair: Pair, *, same: bool) -> None:
    with _changing():
        if same and (current := Pair.objects.filter(pk=pair.pk).first()):
            papers.link(current.first, current.second, "person")
        else:
            Pair.objects.filter(pk=pair.pk).update(kept_apart=True)
