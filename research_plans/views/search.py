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
    """Of an older plan's search, or of one that its user has deleted, only the queries are known."""
    project = access.plan_for(user_of(request), id)
    if found := project.own_search:
        return redirect(found)
    return render(request, "research_plans/search.html", {"project": project, "searches": by_source(project)})
