"""A plan while it is worked on and afterwards."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from research_plans import access
from research_plans.collaboration import news, threads
from research_plans.models import Project, roles
from research_plans.views import page_cache, plan_state
from shamra.access import user_of


@login_required
def plan(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id, roles.VIEWER)
    if project.awaits_user:
        return redirect(project.goal, project.pk)
    drawn = page_cache.shared(project) if project.is_busy else page_cache.draw(project)
    fresh = news.of(user_of(request), project)
    margins = threads.margins(project)
    if fresh.since:
        news.look(user_of(request), project)
    parts = [(part, margins.get(part.slug)) for part in drawn.parts]
    context = {"project": project, "drawn": drawn, "position": drawn.position, "parts": parts, "news": fresh}
    page = "plan" if project.goal == Project.Goal.PLAN else "working"
    return page_cache.addressed(request, render(request, f"research_plans/{page}.html", context))


@login_required
def live(request: HttpRequest, id: int) -> HttpResponse:
    """What changed after `since`, as out-of-band swaps: 204 for nothing, 286 to end the polling."""
    project, since = access.glance_at(user_of(request), id), request.GET.get("since", "")
    revision, _, stage = since.partition(":")
    if since == plan_state.position(project) and plan_state.is_moving(project):
        return HttpResponse(status=204)
    if project.awaits_user or (stage and not stage.startswith(plan_state.layout(project))):
        return HttpResponseClientRefresh()
    drawn = page_cache.shared(project)
    # The end redraws every section, since the last citation can turn an earlier 2020 into 2020a.
    seen = int(revision) if drawn.project.is_busy and revision.isdecimal() and len(revision) < 12 else -1
    if drawn.is_moving and (since == drawn.position or seen > drawn.project.revision):
        return HttpResponse(status=204)
    changes = HttpResponse(drawn.changes(seen), status=200 if drawn.is_moving else HTMX_STOP_POLLING)
    return page_cache.addressed(request, changes)


def after_a_change(request: HttpRequest, project: Project, anchor: str = "") -> HttpResponse:
    """Redraws the plan in place. The element that asked is emptied, and any other editor stays open."""
    if not request.headers.get("HX-Request"):
        return redirect(f"{project.get_absolute_url()}{anchor and '#'}{anchor}")
    drawn = page_cache.draw(access.plan_for(user_of(request), project.pk, roles.VIEWER), restart=True)
    return page_cache.addressed(request, HttpResponse(drawn.changes()))
