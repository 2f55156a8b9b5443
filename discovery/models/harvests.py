from dataclasses import dataclass, field

from django.db import models
from django.utils import timezone

from shamra.database.fields import typed_json
from shamra.database.models import Numbered
from shamra.runs.models import Run

LONGEST_URL, LONGEST_SET, LONGEST_IDENTIFIER = 500, 200, 500


@dataclass
class Skipped:
    """A record that was left out. `code` and `details` are a BadRecord's."""

    identifier: str
    code: str
    details: dict[str, str]


@dataclass
class HarvestProgress:
    """One pass through a repository's list, however often it is interrupted. It is saved with the records."""

    number: int = 0
    full: bool = False  # Whether to remove, at the end, the records that are no longer listed.
    since: str = ""  # The list's `from`, or empty for every record. Times are the repository's own, in ISO form.
    began: str = ""
    token: str = ""  # Asks for the next page.
    listed: int = 0  # How far the list has come, out of `total` if the repository gives one.
    total: int = 0
    finished: bool = False
    read: int = 0
    added: int = 0
    updated: int = 0
    duplicates: int = 0
    deleted: int = 0
    possible_duplicates: int = 0
    skipped: int = 0
    examples: list[Skipped] = field(default_factory=list)  # The first of those skipped.


class Harvest(Numbered):
    """An OAI-PMH repository, or one of its sets, that fills the shared library."""

    url = models.CharField(max_length=LONGEST_URL)
    set_spec = models.CharField(max_length=LONGEST_SET, blank=True)
    name = models.TextField(blank=True)
    reports_deletions = models.BooleanField(default=True)
    newest = models.CharField(max_length=30, blank=True)  # The latest datestamp that it has sent.
    progress: HarvestProgress = typed_json()
    not_before = models.DateTimeField(null=True, blank=True)  # When its last Retry-After ends.
    finished_at = models.DateTimeField(null=True, blank=True)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["url", "set_spec"], name="one_harvest_a_set")]

    @property
    def is_busy(self) -> bool:
        return bool(self.run and self.run.is_active)

    @property
    def is_resting(self) -> bool:
        return bool(self.not_before and self.not_before > timezone.now())

    @property
    def status(self) -> str:
        if self.run and self.run.is_active:
            return "running" if self.run.status == Run.Status.RUNNING else "waiting"
        if self.progress.finished:
            return "done"
        return "failed" if self.run and self.run.status == Run.Status.FAILED else "cancelled"

    @property
    def percent(self) -> int:
        return min(99, 100 * self.progress.listed // self.progress.total) if self.progress.total else 0


class HarvestedRecord(Numbered):
    """What a harvest last received under an identifier. The record itself is in a paper or one of its copies."""

    harvest = models.ForeignKey(Harvest, models.CASCADE, related_name="records", db_index=False)
    identifier = models.CharField(max_length=LONGEST_IDENTIFIER)
    fingerprint = models.BigIntegerField(null=True)  # Null if it could never be read.
    seen_in = models.PositiveIntegerField()  # The number of the last pass that listed it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["harvest", "identifier"], name="one_row_an_identifier")]
