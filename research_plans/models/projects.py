from dataclasses import replace
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from discovery.models import Holders, Search, SourceQuery
from discovery.values import DoiCheck, Record
from research_plans import limits
from research_plans.models import roles
from research_plans.models.templates import Policy
from research_plans.outlines.templates import DEFAULT_WORDS, SectionTemplate, Template, shipped
from research_plans.values import RESEARCHERS, Finding, GapTest, Notice, Question, SearchPlan, Study, StudyDesign, Topic
from shamra.database.fields import typed_json
from shamra.database.models import Row
from shamra.errors import Problem
from shamra.providers import current
from shamra.runs.failures import problem_of
from shamra.runs.models import Run


class Project(Row):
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

    class Researcher(models.TextChoices):
        MALE = "male", RESEARCHERS["male"]
        FEMALE = "female", RESEARCHERS["female"]

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    origin = models.CharField(max_length=10, choices=Origin)
    submission = models.UUIDField(null=True, blank=True)  # Of the form, so that a double click makes one plan.
    title = models.TextField()
    description = models.TextField(blank=True)
    language = models.CharField(max_length=8)
    mode = models.CharField(max_length=10, choices=Mode)
    template = models.CharField(max_length=60, default="standard")
    template_copy: Template | None = typed_json(null=True, blank=True)  # Null means a built-in one.
    optional_sections = models.JSONField(default=list)  # Those of the template's that were asked for.
    researcher = models.CharField(max_length=10, choices=Researcher, blank=True)  # For an Arabic plan.
    cover = models.JSONField(default=dict)  # By the id of the template's field.
    style = models.CharField(max_length=200, default="apa")
    words = models.PositiveIntegerField(default=DEFAULT_WORDS)
    papers = models.PositiveSmallIntegerField(null=True, blank=True)  # Null leaves their number to the length.
    sources = models.JSONField(default=list)  # Empty for every enabled source.

    search_plan: SearchPlan | None = typed_json(null=True, blank=True)
    search = models.ForeignKey(Search, models.SET_NULL, null=True, blank=True, related_name="plans")
    analysis: list[Finding] | None = typed_json(null=True, blank=True)
    questions: list[Question] | None = typed_json(null=True, blank=True)
    summary = models.TextField(blank=True)
    design: StudyDesign | None = typed_json(null=True, blank=True)
    gap_test: GapTest | None = typed_json(null=True, blank=True)
    outline_edits = models.TextField(blank=True)  # What the user typed in the outline. A model may state it as fact.
    not_citations = models.JSONField(default=list)  # Typed text and marked sentences that the user dismissed.
    warnings: list[Notice] = typed_json(default=list)

    goal = models.CharField(max_length=10, choices=Goal)
    run = models.ForeignKey(Run, models.RESTRICT, null=True, blank=True)  # The latest.
    revision = models.PositiveIntegerField(default=0)  # Counts changes, for live pages.
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    # Not stored: who is looking, and through which link. access.py sets them.
    role = roles.OWNER
    shared_at = ""
    _written = -1, False

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["owner", "submission"], name="one_project_a_submission")]

    def get_absolute_url(self) -> str:
        return self.shared_at or self._address

    @cached_property
    def _address(self) -> str:
        return reverse("plan", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return bool(self.run and self.run.is_active)

    @property
    def awaits_user(self) -> bool:
        return bool(self.run and self.run.status == Run.Status.DONE and self.goal != self.Goal.PLAN)

    @property
    def outline_is_open(self) -> bool:
        """The outline is editable before the writing, and after it stops: a blocked section may need another brief."""
        if self.goal == self.Goal.OUTLINE:
            return self.awaits_user
        return self.design is not None and self.mode == self.Mode.AGENTS and self.status in ("failed", "cancelled")

    @property
    def has_sections(self) -> bool:
        return self.goal == self.Goal.PLAN and self.design is not None

    @property
    def is_editable(self) -> bool:
        return self.has_sections and not self.is_busy

    @property
    def is_own(self) -> bool:
        return self.role == roles.OWNER

    @property
    def may_edit(self) -> bool:
        return self.is_editable and roles.allows(self.role, roles.EDITOR)

    @property
    def may_comment(self) -> bool:
        return roles.allows(self.role, roles.COMMENTER)

    def source_address(self, key: str) -> str:
        return f"{self.get_absolute_url()}sources/{key}/"

    @property
    def status(self) -> str:
        """`waiting` means for a worker or for the user. A fully written plan is done, however its run ended."""
        if not self.run or self.run.status == Run.Status.QUEUED or self.awaits_user:
            return "waiting"
        stopped = self.run.status in (Run.Status.FAILED, Run.Status.CANCELLED)
        return Run.Status.DONE.value if stopped and self._is_written else self.run.status

    @property
    def _is_written(self) -> bool:
        """Whether every section has text. The answer is cached for each revision."""
        if self._written[0] != self.revision:
            texts = self.sections.filter(word_target__gt=0).values_list("current", flat=True)
            self._written = self.revision, self.has_sections and bool(texts) and all(texts)
        return self._written[1]

    @property
    def problem(self) -> Problem | None:
        """Why the run stopped before the plan was written."""
        return problem_of(self.run, is_own=self.is_own) if self.run and self.status != Run.Status.DONE else None

    @property
    def final_title(self) -> str:
        return self.design.title if self.design else self.title

    @property
    def direction(self) -> str:
        return "rtl" if self.language == "ar" else "ltr"

    @property
    def topic(self) -> Topic:
        return Topic(self.title, self.description, self.language, self.researcher if self.language == "ar" else "")

    @property
    def papers_wanted(self) -> int:
        return self.papers or limits.papers_for(self.words)

    @property
    def keywords(self) -> list[str]:
        return self.search_plan.keywords if self.search_plan else []

    @property
    def has_queries_by_model(self) -> bool:
        return bool(self.search_plan and self.search_plan.by_model)

    @property
    def own_search(self) -> Search | None:
        """The search that its owner can open: the plan's own, or else the one that the plan was started from."""
        search = self.search if self.is_own else None
        search = search.parent if search and search.hidden else search
        return search if search and not search.hidden else None

    @cached_property
    def source_queries(self) -> list[SourceQuery]:
        """The queries that found the plan's papers, without those that follow citations."""
        return list(SourceQuery.objects.filter(search=self.search_id or 0).exclude(role="citations"))

    @property
    def found_by_meaning(self) -> int:
        return sum(row.retrieved + row.repeated for row in self.source_queries if row.role == "meaning")

    @property
    def asked(self) -> list[Question]:
        return self.questions or []

    @property
    def study_design(self) -> StudyDesign:
        return self.design or StudyDesign(self.title)

    @cached_property
    def may_use_a_model(self) -> bool:
        """Never in an evidence outline, which promises that no model wrote in it."""
        return self.mode != self.Mode.EVIDENCE and bool(current.model()) and not Policy.forbids_models()

    @property
    def plan_template(self) -> Template:
        return (self.template_copy or shipped(self.template)).in_mode(self.mode)

    @property
    def section_templates(self) -> dict[str, SectionTemplate]:
        return {section.id: section for section in self.plan_template.sections}

    @property
    def given(self) -> str:
        """What the researcher said at the start."""
        return "\n".join([self.title, self.description, *(question.answer for question in self.asked)])

    def studies(self) -> list[Study]:
        """The ticked papers: the closest studies, those that the user added, and then the most relevant."""
        ticked = (evidence for evidence in self.evidence.all() if evidence.included)
        return [
            e.study for e in sorted(ticked, key=lambda e: (not e.closest, -(2 if e.relevance is None else e.relevance)))
        ]

    def closest(self) -> list["Evidence"]:
        """The closest existing studies, ticked or not, with the nearest first."""
        nearest = self.gap_test.nearest if self.gap_test else ""
        return sorted(self.evidence.filter(closest=True), key=lambda evidence: evidence.record.title != nearest)

    def findings(self) -> list[Finding]:
        """The analysis, without what rests only on papers that were unticked."""
        kept = set(self.evidence.filter(included=True).values_list("key", flat=True)) if self.analysis else set()
        every = (replace(finding, keys=[key for key in finding.keys if key in kept]) for finding in self.analysis or [])
        return [finding for finding in every if finding.keys]

    def store(self, **results: Any) -> None:
        """Save a step's results with any new warnings, and tell live pages that something changed."""
        for name, value in results.items():
            setattr(self, name, value)
        self.save(update_fields=[*results, "warnings"])
        self.touch()

    def touch(self) -> None:
        # Counted in the database, since an edit and a job may each hold an older copy of this row.
        Project.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1, updated_at=timezone.now())
        self.refresh_from_db(fields=["revision", "updated_at"])

    def warn(self, notice: Notice) -> None:
        if notice not in self.warnings:
            self.warnings = [*self.warnings, notice]


