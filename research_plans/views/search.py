"""How a plan's papers were found."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from discovery.services import registry
from research_plans.models import Project, roles
from research_plans.views.decorators import plan_page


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
