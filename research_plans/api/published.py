"""The JSON shapes that scripts are written against. Add to them freely; never rename or remove a field."""

from dataclasses import asdict
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from research_plans.citations import statements
from research_plans.document import markdown, notices, verdicts
from research_plans.document.plan import Document, Part
from research_plans.editing import cover
from research_plans.exports.markdown import render
from research_plans.models import Citation, Project
from research_plans.outlines import Template
from research_plans.values import RESEARCHERS


def clarifications(project: Project) -> dict[str, Any]:
    with translation.override(project.language):  # As the questions are.
        context_summary = f"{notices.search_summary(project)} {project.summary}".strip()
        researcher = {"id": "researcher", "question": _("How should the plan refer to you?"), "type": "select"}
    return {
        "success": True,
        "project_id": project.pk,
        "clarifications": [
            {"id": q.id, "question": q.question, "type": q.type, "options": q.options} for q in project.asked
        ],
        "researcher_question": {**researcher, "options": [*RESEARCHERS.values()]} if project.language == "ar" else None,
        "context_summary": context_summary,
        "warnings": [asdict(caution) for caution in notices.about_research(project, project.studies())],
    }


def summary(project: Project) -> dict[str, Any]:
    return {
        "id": project.pk,
        "title": project.title,
        "final_title": project.final_title,
        "status": project.status,
        "mode": project.mode,
        "language": project.language,
        "owner": project.owner.get_username(),
        "role": project.role,
        "template": project.template,
        "style": project.style,
        "created_at": project.created_at.isoformat(),
        "updated_at": project.updated_at.isoformat(),
    }


def plan(project: Project) -> dict[str, Any]:
    document = Document(project)
    whole, keywords = render(document), project.keywords
    relevance = {evidence.key: evidence.relevance for evidence in document.evidence.values()}
    problem = project.problem
    return {
        **(problem.as_json() if problem else {"success": True}),
        "project": {"id": project.pk, "title": project.title, "keywords": keywords, "content": whole},
        "research_plan": whole,
        "sources_used": len(project.studies()),
        "agent_used": project.mode == Project.Mode.AGENTS,
        "metadata": {
            "total_words": markdown.total_words(document),
            "section_count": len(document.parts),
            "methodology_type": project.study_design.methodology_type,
            "papers_referenced": len(document.bibliography.references),
            "keywords_used": keywords,
        },
        **summary(project),
        "researcher": project.researcher or None,
        "cover": {field.id: cover.value(project, field) or None for field in project.plan_template.cover},
        "sections": [section(document, part) for part in document.parts],
        "references": [
            {
                "key": reference.study.key,
                "formatted": markdown.reference(reference),
                "formatted_plain": reference.plain,
                **reference.study.record.as_json(relevance[reference.study.key]),
                "doi_check": document.by_key[reference.study.key].doi_status,
            }
            for reference in document.bibliography.references
        ],
        "citations": [citation(part.section.slug, found) for part in document.parts for found in part.citations],
        "analysis": [asdict(finding) for finding in project.findings()],
        "unchecked": document.unchecked and document.unchecked.as_json(),
        "warnings": [asdict(caution) for caution in document.cautions],
    }


def section(document: Document, part: Part) -> dict[str, Any]:
    return {
        "id": part.section.slug,
        "title": part.section.title,
        "content": markdown.content(document, part),
        "words": markdown.words(document, part),
        "word_target": part.section.word_target,
        "status": part.state,
        "description": part.section.description,
        "key_points": part.section.key_points,
        "grounding_notes": part.section.grounding_notes,
        "markdown": part.markdown,
        "version": part.section.current_id,
        "stale": part.stale,
        "unlinked": [{"offset": span[0], "text": part.shown(span)} for span in part.unlinked],
        "marks": [
            {"code": check.reason, "offset": statements.place_for_a_citation(check), "text": part.shown(check.span)}
            for check in part.marks
        ],
    }


def citation(slug: str, found: Citation) -> dict[str, Any]:
    return {
        "id": found.pk,
        "section": slug,
        "claim": found.claim,
        "key": found.evidence.key,
        "passage": found.passage or None,
        "passages": found.passages,
        "verdict": found.verdict,
        "reason": found.reason,
        "explanation": verdicts.explanation(found),
        "checked_against": "abstract" if found.evidence.record.abstract else None,
        "doubtful": found.is_doubtful,
        "confirmed": bool(found.confirmed_by_id),
    }


def template(found: Template) -> dict[str, Any]:
    sections = [{"id": s.id, "heading": s.heading, "words": s.words, "include": s.include} for s in found.sections]
    fields = [{"id": field.id, "label": field.label, "required": field.required} for field in found.cover]
    return {name: getattr(found, name) for name in ("id", "name", "about", "words", "style")} | {
        "sections": sections,
        "cover": fields,
    }