class Evidence(Row):
    """A copy of a paper as it was found. A retraction is the only later change in the library that updates it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="evidence")
    key = models.CharField(max_length=20)
    handle = models.CharField(max_length=60, blank=True, default="")  # In the editor. See editing/evidence.py.
    record: Record = typed_json()
    relevance = models.FloatField(null=True, blank=True)  # Null marks a paper that the user added.
    reason = models.TextField(blank=True, default="")  # A few words on why it is relevant, in the plan's language.
    closest = models.BooleanField(default=False)  # Among the existing studies that are closest to the planned one.
    difference = models.TextField(blank=True, default="")  # How the planned study differs from it, if it is closest.
    included = models.BooleanField(default=True)
    by_user = models.BooleanField(default=False)  # The user ticked, unticked or added it, so no search changes that.
    corrections = models.JSONField(null=True, blank=True)  # To its reference, never its title, abstract or DOI.
    doi_check: DoiCheck | None = typed_json(null=True, blank=True)  # Once the paper is cited.

    objects = Holders.as_manager()

    class Meta(Row.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_key_in_a_project")]

    def held(self) -> tuple[int, Record]:
        return self.project.owner_id, self.record

    def mark_retracted(self) -> None:
        self.record = replace(self.record, retracted=True)

    @property
    def study(self) -> Study:
        record = self.record.corrected(self.corrections)
        record = replace(record, retracted=True) if self.doi_status == "retracted" else record
        return Study(self.key, record, self.handle, self.relevance is None, self.closest, self.difference)

    @property
    def doi_status(self) -> str:
        return self.doi_check.status if self.doi_check else "unchecked" if self.record.doi else "no_doi"

    @property
    def is_in_doubt(self) -> bool:
        return self.record.retracted or self.doi_status in ("retracted", "mismatch")
