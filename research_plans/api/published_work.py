"""The JSON shapes of the work on a written plan. As in published.py, fields are only ever added."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from research_plans.api import published
from research_plans.document import history, markdown, notices, readiness
from research_plans.document.plan import Document
from research_plans.document.suggestions import Suggestion
from research_plans.editing.blanks import Blank
from research_plans.models import Evidence, Job
from shamra.runs.failures import problem_of

Json = dict[str, Any]


def section(document: Document, slug: str) -> Json:
    part = document.part(slug)
    return published.section(document, part) | {
        "citations": [published.citation(slug, found) for found in part.citations],
        "warnings": [asdict(caution) for caution in part.cautions],
    }


def version_summary(entry: history.Entry) -> Json:
    version = entry.version
    return {
        "id": version.pk,
        "section": version.section.slug,
        "number": entry.number,
        "current": entry.is_current,
        "parent": version.parent_id,
        "action": version.action,
        "written_by": version.written_by,
        "model": version.model or None,
        "user": version.user.get_username() if version.user else None,
        "instruction": version.instruction or None,
        "created_at": version.created_at.isoformat(),
    }


def version(document: Document, entry: history.Entry, against: str) -> Json:
    stored, slug = entry.version, entry.version.section.slug
    with document.in_own_language():
        content = markdown.spelled_out(stored.markdown, document.every_paper)
    return version_summary(entry) | {
        "markdown": stored.markdown,
        "content": content,
        "diff": [asdict(piece) for piece in history.compare(document, against, stored.markdown)],
        "citations": [published.citation(slug, found) for found in stored.citations.select_related("evidence")],
        "warnings": [asdict(notices.caution(notice, slug)) for notice in stored.warnings],
    }


def evidence(paper: Evidence) -> Json:
    own = {"key": paper.key, "included": paper.included, "doi_check": paper.doi_status}
    return paper.study.record.as_json(paper.relevance) | own


def blank(found: Blank) -> Json:
    places = [
        {"id": p.id, "section": p.section.slug, "offset": p.span[0], "sentence": p.sentence} for p in found.places
    ]
    return {"id": found.id, "description": found.description, "wants_a_source": found.wants_a_source, "places": places}


def design(document: Document) -> Json:
    stale = [{"section": part.section.slug, "parts": part.stale} for part in document.parts if part.stale]
    return asdict(document.project.study_design) | {"stale": stale}


def job(found: Job, reader: User) -> Json:
    problem = problem_of(found.run, is_own=found.run.user_id == reader.pk)
    return (problem.as_json() if problem else {"success": True}) | {
        "id": found.pk,
        "kind": found.kind,
        "status": found.status,
        "section": found.section.slug if found.section else None,
        "instruction": found.instruction or None,
        "comment": found.comment_id,
        "version": found.version_id,
        "proposals": list(found.proposals.values_list("pk", flat=True)),
    }


def proposal(suggestion: Suggestion) -> Json:
    found = suggestion.proposal
    return {
        "id": found.pk,
        "section": found.section.slug,
        "status": suggestion.status,
        "code": found.code,
        "reason": suggestion.reason,
        "job": found.job_id,
        "comment": found.job.comment_id,
        "whole_section": found.offset is None,
        "conflicts": suggestion.conflicts,
        "version": found.version_id,
        "before": found.before,
        "after": found.after,
        "diff": [asdict(piece) for piece in suggestion.diff],
    }


def report(found: readiness.Report) -> Json:
    return {
        "status": found.status,
        "summary": found.summary,
        "disclaimer": found.disclaimer,
        "points": [asdict(point) | {"status": point.status} for point in found.points],
        "blanks": list(map(asdict, found.blanks)),
        "doubtful_citations": list(map(asdict, found.doubtful)),
    }
