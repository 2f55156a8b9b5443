"""A plan while it is worked on and afterwards."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from research_plans import access, roles
from research_plans.collaboration import news, threads
from research_plans.models import Project
from research_plans.views import drawing, showing
from shamra.accounts.access import user_of


@login_required
def plan(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id, roles.VIEWER)
    if project.awaits_user:
        return redirect(project.goal, project.pk)
    drawn = drawing.shared(project) if project.is_busy else drawing.draw(project)
    fresh = news.of(user_of(request), project)
    margins = threads.margins(project)
    if fresh.since:
        news.look(user_of(request), project)
    parts = [(part, margins.get(part.slug)) for part in drawn.parts]
    context = {"project": project, "drawn": drawn, "position": drawn.position, "parts": parts, "news": fresh}
    page = "plan" if project.goal == Project.Goal.PLAN else "working"
    return drawing.addressed(request, render(request, f"research_plans/{page}.html", context))


@login_required
def live(request: HttpRequest, id: int) -> HttpResponse:
    """What changed after `since`, as out-of-band swaps: 204 for nothing, 286 to end the polling."""
    project, since = access.glance_at(user_of(request), id), request.GET.get("since", "")
    revision, _, stage = since.partition(":")
    if since == showing.position(project) and showing.is_moving(project):
        return HttpResponse(status=204)
    if project.awaits_user or (stage and not stage.startswith(showing.layout(project))):
        return HttpResponseClientRefresh()
    drawn = drawing.shared(project)
    # The end redraws every section, since the last citation can turn an earlier 2020 into 2020a.
    seen = int(revision) if drawn.project.is_busy and revision.isdecimal() and len(revision) < 12 else -1
    if drawn.is_moving and (since == drawn.position or seen > drawn.project.revision):
        return HttpResponse(status=204)
    changes = HttpResponse(drawn.changes(seen), status=200 if drawn.is_moving else HTMX_STOP_POLLING)
    return drawing.addressed(request, changes)


def after_a_change(request: HttpRequest, project: Project, anchor: str = "") -> HttpResponse:
    """Redraws the plan in place. The element that asked is emptied, and any other editor stays open."""
    if not request.headers.get("HX-Request"):
        return redirect(f"{project.get_absolute_url()}{anchor and '#'}{anchor}")
    drawn = drawing.draw(access.plan_for(user_of(request), project.pk, roles.VIEWER), restart=True)
    return drawing.addressed(request, HttpResponse(drawn.changes()))
