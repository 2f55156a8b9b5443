"""Facts derived from a plan's versions, stored so that no request has to read them all."""

from django.conf import settings
from django.db import models

from research_plans.models.projects import Project
from research_plans.models.sections import Section, SectionVersion
from research_plans.values import StudyDesign
from shamra.database.fields import typed_json
from shamra.database.models import Row


class Provenance(models.Model):
    """What was new in a version. editing/provenance.py computes any row that is missing."""

    version = models.OneToOneField(SectionVersion, models.CASCADE, primary_key=True, related_name="provenance")
    section = models.ForeignKey(Section, models.CASCADE, related_name="+")
    written_by = models.CharField(max_length=10)
    typed_length = models.PositiveIntegerField()  # Of its own sentences and its instruction.
    words = models.JSONField()  # How many of its words each kind of writer is credited with.
    sentences = models.BinaryField()  # Hashes of those that are new to the section.
    runs = models.BinaryField()  # Hashes of the runs of three words that are new to the plan.

    def __str__(self) -> str:
        return f"#{self.pk}"


class KnownClaim(Row):
    """A model's verdict on a claim, or a person's confirmation of it, for every version of the section."""

    section = models.ForeignKey(Section, models.CASCADE, related_name="known_claims")
    digest = models.CharField(max_length=32)  # Of its key and its text.
    finding = models.JSONField(null=True, blank=True)  # A model's `Check`, without the claim and its place.
    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["section", "digest"], name="one_row_a_claim")]


class DesignChange(Row):
    project = models.ForeignKey(Project, models.CASCADE, related_name="design_changes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    fills_blanks = models.BooleanField(default=False)  # The sections got the same answers, so none becomes stale.
    last_version = models.PositiveBigIntegerField()  # The id of the plan's newest version at the time.
    created_at = models.DateTimeField(auto_now_add=True)
    before: StudyDesign = typed_json()
    after: StudyDesign = typed_json()
