"""The pages of a written plan that share its tabs."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from research_plans import access
from research_plans.document.plan import Document
from research_plans.models import roles
from research_plans.views.plan_state import frame
from shamra.access import user_of

View = Callable[..., HttpResponse]


def written_plan(to_change: str = roles.EDITOR) -> Callable[[View], View]:
    """Any member may open the page. `to_change` is the role that a submission needs."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def page(request: HttpRequest, id: int, **parts: Any) -> HttpResponse:
            project = access.plan_for(user_of(request), id, to_change if request.method == "POST" else roles.VIEWER)
            return view(request, project, **parts) if project.has_sections else redirect(project)

        return page

    return decorate


def tab_page(request: HttpRequest, document: Document, tab: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"research_plans/{tab}.html", frame(document, tab) | context, status=status)
