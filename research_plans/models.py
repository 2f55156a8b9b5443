from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from discovery.records import Record
from discovery.search import SourceReport
from research_plans import outlines
from research_plans.values import Brief, Finding, Notice, Question, SearchPlan, Study, StudyDesign, Topic
from shamra.runs.models import Run


class Project(models.Model):
    """One plan. Each step stores its result in a field that is null until then, so a run can resume anywhere."""

    class Mode(models.TextChoices):
        AGENTS = "agents", _("Full plan")
        QUICK = "quick", _("Quick sketch")
        EVIDENCE = "evidence", _("Evidence outline")

    class Goal(models.TextChoices):
        """How far the user has asked Shamra to go."""

        QUESTIONS = "questions"
        OUTLINE = "outline"
        PLAN = "plan"

    class Origin(models.TextChoices):
        PAGE = "page"
        INITIATE = "initiate"
        API = "api"
        COMMAND = "command"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    origin = models.CharField(max_length=10, choices=Origin)
    submission = models.UUIDField(null=True, blank=True)  # Of the form, so that a double click makes one plan.
    title = models.TextField()
    description = models.TextField(blank=True)
    language = models.CharField(max_length=8)
    mode = models.CharField(max_length=10, choices=Mode)
    template = models.CharField(max_length=60, default="standard")
    style = models.CharField(max_length=20, default="apa")
    words = models.PositiveIntegerField(default=outlines.DEFAULT_WORDS)
    sources = models.JSONField(default=list)  # Empty for every enabled source.

    search_plan = models.JSONField(null=True, blank=True)
    source_reports = models.JSONField(null=True, blank=True)
    analysis = models.JSONField(null=True, blank=True)
    questions = models.JSONField(null=True, blank=True)
    summary = models.TextField(blank=True)
    design = models.JSONField(null=True, blank=True)
    outline_edits = models.TextField(blank=True)  # What the user typed there, which a writer may repeat as fact.
    warnings = models.JSONField(default=list)

    goal = models.CharField(max_length=10, choices=Goal)
    run = models.ForeignKey(Run, models.RESTRICT, null=True, blank=True)  # The latest.
    revision = models.PositiveIntegerField(default=0)  # Counts changes, for live pages.
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["owner", "submission"], name="one_project_a_submission")]

    def __str__(self) -> str:
        return f"#{self.pk}"  # No text: the admin lists these before it deletes an account.

    def get_absolute_url(self) -> str:
        return reverse("plan", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return bool(self.run and self.run.is_active)

    @property
    def awaits_user(self) -> bool:
        return bool(self.run and self.run.status == Run.Status.DONE and self.goal != self.Goal.PLAN)

    @property
    def outline_is_open(self) -> bool:
        """Before the writing, and again if it stops: a section that a filter blocks may need another brief."""
        if self.goal == self.Goal.OUTLINE:
            return self.awaits_user
        return self.design is not None and self.mode == self.Mode.AGENTS and self.status in ("failed", "cancelled")

    @property
    def status(self) -> str:
        """`waiting` is for a worker, or for the user's next step."""
        if not self.run or self.run.status == Run.Status.QUEUED:
            return "waiting"
        return "waiting" if self.awaits_user else self.run.status

    @property
    def final_title(self) -> str:
        return str(self.design["title"]) if self.design else self.title

    @property
    def direction(self) -> str:
        return "rtl" if self.language == "ar" else "ltr"

    @property
    def topic(self) -> Topic:
        return Topic(self.title, self.description, self.language)

    @property
    def search(self) -> SearchPlan:
        return SearchPlan(**self.search_plan) if self.search_plan else SearchPlan([], [], [])

    @property
    def reports(self) -> list[SourceReport]:
        return [SourceReport(**report) for report in self.source_reports or []]

    @property
    def asked(self) -> list[Question]:
        return [Question(**question) for question in self.questions or []]

    @property
    def study_design(self) -> StudyDesign:
        return StudyDesign.from_stored(self.design) if self.design else StudyDesign(self.title)

    @property
    def section_templates(self) -> dict[str, outlines.SectionTemplate]:
        return outlines.sections_of(self.template, self.mode)

    def studies(self) -> list[Study]:
        return [evidence.study for evidence in self.evidence.all() if evidence.included]

    def findings(self) -> list[Finding]:
        """The analysis, without what rests only on papers that were unticked."""
        kept = {study.key for study in self.studies()}
        every = (
            Finding(f["category"], f["text"], [key for key in f["keys"] if key in kept]) for f in self.analysis or []
        )
        return [finding for finding in every if finding.keys]

    def store(self, **results: Any) -> None:
        """Save a step's results with any new warnings, and tell live pages that something changed."""
        for name, value in results.items():
            setattr(self, name, value)
        self.revision += 1
        self.save(update_fields=[*results, "warnings", "revision", "updated_at"])

    def warn(self, notice: Notice) -> None:
        if asdict(notice) not in self.warnings:
            self.warnings = [*self.warnings, asdict(notice)]


class Evidence(models.Model):
    """A copy of a paper as it was found. A plan's citations never change with the library."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="evidence")
    key = models.CharField(max_length=20)
    record = models.JSONField()
    relevance = models.FloatField(null=True, blank=True)
    included = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_key_in_a_project")]

    def __str__(self) -> str:
        return self.key

    @property
    def study(self) -> Study:
        return Study(self.key, Record.from_stored(self.record))


class Section(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="sections")
    slug = models.CharField(max_length=60)
    position = models.PositiveSmallIntegerField()
    form = models.CharField(max_length=20)
    title = models.TextField()
    word_target = models.PositiveIntegerField()
    description = models.TextField(blank=True)
    key_points = models.JSONField(default=list)
    grounding_notes = models.TextField(blank=True)
    evidence_keys = models.JSONField(default=list)
    briefed = models.BooleanField(default=False)
    draft = models.TextField(blank=True)  # Vetted text that is still arriving.
    current = models.OneToOneField("SectionVersion", models.SET_NULL, null=True, blank=True, related_name="+")
    revision = models.PositiveIntegerField(default=0)  # The project's, when this last changed.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["project", "slug"], name="one_slug_in_a_project")]

    def __str__(self) -> str:
        return self.title

    @property
    def brief(self) -> Brief:
        details = self.description, self.key_points, self.grounding_notes, self.evidence_keys
        return Brief(self.slug, self.title, self.word_target, *details)


class SectionVersion(models.Model):
    """Append-only. The Markdown is described in citations/markup.py."""

    class Writer(models.TextChoices):
        MODEL = "model"
        CODE = "code"

    section = models.ForeignKey(Section, models.CASCADE, related_name="versions")
    markdown = models.TextField()
    written_by = models.CharField(max_length=10, choices=Writer)
    model = models.CharField(max_length=200, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)  # Who asked for it.
    warnings = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.section_id}/{self.pk}"


class Citation(models.Model):
    version = models.ForeignKey(SectionVersion, models.CASCADE, related_name="citations")
    evidence = models.ForeignKey(Evidence, models.CASCADE)
    offset = models.PositiveIntegerField()  # Of its marker in the version's Markdown.
    claim = models.TextField()
    passage = models.TextField(blank=True)
    verdict = models.CharField(max_length=20)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"#{self.pk}"
