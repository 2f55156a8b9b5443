from django.db import models

from research_plans.models.projects import Project
from research_plans.models.sections import Section, SectionVersion
from research_plans.values import Check, Notice, StudyDesign
from shamra.database.fields import typed_json
from shamra.database.models import Row
from shamra.runs.models import Run


class Job(Row):
    """Background work on a plan that is already written. If it fails, the plan does not."""

    class Kind(models.TextChoices):
        CHECK = "check"
        REVIEW = "review"
        REWRITE = "rewrite"
        SEARCH = "search"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    section = models.ForeignKey(Section, models.CASCADE, null=True, blank=True, related_name="jobs")
    instruction = models.TextField(blank=True)
    passage = models.TextField(blank=True, default="")  # The passage that the instruction is about, if any.
    comment = models.ForeignKey("Comment", models.SET_NULL, null=True, blank=True, related_name="jobs")
    for_comment = models.BooleanField(default=False)  # Stays when the comment is deleted.
    redoes = models.ForeignKey("Proposal", models.SET_NULL, null=True, blank=True, related_name="+")
    finished_parts = models.JSONField(default=list)  # So that a resumed run pays for none twice.
    version = models.ForeignKey(SectionVersion, models.SET_NULL, null=True, blank=True, related_name="+")
    found = models.JSONField(default=list)  # The keys of the papers that a search added.
    dismissed = models.BooleanField(default=False)

    @property
    def status(self) -> str:
        return "waiting" if self.run.status == Run.Status.QUEUED else self.run.status


class Proposal(Row):
    """A change by the Revision Agent that waits for the author. Its text is already sanitised."""

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        REDONE = "redone"  # Made again, for a text that had changed.

    job = models.ForeignKey(Job, models.CASCADE, related_name="proposals")
    section = models.ForeignKey(Section, models.CASCADE, related_name="proposals")
    code = models.CharField(max_length=30)
    detail = models.TextField(blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    offset = models.PositiveIntegerField(null=True, blank=True)  # Of `before`. Null when it is the whole section.
    model = models.CharField(max_length=200)
    checks: list[Check] = typed_json(default=list)
    warnings: list[Notice] = typed_json(default=list)
    design: StudyDesign | None = typed_json(null=True, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    decided_at = models.DateTimeField(null=True, blank=True)
    # On acceptance.
    version = models.ForeignKey(SectionVersion, models.SET_NULL, null=True, blank=True, related_name="+")
