"""Describes the shapes of exports/published.py for the OpenAPI schema. A test holds the two together."""

from rest_framework import serializers as s

from discovery.services import PaperSerializer
from research_plans.models import Project
from research_plans.values import METHODS, UNDECIDED


def _strings(**options: bool) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)  # type: ignore[arg-type]


class WarningSerializer(s.Serializer):
    code = s.CharField()
    message = s.CharField()
    section = s.CharField(allow_null=True)


class ClarificationSerializer(s.Serializer):
    id = s.CharField()
    question = s.CharField()
    type = s.ChoiceField(["text", "select"])
    options = _strings(allow_null=True)


class ClarificationsSerializer(s.Serializer):
    success = s.BooleanField()
    project_id = s.IntegerField()
    clarifications = ClarificationSerializer(many=True)
    researcher_question = ClarificationSerializer(
        allow_null=True, help_text="For an Arabic plan. Answer it as the others."
    )
    context_summary = s.CharField()
    warnings = WarningSerializer(many=True)


class UnlinkedSerializer(s.Serializer):
    offset = s.IntegerField(help_text="In the section's `markdown`, in Unicode characters.")
    text = s.CharField()


class MarkSerializer(s.Serializer):
    code = s.CharField(help_text="needs_source, possible_source, invented_fact or not_read")
    offset = s.IntegerField(help_text="Where a citation would go, in the section's `markdown`.")
    text = s.CharField()


class UncheckedSerializer(s.Serializer):
    claims = s.IntegerField()
    sentences = s.IntegerField(help_text="That cite nothing.")
    unrepaired_sections = s.IntegerField()
    analysis = s.BooleanField(help_text="Whether the analysis of the papers is missing.")
    error_code = s.CharField(allow_null=True)
    message = s.CharField()


class SectionSerializer(s.Serializer):
    id = s.CharField()
    title = s.CharField()
    content = s.CharField(help_text="Markdown, with citations rendered.")
    words = s.IntegerField()
    word_target = s.IntegerField()
    status = s.CharField(help_text="pending, writing or done")
    description = s.CharField()
    key_points = _strings()
    grounding_notes = s.CharField()
    markdown = s.CharField(help_text="As stored, with [@key] markers and [[blanks]].")
    version = s.IntegerField(allow_null=True)
    stale = s.ListField(child=s.CharField(), help_text="The parts of the design that have changed under it.")
    unlinked = UnlinkedSerializer(many=True, help_text="Citations that a person typed.")
    marks = MarkSerializer(many=True, help_text="Sentences that need a source or the author's word.")


class ReferenceSerializer(PaperSerializer):
    key = s.CharField()
    formatted = s.CharField(help_text="Markdown, as in the reference list.")
    formatted_plain = s.CharField()
    doi_check = s.CharField(help_text="confirmed, registered, retracted, mismatch, not_found, unchecked or no_doi")


class CitationSerializer(s.Serializer):
    section = s.CharField()
    claim = s.CharField()
    key = s.CharField()
    passage = s.CharField(allow_null=True)
    verdict = s.ChoiceField(["supported", "contradicted", "unsupported", "quoted", "unchecked"])
    id = s.IntegerField(allow_null=True)
    passages = _strings()
    reason = s.CharField()
    explanation = s.CharField()
    checked_against = s.CharField(allow_null=True, help_text="`abstract`, or null when the record has none.")
    doubtful = s.BooleanField()
    confirmed = s.BooleanField(help_text="By someone who read the paper itself.")


class FindingSerializer(s.Serializer):
    category = s.CharField()
    text = s.CharField()
    keys = _strings()


class ProjectSerializer(s.Serializer):
    id = s.IntegerField()
    title = s.CharField()
    keywords = _strings()
    content = s.CharField()


class MetadataSerializer(s.Serializer):
    total_words = s.IntegerField(help_text="Without the references.")
    section_count = s.IntegerField()
    methodology_type = s.ChoiceField([*METHODS, UNDECIDED])
    papers_referenced = s.IntegerField()
    keywords_used = _strings()


class PlanSummarySerializer(s.Serializer):
    id = s.IntegerField()
    title = s.CharField()
    final_title = s.CharField()
    status = s.ChoiceField(["waiting", "running", "done", "failed", "cancelled"])
    mode = s.ChoiceField(Project.Mode.values)
    language = s.CharField()
    owner = s.CharField()
    role = s.CharField(help_text="The caller's: owner, editor, commenter or viewer.")
    template = s.CharField()
    style = s.CharField()  # type: ignore[assignment]
    created_at = s.DateTimeField()
    updated_at = s.DateTimeField()


class PlanSerializer(PlanSummarySerializer):
    success = s.BooleanField(help_text="False for a failed or cancelled plan, which then has the fields of an error.")
    error_code = s.CharField(required=False)
    message = s.CharField(required=False)
    remediation = s.CharField(required=False)
    project = ProjectSerializer()
    research_plan = s.CharField(help_text="The whole plan, in Markdown.")
    sources_used = s.IntegerField()
    agent_used = s.BooleanField()
    metadata = MetadataSerializer()
    researcher = s.CharField(allow_null=True)
    cover = s.DictField(child=s.CharField(allow_null=True))
    sections = SectionSerializer(many=True)
    references = ReferenceSerializer(many=True)
    citations = CitationSerializer(many=True)
    analysis = FindingSerializer(many=True)
    unchecked = UncheckedSerializer(allow_null=True, help_text="What the checks left undone. A retry does it.")
    warnings = WarningSerializer(many=True)


def _wording() -> s.DictField:
    return s.DictField(child=s.CharField(), help_text="By language.")


class TemplateSectionSerializer(s.Serializer):
    id = s.CharField()
    heading = _wording()
    words = s.IntegerField(help_text="Its share.")
    include = s.CharField(help_text="always, optional or with_hypotheses")


class CoverFieldSerializer(s.Serializer):
    id = s.CharField()
    label = _wording()  # type: ignore[assignment]
    required = s.BooleanField()  # type: ignore[assignment]


class TemplateSerializer(s.Serializer):
    id = s.CharField()
    name, about = _wording(), _wording()
    words = s.IntegerField()
    style = s.CharField()  # type: ignore[assignment]
    sections = TemplateSectionSerializer(many=True)
    cover = CoverFieldSerializer(many=True)


class EstimateSerializer(s.Serializer):
    tokens_input = s.IntegerField()
    tokens_output = s.IntegerField()
    cost = s.FloatField(allow_null=True, help_text="Null while the model's price is unknown.")
    currency = s.CharField()
    within_budget = s.BooleanField()
