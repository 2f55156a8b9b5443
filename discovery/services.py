"""Writes to the library."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from discovery.dedupe import same_work, title_key
from discovery.formats import files, jsonl
from discovery.indexes import embedded
from discovery.models import Paper
from discovery.records import Record
from shamra.errors import BadInput

BATCH = 400  # Short transactions, so that an import never holds up a running plan.
MOST_PROBLEMS = 10_000


@dataclass
class ImportReport:
    file: str
    format: str = "jsonl"
    read: int = 0
    added: int = 0
    duplicates: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def import_file(
    file: IO[bytes], name: str, owner_id: int | None, progress: Callable[[int], None] = lambda read: None
) -> ImportReport:
    """Add a file's good records to a library and report the bad ones by line. `None` owns the shared library."""
    report = ImportReport(name)
    batch: list[Record] = []
    try:
        for line, item in jsonl.read(files.lines_of(file)):
            if isinstance(item, Record):
                batch.append(item)
            elif len(report.problems) < MOST_PROBLEMS:
                report.problems.append({"line": line, "message": str(item)})
            if len(batch) == BATCH:
                _store(batch, owner_id, report)
                progress(report.read)
                batch = []
    except BadInput as problem:
        report.problems.append({"line": None, "message": str(problem)})
        return report
    _store(batch, owner_id, report)
    if not report.read:
        message = _("The file holds no record that Shamra can read. It reads JSON Lines: one JSON object on each line.")
        report.problems.insert(0, {"line": None, "message": message})
    return report


@transaction.atomic
def _store(records: Sequence[Record], owner_id: int | None, report: ImportReport) -> None:
    lookalikes = Q(title_key__in=[title_key(r.title) for r in records]) | Q(doi__in=[r.doi for r in records if r.doi])
    known: dict[str, list[Paper]] = defaultdict(list)

    def remember(paper: Paper) -> None:
        for handle in filter(None, (paper.title_key, paper.doi)):
            known[handle].append(paper)

    # The owner is checked here: in the query, SQLite would choose that index and read the whole library.
    for stored in Paper.objects.filter(lookalikes).order_by():
        if stored.owner_id == owner_id:
            remember(stored)
    added, improved = [], []
    for record in records:
        candidates = [*known[title_key(record.title)], *known[record.doi]]
        if twin := next((paper for paper in candidates if same_work(paper.record, record)), None):
            if (fuller := twin.record.filled_from(record)) != twin.record:
                twin.describe(fuller)
                improved += [twin] if twin.pk else []
        else:
            added.append(paper := Paper(owner_id=owner_id))
            paper.describe(record)
            remember(paper)
    Paper.objects.bulk_create(added)
    for paper in improved:
        paper.save()
    embedded.add([*added, *improved])
    report.read += len(records)
    report.added += len(added)
    report.duplicates += len(records) - len(added)
