"""A plan while it is worked on and afterwards."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from research_plans import access, history, progress, roles
from research_plans.collaboration import comments, news
from research_plans.document import Document, Part
from research_plans.editing import blanks, jobs, proposals
from research_plans.exports import html, markdown
from research_plans.forms.design import PART_LABELS
from research_plans.models import Job, Project, Proposal
from shamra.accounts.access import user_of
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import problem_of
from shamra.runs.models import Run


@login_required
def plan(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id, roles.VIEWER)
    if project.awaits_user:
        return redirect(project.goal, project.pk)
    page = "plan" if project.goal == Project.Goal.PLAN else "working"
    context = plan_context(project)
    context["news"] = news.of(user_of(request), project)
    news.look(user_of(request), project)
    threads = comments.threads(context["document"], resolved_at=None)
    for item in context["parts"]:
        item["threads"] = [thread for thread in threads if thread.comment.section_id == item["part"].section.pk]
    return render(request, f"research_plans/{page}.html", context)


@login_required
def live(request: HttpRequest, id: int) -> HttpResponse:
    """What changed after `since`, as out-of-band swaps: 204 for nothing, 286 to end the polling."""
    project = access.plan_for(user_of(request), id, roles.VIEWER)
    revision, _, stage = request.GET.get("since", "").partition(":")
    position = _position(project)
    if _is_moving(project) and request.GET.get("since") == position:
        return HttpResponse(status=204)
    if project.awaits_user or (stage and not stage.startswith(_layout(project))):
        return HttpResponseClientRefresh()
    # The end redraws every section, since the last citation can turn an earlier 2020 into 2020a.
    since = int(revision) if project.is_busy and revision.isdecimal() and len(revision) < 12 else -1
    context = plan_context(project, since)
    status = 200 if context["is_moving"] else HTMX_STOP_POLLING
    return render(request, "research_plans/partials/changes.html", context, status=status)


def after_a_change(request: HttpRequest, project: Project, anchor: str = "") -> HttpResponse:
    """Redraws the plan in place. The element that asked is emptied, and any other editor stays open."""
    if not request.headers.get("HX-Request"):
        return redirect(f"{project.get_absolute_url()}{anchor and '#'}{anchor}")
    context = plan_context(access.plan_for(user_of(request), project.pk, roles.VIEWER))
    return render(request, "research_plans/partials/changes.html", {**context, "restart": True})


def frame(document: Document, tab: str) -> dict[str, Any]:
    """What every page of a written plan shows."""
    project = document.project
    shown = project.jobs.filter(dismissed=False).exclude(run__status=Run.Status.DONE).select_related("run")
    return {
        "project": project,
        "document": document,
        "tab": tab,
        "suggestions": [history.Suggestion(document, proposal) for proposal in proposals.waiting(project)],
        "blanks": len(blanks.in_sections(part.section for part in document.parts)),
        "jobs": [{"job": job, "problem": problem_of(job.run)} for job in shown],
        "open_threads": comments.of_plan(project).filter(parent=None, resolved_at=None).count(),
        "stranded": _stranded(project),
    }


def stale_labels(part: Part) -> list[str]:
    return [str(PART_LABELS[name]) for name in part.stale]


def _is_moving(project: Project) -> bool:
    return project.is_busy or jobs.active(project).exists()


def _layout(project: Project) -> str:
    """A page whose layout is not the project's has nowhere to swap into."""
    return f"{project.goal}-{'outlined' if project.design else 'bare'}"


def _position(project: Project) -> str:
    working = 0 if project.is_busy else jobs.active(project).count()
    return f"{project.revision}:{_layout(project)}:{project.status}:{_stranded(project):d}:{working}"


def _stranded(project: Project) -> bool:
    waits = project.status == "waiting" if project.is_busy else jobs.active(project).exists()
    return waits and not workers_are_alive()


def plan_context(project: Project, since: int = -1) -> dict[str, Any]:
    # Read before the text: what lands in between is then fetched by the next poll, not missed.
    position, is_moving = _position(project), _is_moving(project)
    document = Document(project)
    context = frame(document, "plan")
    changed = [part for part in document.parts if part.section.revision > since or part.section.form == "references"]

    def shown(part: Part) -> dict[str, Any]:
        def is_a_rewrite(proposal: Proposal) -> bool:
            return proposal.section_id == part.section.pk and proposal.job.kind == Job.Kind.REWRITE

        return {
            "part": part,
            "html": html.content(document, part),
            "stale": stale_labels(part),
            "jobs": [item for item in context["jobs"] if item["job"].section_id == part.section.pk],
            "rewrites": [suggestion for suggestion in context["suggestions"] if is_a_rewrite(suggestion.proposal)],
        }

    return context | {
        "position": position,
        "is_moving": is_moving,
        "problem": problem_of(project.run) if project.run else None,
        "steps": progress.steps_of(project, [part.section for part in document.parts]),
        "parts": list(map(shown, changed)),
        "references": [(entry, html.reference(entry)) for entry in document.bibliography.references],
        "cautions": [c for c in document.cautions if not c.section and c.code != "fictional_records"],
        "unwritten": [p.section.title for p in document.parts if p.state != "done" and p.section.word_target],
        "words": markdown.total_words(document),
        "doubtful": sum(citation.is_doubtful for part in document.parts for citation in part.citations),
    }
