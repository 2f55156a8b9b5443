"""Writes to the library, for pages, the API and commands alike. An `owner_id` of None means the shared library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet

from discovery.formats.import_report import ImportReport
from discovery.indexes import upkeep
from discovery.library import corrections, papers, uploads
from discovery.library.additions import Incoming, Outcome, add_batch
from discovery.library.imports import read_into
from discovery.models import Copy, Import, Pair, Paper, transactions
from discovery.records.record import Record
from shamra.batches import in_groups

DELETED_AT_A_TIME = 20


def import_file(
    file: IO[bytes], name: str, owner_id: int | None, progress: Callable[[int], None] = lambda read: None
) -> ImportReport:
    """Add a seekable file's good records to a library, and report the bad ones by line."""
    report = ImportReport(name)
    read_into(report, file, owner_id, on_batch=lambda: transaction.on_commit(lambda: progress(report.read)))
    upkeep.after_change()
    return report


@contextmanager
def _changing(owner_id: int | None) -> Iterator[None]:
    with transactions.writing(owner_id):
        yield
    upkeep.after_change(wait=False)


def add_record(record: Record, owner_id: int | None) -> Outcome:
    incoming = Incoming(record, owner_id)
    with _changing(owner_id):
        return add_batch([incoming], owner_id)


def correct(paper: Paper, values: dict[str, Any]) -> int:
    """`values` holds fields in their JSON form. No later import overwrites them.

    Returns how many other papers now prove to be the same work, and are linked to this one.
    """
    with _changing(paper.owner_id):
        current = Paper.objects.filter(pk=paper.pk).first()
        return corrections.correct(current, values) if values and current else 0


def delete(chosen: QuerySet[Paper]) -> int:
    libraries = transactions.ids_by_library(chosen)
    for owner_id, ids in libraries.items():
        steps = in_groups(ids, DELETED_AT_A_TIME)
        transactions.in_short_transactions(steps, papers.delete, partial(transactions.writing, owner_id))
    upkeep.after_change(wait=False)
    return sum(map(len, libraries.values()))


def delete_library(owner_id: int) -> None:
    """Also deletes the owner's imports, so that deleting the account has little left to do."""
    delete(Paper.objects.filter(owner=owner_id))
    for upload in Import.objects.filter(user=owner_id):
        uploads.forget(upload)


def unlink(copy: Copy) -> Paper | None:
    """Makes the copy a paper of its own. Returns None if another request has already done so."""
    with _changing(copy.paper.owner_id):
        current = Copy.objects.filter(pk=copy.pk).first()
        return papers.unlink(current) if current else None


def decide(pair: Pair, *, same: bool) -> None:
    with _changing(pair.first.owner_id):
        if current := Pair.objects.filter(pk=pair.pk).first():
            dois = [current.first.doi, current.second.doi]
            if same:
                papers.link(current.first, current.second, "person")
            else:
                Pair.objects.filter(pk=pair.pk).update(kept_apart=True)
            papers.share_retractions(current.first.owner_id, dois)
