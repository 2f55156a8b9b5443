"""Imports that a worker carries out: from the page and the API."""

import io
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from discovery.formats import dois, files
from discovery.formats.errors import BadFile
from discovery.formats.import_report import ImportReport
from discovery.indexes import upkeep
from discovery.library.imports import read_into
from discovery.models import Import, ImportFile, Paper, UploadChunk, transactions
from discovery.sources import lookup
from shamra import text
from shamra.batches import in_groups
from shamra.database import locks
from shamra.database.transactions import brief
from shamra.errors import BadInput, Problem
from shamra.runs import leases, parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.models import Run


def start(
    user: User, named_files: Sequence[tuple[str, IO[bytes]]], *, shared: bool = False, as_dois: bool = False
) -> Import:
    if shared and not user.is_superuser:
        raise Problem("forbidden", _("Only an administrator can change the shared library."), status=403)
    if not named_files:
        raise BadInput("invalid_input", _("Choose a file to import."))
    if any(file.seek(0, io.SEEK_END) > files.LARGEST_FILE for _name, file in named_files):
        raise BadFile("file_too_large")
    upload = Import.objects.create(user=user, shared=shared)
    try:
        for name, file in named_files:
            progress = ImportReport(text.shorten(text.one_line(name), 200))
            row = ImportFile.objects.create(upload=upload, pasted_dois=as_dois, progress=progress)
            file.seek(0)
            while content := file.read(files.BLOCK):  # Each in a transaction of its own, which keeps them short.
                UploadChunk.objects.create(file=row, content=content)
    except BaseException:
        forget(upload)
        raise
    _queue(upload)
    return upload


def start_with_dois(user: User, pasted: str, *, shared: bool = False) -> Import:
    """Checks the list before it is queued, so that the user sees an error while the text is still in the form."""
    lookup.require_a_source()
    listed = [doi for _line, doi in dois.read(pasted.splitlines())]
    if not any(isinstance(doi, str) for doi in listed):
        raise BadInput("invalid_input", _("There is no DOI in this text. A DOI looks like 10.5555/example."))
    if len(listed) > dois.MOST_DOIS:
        raise BadFile("too_many_dois")
    return start(user, [("DOI", io.BytesIO(text.clean(pasted).encode("utf-8-sig")))], shared=shared, as_dois=True)


@transaction.atomic
def resume(upload: Import) -> None:
    locks.hold(Import.objects.filter(pk=upload.pk))
    upload.refresh_from_db()
    if upload.can_resume:
        _queue(upload)


@transaction.atomic
def _queue(upload: Import) -> None:
    upload.run = Run.objects.create(user=upload.user, kind="import", arguments={"import": upload.pk})
    upload.save(update_fields=["run"])


def stop(upload: Import) -> None:
    if upload.run:
        leases.cancel(upload.run)


def forget(upload: Import) -> None:
    """Drop the report and what is left of the files. The papers stay."""
    stop(upload)
    _drop(UploadChunk.objects.filter(file__upload=upload))
    added = in_groups(list(upload.papers.values_list("pk", flat=True)), 200)
    turn = partial(transactions.writing, upload.owner_id)
    transactions.in_short_transactions(
        added, lambda ids: Paper.objects.filter(pk__in=ids).update(imported_by=None), turn
    )
    with _locked(upload):
        Import.objects.filter(pk=upload.pk).delete()


def _drop(chunks: QuerySet[UploadChunk]) -> None:
    transactions.in_short_transactions(chunks.values_list("pk", flat=True), lambda pk: chunks.filter(pk=pk).delete())


@contextmanager
def _locked(upload: Import) -> Iterator[None]:
    """Locks the import and then its library, in the order that shamra/database/locks.py gives."""
    with brief():
        locks.hold(Import.objects.filter(pk=upload.pk))
        with transactions.writing(upload.owner_id):
            yield


def advance(lease: Lease) -> None:
    """Runs an import. After upkeep.TURN_SECONDS it frees its worker for a waiting plan, and resumes later."""
    if not (upload := Import.objects.filter(pk=lease.run.arguments["import"]).first()):
        raise LeaseLost
    lease.subject = Import.objects.filter(pk=upload.pk)
    turn_ends = time.monotonic() + upkeep.TURN_SECONDS

    @contextmanager
    def writing() -> Iterator[None]:
        if time.monotonic() > turn_ends and _a_plan_has_no_worker():
            with lease.writing():  # The import goes to the back of the queue.
                lease.finish()
                _queue(upload)
            raise LeaseLost
        with _locked(upload), lease.writing():
            yield

    for row in upload.files.filter(finished=False):
        parallel.call(lease, partial(_read, upload, row, writing))
    parallel.call(lease, partial(_drop, UploadChunk.objects.filter(file__upload=upload)))
    parallel.call(lease, upkeep.after_change)


def _a_plan_has_no_worker() -> bool:
    waited = timezone.now() - timedelta(seconds=2)
    return Run.objects.filter(kind="plan", status=Run.Status.WAITING, created_at__lt=waited).exists()


def _read(upload: Import, row: ImportFile, writing: transactions.Writing) -> None:
    def save() -> None:
        ImportFile.objects.filter(pk=row.pk).update(progress=row.progress, finished=row.finished)

    with tempfile.TemporaryFile() as file:
        for chunk in row.chunks.order_by("pk").iterator(chunk_size=4):
            file.write(chunk.content)
        report, dois = row.progress, row.pasted_dois
        read_into(report, file, upload.owner_id, import_id=upload.pk, as_dois=dois, writing=writing, on_batch=save)
    with writing():
        row.finished = True
        save()
