"""Screening a search's records one by one, and the queue of full texts to get."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from discovery import access
from discovery.models import Acquisition, Search
from discovery.prisma import flow
from discovery.searches import published, services
from discovery.views.searching import frame, own_search, ticked
from shamra.accounts.access import user_of
from shamra.errors import BadInput


def _reasons(search: Search) -> list[str]:
    """The protocol's, so that each keeps its key, or else the usual ones."""
    stated = (search.protocol or {}).get("exclusion", "").splitlines()
    usual = [
        _("Off the topic"),
        _("Wrong population"),
        _("Wrong intervention"),
        _("Wrong outcome"),
        _("Wrong study design"),
    ]
    return [*(stated or usual)[:8], str(flow.DUPLICATE)]


@login_required
def screen(request: HttpRequest, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    stage = "full_text" if request.GET.get("stage") == "full_text" else "screening"
    hits = search.results.filter(screening="include") if stage == "full_text" else search.results
    chosen, refusal = ticked(request.POST.getlist("hit") or request.GET.getlist("hit")), None
    if request.method == "POST":
        hit = get_object_or_404(search.results, pk=next(iter(chosen), 0))
        decision = "exclude" if "because" in request.POST else request.POST.get("decision", "")
        try:
            reason = request.POST.get("because") or request.POST.get("reason", "")
            services.decide(hit, stage, decision, reason, request.POST.get("study"))
            return redirect(f"{request.path}?stage={stage}&after={hit.rank}")
        except BadInput as problem:
            refusal = problem
    waiting = hits.filter(**{stage: ""})
    after = next(iter(ticked(request.GET.getlist("after"))), 0)
    current = hits.filter(pk__in=chosen).first() or waiting.filter(rank__gt=after).first() or waiting.first()
    earlier = hits.filter(rank__lt=current.rank or 0) if current else hits
    context = {
        "stage": stage,
        "hit": current if search.ranked_at else None,
        "decision": getattr(current, stage, ""),
        "previous": earlier.last(),
        "total": hits.count(),
        "done": hits.count() - waiting.count(),
        "reasons": _reasons(search),
        "refusal": refusal,
    }
    return render(request, "discovery/search/screen.html", frame(search, "screen") | context)


@login_required
def queue(request: HttpRequest) -> HttpResponse:
    items = access.queue_of(user_of(request))
    if request.method == "POST":
        chosen, status = items.filter(pk__in=ticked(request.POST.getlist("item"))), request.POST.get("status")
        if status in Acquisition.STATUSES:
            chosen.update(status=status)
        elif status == "removed":
            chosen.delete()
        return redirect(request.get_full_path())
    statuses = {"queued": _("To get"), "acquired": _("Acquired"), "unavailable": _("Unavailable")}
    context = {"page": Paginator(items, 25).get_page(request.GET.get("page")), "statuses": statuses.items()}
    return render(request, "discovery/search/queue.html", context)


@login_required
def export_queue(request: HttpRequest, extension: str) -> HttpResponse:
    return published.download_queue(access.queue_of(user_of(request)), extension)
