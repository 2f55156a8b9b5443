"""How a plan's papers were found, and searching again for a written plan."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from discovery.services import registry
from research_plans.document import notices
from research_plans.document.plan import Document
from research_plans.editing import jobs
from research_plans.models import Job, Project, roles
from research_plans.views.decorators import plan_page
from research_plans.views.layouts import tab_page
from shamra.access import user_of
from shamra.errors import Problem


def by_source(project: Project) -> list[dict[str, Any]]:
    sources: dict[str, dict[str, Any]] = {}
    for row in project.source_queries:
        source = sources.setdefault(row.source, {"label": registry.label(row.source), "retrieved": 0, "queries": []})
        source["retrieved"] += row.retrieved
        source["queries"] += [row.asked or row.query] if row.query and row.role != "meaning" else []
    return list(sources.values())


@plan_page(roles.OWNER)
def search(request: HttpRequest, project: Project) -> HttpResponse:
    """Opens the search. If the plan is older than stored searches, or its source was deleted, shows the queries."""
    if found := project.own_search:
        return redirect(found)
    return render(request, "research_plans/search.html", {"project": project, "searches": by_source(project)})


@plan_page(roles.OWNER)
def again(request: HttpRequest, project: Project) -> HttpResponse:
    if not project.has_sections:
        return redirect(project)
    refusal = None
    if request.method == "POST":
        try:
            jobs.search(user_of(request), project, request.POST.get("words", ""))
            return redirect("search-again", project.pk)
        except Problem as problem:
            refusal = problem
    searches = project.jobs.filter(kind=Job.Kind.SEARCH)
    last = searches.filter(run__status="done").last()
    context = {
        "problem": refusal,
        "is_searching": jobs.active(project).filter(kind=Job.Kind.SEARCH).exists(),
        "last": last,
        "found": project.evidence.filter(key__in=last.found if last else []),
        "cautions": notices.about_research(project, project.studies()),
    }
    return tab_page(request, Document(project), "search-again", refusal.status if refusal else 200, **context)
