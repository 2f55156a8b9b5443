"""The administrators' page of the repositories that fill the shared library."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, reselect, retarget

from discovery.harvesting import failures, reports, services
from discovery.models import Harvest
from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.runs.dispatcher import workers_are_alive

PAGE_SIZE = 20


def _administrator(request: HttpRequest) -> User:
    if not (user := user_of(request)).is_superuser:
        raise Problem("forbidden", _("Only an administrator can change the shared library."), status=403)
    return user


def _shown(harvest: Harvest) -> dict[str, Any]:
    return {
        "harvest": harvest,
        "records": harvest.records.exclude(fingerprint=None).count(),
        "failure": failures.problem_of(harvest) if harvest.status == "failed" else None,
        "skipped": reports.skipped(harvest),
        "notices": list(reports.notices(harvest)),
        "no_workers": harvest.is_busy and not workers_are_alive(),
    }


@login_required
def harvests(request: HttpRequest) -> HttpResponse:
    user, refusal = _administrator(request), None
    if request.method == "POST":
        try:
            return _back_to(services.start(user, request.POST.get("url", ""), request.POST.get("set", "")))
        except BadInput as problem:
            refusal = problem
    page = Paginator(Harvest.objects.select_related("run"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "cards": list(map(_shown, page)), "refusal": refusal}
    return render(request, "discovery/harvests.html", context)


def _back_to(harvest: Harvest) -> HttpResponse:
    page = Harvest.objects.filter(pk__gt=harvest.pk).count() // PAGE_SIZE + 1
    return redirect(f"{reverse('harvests')}?page={page}#harvest-{harvest.pk}")


@login_required
def harvest(request: HttpRequest, pk: int) -> HttpResponse:
    """Acts on a harvest, or gives its card to a page that is polling."""
    user, action = _administrator(request), request.POST.get("action")
    if not (found := Harvest.objects.select_related("run").filter(pk=pk).first()):  # Removed in another tab.
        return HttpResponseClientRefresh() if request.headers.get("HX-Request") else redirect("harvests")
    if request.headers.get("HX-Request") and not action:
        response = render(request, "discovery/partials/harvest.html", {"card": _shown(found)})
        return response if found.is_busy else reselect(retarget(response, f"#card-{pk}"), f"#card-{pk}")
    if action in ("again", "full"):
        services.again(user, found, full=action == "full")
    elif action == "stop":
        services.stop(found)
    return _back_to(found)


@login_required
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    _administrator(request)
    if not (found := Harvest.objects.filter(pk=pk).first()):  # A second click.
        return redirect("harvests")
    if (papers := request.POST.get("papers")) not in ("keep", "delete"):
        return render(request, "discovery/remove_harvest.html", _shown(found))
    services.remove(found, with_papers=papers == "delete")
    messages.success(request, _("The repository was removed."))
    return redirect("harvests")
