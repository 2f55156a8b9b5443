"""The list of plans, and what can be done to a whole one."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from research_plans import access, services
from research_plans.collaboration import news
from research_plans.exports import formats
from research_plans.models import Project, roles
from research_plans.views.decorators import plan_action, plan_page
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


@plan_action(roles.OWNER)
def cancel(request: HttpRequest, project: Project) -> HttpResponse:
    services.cancel(project)
    return redirect(project)


@plan_action(roles.OWNER)
def retry(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        services.retry(project)
    except Problem as problem:
        if problem.code != "nothing_to_retry":  # Finished meanwhile, as the page will show.
            messages.error(request, str(problem))
    return redirect(project)


@plan_page(roles.OWNER)
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        return render(request, "research_plans/delete.html", {"project": project})
    services.delete(project)
    messages.success(request, _("The plan was deleted."))
    return redirect("plans")


export = plan_page(roles.VIEWER)(formats.response)
