"""How a plan's papers were found."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from discovery.services import registry
from research_plans import access
from research_plans.models import Project
from shamra.access import user_of


def by_source(project: Project) -> list[dict[str, Any]]:
    sources: dict[str, dict[str, Any]] = {}
    for row in project.source_queries:
        source = sources.setdefault(row.source, {"label": registry.label(row.source), "retrieved": 0, "queries": []})
        source["retrieved"] += row.retrieved
        source["queries"] += [row.query] if row.query and row.role != "meaning" else []
    return list(sources.values())


@login_required
def search(request: HttpRequest, id: int) -> HttpResponse:
    """Opens the plan's search, or the one that it was started from. Without either, only the queries are known."""
    project = access.plan_for(user_of(request), id)
    for found in (project.search, project.search.parent) if project.search else ():
        if found and not found.hidden:
            return redirect(found)
    return render(request, "research_plans/search.html", {"project": project, "searches": by_source(project)})
