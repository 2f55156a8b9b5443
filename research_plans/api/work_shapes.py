"""What the routes for a written plan take, and for the OpenAPI schema, what exports/published_work.py returns."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers as s

from discovery.services import PaperSerializer
from research_plans import limits
from research_plans.api.replies import CitationSerializer, SectionSerializer, WarningSerializer
from research_plans.api.requests import OPTIONAL, Choice, Text
from research_plans.values import METHODS, UNDECIDED
from shamra.api.errors import ErrorSerializer

ID: dict[str, Any] = {"min_value": 1, "max_value": 2**63 - 1}
MOST_AIMS = 10


def _wording() -> Text:
    return Text(max_length=limits.LONGEST_ANSWER, allow_blank=True, required=False)


class PreviewSerializer(s.Serializer):
    markdown = Text(help_text="With [@key] markers and [[blanks]].", allow_blank=True)


class EditSerializer(PreviewSerializer):
    version = s.IntegerField(allow_null=True, help_text="The one that was edited; null for an unwritten section.", **ID)
    fits_design = s.BooleanField(default=False, help_text="Says that a stale section now suits the design.")


class RewriteSerializer(s.Serializer):
    instruction = Text(allow_blank=True, default="", help_text="May be empty for a stale or unwritten section.")
    proposal = s.IntegerField(help_text="To redo on the present text, in place of an instruction.", **ID, **OPTIONAL)


class LinkSerializer(s.Serializer):
    version = s.IntegerField(**ID)
    offset = s.IntegerField(min_value=0, help_text="Of a typed citation or a blank.")
    key = Text(allow_null=True, help_text="Of the evidence. Null says that the text is no citation.")


class AddEvidenceSerializer(s.Serializer):
    paper_id = s.IntegerField(required=False, help_text="From the library.", **ID)
    hit_id = s.IntegerField(required=False, help_text="From a search.", **ID)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise s.ValidationError(_("Send either paper_id or hit_id."))
        return attrs


class CorrectionSerializer(s.Serializer):
    authors = s.ListField(child=Text(max_length=1000), max_length=5000, required=False)
    year = s.CharField(allow_blank=True, help_text="Gregorian or Hijri.", **OPTIONAL)
    type, degree, venue, publisher = _wording(), _wording(), _wording(), _wording()
    volume, issue, pages = _wording(), _wording(), _wording()


class ConfirmSerializer(s.Serializer):
    confirmed = s.BooleanField()


class FillSerializer(s.Serializer):
    values = s.DictField(child=Text(allow_blank=True), help_text="By the id of a blank, or of one of its places.")


class AcceptSerializer(s.Serializer):
    version = s.IntegerField(help_text="The section's, to overrule changes that conflict.", **ID, **OPTIONAL)


class LanguageSerializer(s.Serializer):
    language = Choice(["ar", "en"], required=False, help_text="The plan's, unless chosen.")


class AimSerializer(s.Serializer):
    question = Text(max_length=limits.LONGEST_ANSWER)
    objective, instrument, analysis = _wording(), _wording(), _wording()


class StaleSerializer(s.Serializer):
    section = s.CharField()
    parts = s.ListField(child=s.CharField())


class DesignSerializer(s.Serializer):
    title = Text(max_length=limits.LONGEST_TITLE, required=False)
    methodology_type = Choice([*METHODS, UNDECIDED], required=False)
    duration_months = s.IntegerField(min_value=1, max_value=96, required=False)
    aims = s.ListField(child=AimSerializer(), max_length=MOST_AIMS, required=False)
    problem, variables, hypotheses, approach = _wording(), _wording(), _wording(), _wording()
    population, sample, setting = _wording(), _wording(), _wording()
    data = _wording()  # type: ignore[assignment]
    framework, procedure, risks = _wording(), _wording(), _wording()
    duration_stated = s.BooleanField(read_only=True)
    stale = StaleSerializer(many=True, read_only=True)

    def validate_title(self, title: str) -> str:
        return limits.valid_title(title)


class SectionDetailSerializer(SectionSerializer):
    citations = CitationSerializer(many=True)
    warnings = WarningSerializer(many=True)


class PieceSerializer(s.Serializer):
    kind = s.CharField(help_text="same, removed or added")
    text = s.CharField()


class ConflictSerializer(ErrorSerializer):
    current = SectionDetailSerializer(required=False)
    kept_version = s.IntegerField(required=False, help_text="Holds the text that was sent.")
    diff = PieceSerializer(many=True, required=False)


class VersionSummarySerializer(s.Serializer):
    id = s.IntegerField()
    section = s.CharField()
    number = s.IntegerField()
    current = s.BooleanField()
    parent = s.IntegerField(allow_null=True)  # type: ignore[assignment]
    action = s.CharField()
    written_by = s.CharField(help_text="model, code or person")
    model = s.CharField(allow_null=True)
    user = s.CharField(allow_null=True)
    instruction = s.CharField(allow_null=True)
    created_at = s.DateTimeField()


class VersionSerializer(VersionSummarySerializer):
    markdown = s.CharField()
    content = s.CharField()
    diff = PieceSerializer(many=True)
    citations = CitationSerializer(many=True)
    warnings = WarningSerializer(many=True)


class EvidenceSerializer(PaperSerializer):
    key = s.CharField()
    included = s.BooleanField()
    doi_check = s.CharField()


class PlaceSerializer(s.Serializer):
    id = s.CharField(help_text="To give this place an answer of its own.")
    section = s.CharField()
    offset = s.IntegerField()
    sentence = s.CharField()


class BlankSerializer(s.Serializer):
    id = s.CharField()
    description = s.CharField()
    wants_a_source = s.BooleanField()
    places = PlaceSerializer(many=True)


class FilledSerializer(s.Serializer):
    filled = s.IntegerField()


class JobSerializer(s.Serializer):
    success = s.BooleanField(help_text="False for a failed or cancelled job, which then has the fields of an error.")
    error_code = s.CharField(required=False)
    message = s.CharField(required=False)
    remediation = s.CharField(required=False)
    id = s.IntegerField()
    kind = s.CharField(help_text="check, review or rewrite")
    status = s.CharField(help_text="waiting, running, done, failed or cancelled")
    section = s.CharField(allow_null=True)
    instruction = s.CharField(allow_null=True)
    comment = s.IntegerField(allow_null=True, help_text="That a rewrite answers.")
    version = s.IntegerField(allow_null=True, help_text="That a rewrite made.")
    proposals = s.ListField(child=s.IntegerField())


class ProposalSerializer(s.Serializer):
    id = s.IntegerField()
    section = s.CharField()
    status = s.CharField(help_text="open, accepted, rejected, redone or outdated")
    code = s.CharField()
    reason = s.CharField()
    job = s.IntegerField()
    comment = s.IntegerField(allow_null=True, help_text="That it answers.")
    whole_section = s.BooleanField()
    conflicts = s.BooleanField(help_text="Whether it changes sentences that have been changed since.")
    version = s.IntegerField(allow_null=True, help_text="That accepting it made.")
    before = s.CharField()
    after = s.CharField()
    diff = PieceSerializer(many=True)


class ReadinessItemSerializer(s.Serializer):
    code = s.CharField()
    message = s.CharField()
    url = s.CharField()
    section = s.CharField(allow_null=True)
    section_title = s.CharField()
    excerpt = s.CharField()


class PointSerializer(s.Serializer):
    number = s.IntegerField()
    name = s.CharField()
    status = s.CharField(help_text="clear, attention or blocking")
    checked = s.CharField(help_text="What code looked at.")
    yours = s.CharField(help_text="What only a person can judge.")
    findings = ReadinessItemSerializer(many=True)


class ReadinessSerializer(s.Serializer):
    status = s.CharField(help_text="not_ready, needs_work or checks_passed")
    summary = s.CharField()
    disclaimer = s.CharField()
    points = PointSerializer(many=True)
    blanks = ReadinessItemSerializer(many=True)
    doubtful_citations = ReadinessItemSerializer(many=True)


class StatementSerializer(s.Serializer):
    language = s.CharField()
    statement = s.CharField()


def given(serializer: type[s.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
