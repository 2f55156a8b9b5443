"""The list of plans, and what can be done to a whole one."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from research_plans import access, services
from research_plans.collaboration import news
from research_plans.exports import formats
from research_plans.models import roles
from shamra.access import user_of
from shamra.errors import Problem


@login_required
def plans(request: HttpRequest, shared: bool = False) -> HttpResponse:
    user = user_of(request)
    shared_count, has_own = access.shared_with(user).count(), access.plans_of(user).exists()
    shared = shared or bool(shared_count and not has_own)  # A supervisor comes for these.
    page = Paginator((access.shared_with if shared else access.plans_of)(user), 25).get_page(request.GET.get("page"))
    fresh = news.counts(user, list(page))
    rows = [(project, roles.GRANTABLE.get(project.role), fresh[project.pk]) for project in page]
    context = {"page": page, "rows": rows, "shared": shared, "shared_count": shared_count, "has_own": has_own}
    return render(request, "research_plans/plans.html", context)


@login_required
@require_POST
def cancel(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id)
    services.cancel(project)
    return redirect(project)


@login_required
@require_POST
def retry(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id)
    try:
        services.retry(project)
    except Problem as problem:
        if problem.code != "nothing_to_retry":  # Finished meanwhile, as the page will show.
            messages.error(request, str(problem))
    return redirect(project)


@login_required
def delete(request: HttpRequest, id: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id)
    if request.method != "POST":
        return render(request, "research_plans/delete.html", {"project": project})
    services.delete(project)
    messages.success(request, _("The plan was deleted."))
    return redirect("plans")


@login_required
def export(request: HttpRequest, id: int, extension: str) -> HttpResponse:
    return formats.response(request, access.plan_for(user_of(request), id, roles.VIEWER), extension)
