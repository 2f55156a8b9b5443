"""Decorators that sign the user in, check their role, and pass the view a plan in place of its id."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from research_plans import access
from research_plans.models import roles
from shamra.access import user_of

View = Callable[..., HttpResponse]


def _with_plan(view: View, to_read: str, to_change: str, *, needs_sections: bool = False) -> View:
    @wraps(view)
    def page(request: HttpRequest, id: int, **parts: Any) -> HttpResponse:
        project = access.plan_for(user_of(request), id, to_change if request.method == "POST" else to_read)
        return redirect(project) if needs_sections and not project.has_sections else view(request, project, **parts)

    return page


def plan_page(role: str) -> Callable[[View], View]:
    return lambda view: login_required(_with_plan(view, role, role))


def plan_action(role: str) -> Callable[[View], View]:
    """For a view that takes only POST."""
    return lambda view: login_required(require_POST(_with_plan(view, role, role)))


def written_plan(to_change: str = roles.EDITOR) -> Callable[[View], View]:
    """For a page that any member may open once the plan has sections. A POST needs the role `to_change`."""
    return lambda view: login_required(_with_plan(view, roles.VIEWER, to_change, needs_sections=True))
