from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from research_plans.models.projects import Evidence, Project
from research_plans.values import Brief, Check, Notice, StudyDesign
from shamra.database.fields import typed_json
from shamra.database.models import Row


class Section(models.Model):
    BRIEF_FIELDS = ("description", "key_points", "grounding_notes", "evidence_keys")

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
    draft = models.TextField(blank=True)  # Sanitised text that is still arriving.
    current = models.OneToOneField("SectionVersion", models.SET_NULL, null=True, blank=True, related_name="+")
    revision = models.PositiveIntegerField(default=0)  # The project's, when this last changed.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["project", "slug"], name="one_slug_in_a_project")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{self.project.get_absolute_url()}#section-{self.slug}"

    @property
    def markdown(self) -> str:
        return self.current.markdown if self.current else ""

    @property
    def brief(self) -> Brief:
        details = self.description, self.key_points, self.grounding_notes, self.evidence_keys
        return Brief(self.slug, self.title, self.word_target, *details)


class SectionVersion(Row):
    """One version of a section. Its text never changes. citations/markup.py describes the Markdown."""

    class Writer(models.TextChoices):
        MODEL = "model"
        CODE = "code"
        PERSON = "person"

    class Action(models.TextChoices):
        WRITTEN = "written", _("First draft")
        REPAIRED = "repaired", _("Repaired by the Revision Agent")
        REVISED = "revised", _("Suggestion accepted")
        REWRITTEN = "rewritten", _("Rewritten from an instruction")
        EDITED = "edited", _("Edited")
        FILLED = "filled", _("Blanks filled")
        LINKED = "linked", _("Source linked")
        CONFIRMED = "confirmed", _("Found to fit the new design")
        RESTORED = "restored", _("Earlier version restored")
        SET_ASIDE = "set_aside", _("Edit that met a newer version")

    section = models.ForeignKey(Section, models.CASCADE, related_name="versions")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    markdown = models.TextField()
    written_by = models.CharField(max_length=10, choices=Writer)
    action = models.CharField(max_length=10, choices=Action, default=Action.WRITTEN)
    instruction = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)  # Who typed or asked for it.
    own_sentences = models.JSONField(default=list)  # Those that a person typed in this version.
    design: StudyDesign | None = typed_json(null=True, blank=True)  # The one it fits. See `written_for`.
    reviewed = models.BooleanField(default=False)  # Whether a first draft has had its check and its one repair.
    repair_failure = models.TextField(blank=True, default="")  # Why the repair failed: a ModelError as text.
    statements: list[Check] = typed_json(default=list)  # On its sentences that have no citation.
    warnings: list[Notice] = typed_json(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def written_for(self) -> StudyDesign | None:
        """The design that this text was written for, or None for the present one. Old versions have to look it up."""
        if self.design is not None or self.pk == self.section.current_id:
            return self.design
        later = self.section.project.design_changes.filter(last_version__gte=self.pk, fills_blanks=False)
        return later.values_list("before", flat=True).first()


class Citation(Row):
    version = models.ForeignKey(SectionVersion, models.CASCADE, related_name="citations")
    evidence = models.ForeignKey(Evidence, models.CASCADE)
    offset = models.PositiveIntegerField()  # Of its marker in the version's Markdown.
    claim = models.TextField()
    passage = models.TextField(blank=True)
    further_passages = models.JSONField(default=list)
    verdict = models.CharField(max_length=20)
    reason = models.CharField(max_length=30, default="not_judged")
    detail = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)  # The model that was asked to judge it.
    failure = models.TextField(blank=True, default="")  # Why that model did not judge it.
    # The user who checked the claim in the paper itself. The verdict does not change.
    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)

    def set_check(self, check: Check) -> "Citation":
        self.claim, self.verdict, self.reason, self.detail = check.claim, check.verdict, check.reason, check.detail
        self.passage, self.further_passages, self.model = "".join(check.passages[:1]), check.passages[1:], check.model
        self.offset, self.failure = check.offset, check.failure
        return self

    @property
    def passages(self) -> list[str]:
        return [self.passage, *self.further_passages] if self.passage else []

    @property
    def finding(self) -> Check:
        found = self.verdict, self.reason, self.passages, self.detail, self.model, self.failure
        return Check(self.offset, self.evidence.key, self.claim, *found)

    @property
    def is_doubtful(self) -> bool:
        disputed = self.finding.is_faulty or self.reason == "unconfirmed"
        return (disputed and not self.confirmed_by_id) or self.evidence.is_in_doubt
