"""A plan's main page, and the polling that keeps it up to date."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from research_plans import access
from research_plans.collaboration import news, threads
from research_plans.models import Project, roles
from research_plans.views import page_cache, plan_state
from research_plans.views.decorators import plan_page
from shamra.access import user_of


@plan_page(roles.VIEWER)
def plan(request: HttpRequest, project: Project) -> HttpResponse:
    if project.awaits_user:
        return redirect(project.goal, project.pk)
    rendering = page_cache.get_or_render(project) if project.is_busy else page_cache.render_plan(project)
    if rendering.project.awaits_user:  # The run ended after the plan was first read.
        return redirect(rendering.project.goal, project.pk)
    fresh = news.of(user_of(request), project)
    margins = threads.margins(project)
    if fresh.since:
        news.look(user_of(request), project)
    parts = [(part, margins.get(part.slug)) for part in rendering.parts]
    context = {"project": project, "rendering": rendering, "parts": parts, "news": fresh}
    page = "plan" if project.goal == Project.Goal.PLAN else "progress"
    return page_cache.personalise(request, render(request, f"research_plans/{page}.html", context))


def _needs_another_page(project: Project, stage: str) -> bool:
    return project.awaits_user or bool(stage and not stage.startswith(plan_state.layout(project)))


@login_required
def live(request: HttpRequest, id: int) -> HttpResponse:
    """What changed after `since`, as out-of-band swaps: 204 for nothing, 286 to end the polling."""
    project, since = access.plan_for_poll(user_of(request), id), request.GET.get("since", "")
    revision, _, stage = since.partition(":")
    if since == plan_state.position(project) and plan_state.is_changing(project):
        return HttpResponse(status=204)
    if _needs_another_page(project, stage):
        return HttpResponseClientRefresh()
    rendering = page_cache.get_or_render(project)
    if _needs_another_page(rendering.project, stage):  # Rendering reads the plan again, and it may have moved on.
        return HttpResponseClientRefresh()
    # The last poll sends every section, since the last citation can turn an earlier 2020 into 2020a.
    seen = int(revision) if rendering.project.is_busy and revision.isdecimal() and len(revision) < 12 else -1
    if rendering.is_changing and (since == rendering.position or seen > rendering.project.revision):
        return HttpResponse(status=204)
    changes = HttpResponse(rendering.changes(seen), status=200 if rendering.is_changing else HTMX_STOP_POLLING)
    return page_cache.personalise(request, changes)


def after_a_change(request: HttpRequest, project: Project, anchor: str = "") -> HttpResponse:
    """Renders the changed plan in place. The element that sent the request is emptied; other editors stay open."""
    if not request.headers.get("HX-Request"):
        return redirect(f"{project.get_absolute_url()}{anchor and '#'}{anchor}")
    rendering = page_cache.render_plan(access.plan_for(user_of(request), project.pk, roles.VIEWER), restart=True)
    return page_cache.personalise(request, HttpResponse(rendering.changes()))
