"""A plan and its papers, and what comes before it: questions, templates and the estimate."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework import serializers as s

from discovery.services import PaperSerializer
from research_plans.api.replies import sections
from research_plans.api.replies.sections import CitationSerializer, SectionSerializer, WarningSerializer
from research_plans.document import markdown, notices
from research_plans.document.plan import Document
from research_plans.editing import cover
from research_plans.exports.markdown import render
from research_plans.models import Project
from research_plans.values import METHODS, RESEARCHERS, UNDECIDED, Question
from shamra.api.shapes import Fallible, Json, Shape, field


class ClarificationSerializer(Shape):
    id = field(str)
    question = field(str)
    type = s.ChoiceField(["text", "select"])
    options = field(list[str] | None)


def _researcher_question(project: Project) -> Question | None:
    with translation.override(project.language):
        question = Question("researcher", _("How should the plan refer to you?"), "select", [*RESEARCHERS.values()])
    return question if project.language == "ar" else None


def _context_summary(project: Project) -> str:
    with translation.override(project.language):  # As the questions are.
        return f"{notices.search_summary(project)} {project.summary}".strip()


class ClarificationsSerializer(Shape):
    success = field(bool, lambda project: True)
    project_id = field(int, "pk")
    clarifications = field(list[ClarificationSerializer], "asked")
    researcher_question = field(
        ClarificationSerializer | None, _researcher_question, "For an Arabic plan. Answer it as the others."
    )
    context_summary = field(str, _context_summary)
    warnings = field(list[WarningSerializer], lambda it: notices.about_research(it, it.studies()))


class ReferenceSerializer(PaperSerializer):
    key = field(str, "evidence.key")
    formatted = field(str, lambda it: markdown.reference(it.reference), "Markdown, as in the reference list.")
    formatted_plain = field(str, "reference.plain")
    doi_check = field(
        str, "evidence.doi_status", "confirmed, registered, retracted, mismatch, not_found, unchecked or no_doi"
    )

    @staticmethod
    def first_fields(it: Any, /) -> Json:
        on_top = dict.fromkeys(("key", "formatted", "formatted_plain"))  # Holds their places above the paper's fields.
        return on_top | it.reference.study.record.as_json(it.evidence.relevance)


class FindingSerializer(Shape):
    category = field(str)
    text = field(str)
    keys = field(list[str])


class UncheckedSerializer(Shape):
    claims = field(int)
    sentences = field(int, about="That cite nothing.")
    unrepaired_sections = field(int, "unrepaired")
    analysis = field(bool, about="Whether the analysis of the papers is missing.")
    error_code = field(str | None, lambda left: left.problem and left.problem.code)
    message = field(str)


class ProjectSerializer(Shape):
    id = field(int, "project.pk")
    title = field(str, "project.title")
    keywords = field(list[str])
    content = field(str)


class MetadataSerializer(Shape):
    total_words = field(int, lambda it: markdown.total_words(it.document), "Without the references.")
    section_count = field(int, lambda it: len(it.document.parts))
    methodology_type = field(s.ChoiceField([*METHODS, UNDECIDED]), "project.study_design.methodology_type")
    papers_referenced = field(int, lambda it: len(it.document.bibliography.records))
    keywords_used = field(list[str], "keywords")


class PlanSummarySerializer(Shape):
    id = field(int, "project.pk")
    title = field(str, "project.title")
    final_title = field(str, "project.final_title")
    status = field(s.ChoiceField(["waiting", "running", "done", "failed", "cancelled"]), "project.status")
    mode = field(s.ChoiceField(Project.Mode.values), "project.mode")
    language = field(str, "project.language")
    owner = field(str, lambda it: it.project.owner.get_username())
    role = field(str, "project.role", "The caller's: owner, editor, commenter or viewer.")
    template = field(str, "project.template")
    style = field(str, "project.style")
    created_at = field(datetime, lambda it: it.project.created_at.isoformat())
    updated_at = field(datetime, lambda it: it.project.updated_at.isoformat())


def _cover(project: Project) -> Json:
    return {one.id: cover.value(project, one) or None for one in project.plan_template.cover}


def _sections(document: Document) -> list[Json]:
    return [sections.placed(document, part) for part in document.parts]


def _references(document: Document) -> list[Json]:
    return [{"reference": one, "evidence": document.by_key[one.study.key]} for one in document.bibliography.references]


def _citations(document: Document) -> list[Json]:
    return [cited for part in document.parts for cited in sections.cited_in(part.section.slug, part.citations)]


class PlanOpening(Fallible):
    # A base class of its own only so that these fields come before the summary's.
    success = field(
        bool, lambda it: not it.problem, "False for a failed or cancelled plan, which then has the fields of an error."
    )
    project = field(ProjectSerializer, lambda it: it)
    research_plan = field(str, "content", "The whole plan, in Markdown.")
    sources_used = field(int, lambda it: len(it.project.studies()))
    agent_used = field(bool, lambda it: it.project.mode == Project.Mode.AGENTS)
    metadata = field(MetadataSerializer, lambda it: it)


class PlanSerializer(PlanOpening, PlanSummarySerializer):
    researcher = field(str | None, "project.researcher")
    papers_wanted = field(int, "project.papers_wanted", "The `papers` that were asked for, or the default.")
    search_id = field(int | None, lambda it: getattr(it.project.own_search, "pk", None), "Only for the plan's owner.")
    cover = field(dict[str, str | None], lambda it: _cover(it.project))
    sections = field(list[SectionSerializer], lambda it: _sections(it.document))
    references = field(list[ReferenceSerializer], lambda it: _references(it.document))
    citations = field(list[CitationSerializer], lambda it: _citations(it.document))
    gap = field(
        str | None,
        lambda it: it.project.gap_test.verdict if it.project.gap_test and it.project.gap_test.by_model else None,
        "Whether the closest studies leave its questions open, partly_answered or answered. Null if no model judged.",
    )
    analysis = field(list[FindingSerializer], lambda it: it.project.findings())
    unchecked = field(UncheckedSerializer | None, "document.unchecked", "What the checks left undone. A retry does it.")
    warnings = field(list[WarningSerializer], "document.cautions")


def summary(project: Project) -> Json:
    return PlanSummarySerializer.of({"project": project})


def plan(project: Project) -> Json:
    document = Document(project)
    shared = {"content": render(document), "keywords": project.keywords, "problem": project.problem}
    return PlanSerializer.of({"project": project, "document": document, **shared})


class TemplateSectionSerializer(Shape):
    id = field(str)
    heading = field(dict[str, str], about="By language.")
    words = field(int, about="Its share.")
    include = field(str, about="always, optional or with_hypotheses")


class CoverFieldSerializer(Shape):
    id = field(str)
    label = field(dict[str, str], about="By language.")
    required = field(bool)


class TemplateSerializer(Shape):
    id = field(str)
    name = field(dict[str, str], about="By language.")
    about = field(dict[str, str], about="By language.")
    words = field(int)
    style = field(str)
    sections = field(list[TemplateSectionSerializer])
    cover = field(list[CoverFieldSerializer])


class StyleSerializer(Shape):
    id = field(str, about="What to send as `style`.")
    title = field(str)


class EstimateSerializer(Shape):
    tokens_input = field(int, "tokens.input")
    tokens_output = field(int, "tokens.output")
    cost = field(float | None, about="Null while the model's price is unknown.")
    currency = field(str, lambda estimate: settings.SHAMRA_CURRENCY)
    within_budget = field(bool, "fits")
