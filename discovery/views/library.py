"""The library's list: searching, filtering, and exporting or deleting what is listed."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from discovery import access
from discovery.formats.files import LARGEST_FILE
from discovery.formats.writers import EXPORTS
from discovery.forms.filters import FilterForm
from discovery.library import downloads, services
from discovery.models import Paper
from discovery.sources import lookup
from discovery.views import imports
from shamra.access import user_of
from shamra.errors import Problem
from shamra.runs.models import Run

PAGE_SIZE = 20


@login_required
def library(request: HttpRequest) -> HttpResponse:
    user, filters = user_of(request), FilterForm(request.GET)
    context: dict[str, Any] = {}
    if request.method == "POST":
        try:
            return imports.start(request)
        except Problem as problem:
            if request.headers.get("HX-Request"):
                return render(request, "discovery/partials/refusal.html", {"refusal": problem})
            context["refusal"] = problem
    try:
        if filters.is_valid():
            listing: Any = filters.listing(user.pk, newest_first=True)
            page = Paginator(listing, PAGE_SIZE).get_page(request.GET.get("page"))
            ids = [int(record.paper_id) for record, _score in page]
            papers = Paper.objects.annotate(copy_count=Count("copies")).in_bulk(ids)
            listed = [papers[pk] for pk in ids if pk in papers]
            context |= {"page": page, "papers": listed, "warnings": listing.warnings}
    except Problem as problem:
        context["failure"] = problem
    context |= {
        "filters": filters,
        "query": request.GET.get("q", "").strip(),
        "is_empty": not access.papers_of(user.pk).exists(),
        "back": imports.way_back(request),
        "busy": access.imports_of(user).filter(run__status__in=Run.ACTIVE),
        "has_imports": access.imports_of(user).exists(),
        "doubtful": access.pairs_for(user).filter(kept_apart=False).count(),
        "exports": EXPORTS.values(),
        "can_look_up": lookup.is_possible(),
        "by_meaning": bool(settings.SHAMRA_EMBEDDER),
        "largest_file": LARGEST_FILE,
    }
    return render(request, "discovery/library.html", context)


def _chosen(request: HttpRequest) -> QuerySet[Paper]:
    """The ticked papers, or else all that the filters list."""
    user, filters = user_of(request), FilterForm(request.GET)
    ticked = request.GET.getlist("paper")
    if not filters.is_valid() or not all(pk.isdecimal() and len(pk) < 19 for pk in ticked):
        raise Http404
    return access.papers_of(user.pk).filter(pk__in=ticked) if ticked else filters.listing(user.pk).chosen()


@login_required
def export(request: HttpRequest) -> HttpResponseBase:
    return downloads.as_file(_chosen(request), request.GET.get("format", ""))


@login_required
def delete(request: HttpRequest) -> HttpResponse:
    chosen = _chosen(request)
    allowed = chosen & access.changeable_by(user_of(request))
    count, id_sum = allowed.aggregate(count=Count("pk"), id_sum=Sum("pk")).values()
    which = str(id_sum)  # The count is not enough: after 1,000 matches are deleted, the next 1,000 take their place.
    if request.method == "POST":
        if not count:  # An earlier click has deleted them.
            return redirect("library")
        # If the papers have changed since the user was asked, the question is shown again.
        if request.POST.get("count") == str(count) and request.POST.get("which", which) == which:
            messages.success(request, _("Papers deleted: %(count)s.") % {"count": services.delete(allowed)})
            return redirect("library")
    context = {
        "count": count,
        "which": which,
        "examples": allowed[:5],
        "shared": allowed.filter(owner=None).count(),
        "spared": chosen.count() - count,
    }
    return render(request, "discovery/delete.html", context)
