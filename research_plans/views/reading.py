"""A plan while it is worked on and afterwards, and the source behind each citation."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from research_plans import access, progress
from research_plans.citations import markup
from research_plans.citations.apa import Bibliography
from research_plans.document import Document
from research_plans.exports import html, markdown
from research_plans.models import Citation, Project
from shamra.accounts.access import user_of
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import problem_of


@login_required
def plan(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id)
    if project.awaits_user:
        return redirect(project.goal, project.pk)
    page = "plan" if project.goal == Project.Goal.PLAN else "working"
    return render(request, f"research_plans/{page}.html", _context(project, since=-1))


@login_required
def live(request: HttpRequest, id: int) -> HttpResponse:
    """What changed after `since`, as out-of-band swaps: 204 for nothing, 286 to end the polling."""
    project = access.plan_for(user_of(request), id)
    revision, _, stage = request.GET.get("since", "").partition(":")
    if project.is_busy and request.GET.get("since") == _position(project):
        return HttpResponse(status=204)
    if project.awaits_user or (stage and not stage.startswith(_layout(project))):
        return HttpResponseClientRefresh()
    # The end redraws every section, since the last citation can turn an earlier 2020 into 2020a.
    since = int(revision) if project.is_busy and revision.isdecimal() and len(revision) < 12 else -1
    status = 200 if project.is_busy else HTMX_STOP_POLLING
    return render(request, "research_plans/partials/changes.html", _context(project, since), status=status)


def _layout(project: Project) -> str:
    """A page whose layout is not the project's has nowhere to swap into."""
    return f"{project.goal}-{'outlined' if project.design else 'bare'}"


def _position(project: Project) -> str:
    return f"{project.revision}:{_layout(project)}:{project.status}:{_stranded(project):d}"


def _stranded(project: Project) -> bool:
    return project.is_busy and project.status == "waiting" and not workers_are_alive()


def _context(project: Project, since: int) -> dict[str, Any]:
    document = Document(project)
    changed = [part for part in document.parts if part.section.revision > since or part.section.form == "references"]
    return {
        "project": project,
        "document": document,
        "position": _position(project),
        "stranded": _stranded(project),
        "problem": problem_of(project.run) if project.run else None,
        "steps": progress.steps_of(project, [part.section for part in document.parts]),
        "parts": [{"part": part, "html": html.content(document, part)} for part in changed],
        "references": [(entry, html.reference(entry)) for entry in document.bibliography.references],
        "cautions": [c for c in document.cautions if not c.section and c.code != "fictional_records"],
        "unwritten": [p.section.title for p in document.parts if p.state != "done" and p.section.word_target],
        "words": markdown.total_words(document),
        "blanks": sum(len(markup.BLANK.findall(part.markdown)) for part in document.parts),
    }


@login_required
def source(request: HttpRequest, id: int, key: str) -> HttpResponse:
    project = access.plan_for(user_of(request), id)
    evidence = get_object_or_404(project.evidence, key=key)
    number = request.GET.get("citation", "")
    citation = Citation.objects.filter(evidence=evidence, pk=int(number[:18]) if number.isdecimal() else 0).first()
    record = evidence.study.record
    reference = Bibliography([evidence.study], project.language).references[0]
    passage = citation.passage if citation else ""
    context = {
        "project": project,
        "record": record,
        "reference": reference,
        "entry": html.reference(reference),
        "citation": citation,
        "abstract": record.abstract.partition(passage) if passage else (record.abstract, "", ""),
    }
    page = "partials/source" if request.headers.get("HX-Request") else "source"
    return render(request, f"research_plans/{page}.html", context)
