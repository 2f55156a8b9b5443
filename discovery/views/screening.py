"""Screening a search's records one by one, and the queue of full texts to get."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from discovery import access
from discovery.models import Acquisition, Hit, Search
from discovery.reports import downloads, flow
from discovery.screening import decisions
from discovery.views.searches import frame, own_search
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import ticked


def _reasons(search: Search) -> list[tuple[str, str]]:
    """The protocol's reasons for exclusion, or else the usual ones. Each has a keyboard shortcut while any is left."""
    lines = (search.protocol or {}).get("exclusion", "").splitlines()
    stated = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    usual = [
        _("Off the topic"),
        _("Wrong population"),
        _("Wrong intervention"),
        _("Wrong outcome"),
        _("Wrong study design"),
    ]
    keys = iter("123456789")
    return [*((reason, next(keys, "")) for reason in stated or usual), (str(flow.DUPLICATE), next(keys, "D"))]


def _act(request: HttpRequest, hit: Hit, stage: str) -> str:
    """Returns where to go next. The form's default button, which Enter presses, decides only on a typed reason."""
    sent = request.POST
    reason, study = sent.get("because") or sent.get("reason", "").strip(), sent.get("study")
    if "undo" in sent:
        decisions.decide(hit, stage, "")
    elif "decision" not in sent and not reason:
        decisions.name_study(hit, study)
    else:
        decisions.decide(hit, stage, decision := sent.get("decision", "exclude"), reason, study)
        if decision:
            return f"after={hit.rank}&decided={hit.pk}"
    return f"hit={hit.pk}"


@login_required
def screen(request: HttpRequest, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    stage = "full_text" if request.GET.get("stage") == "full_text" else "screening"
    hits = search.results.filter(screening="include") if stage == "full_text" else search.results
    sent, refusal = request.POST, None
    chosen = ticked(sent.getlist("undo") or sent.getlist("hit") or request.GET.getlist("hit"))
    if request.method == "POST":
        hit = get_object_or_404(search.hits, pk=next(iter(chosen), 0))
        try:
            return redirect(f"{request.path}?stage={stage}&{_act(request, hit, stage)}")
        except Problem as problem:
            refusal = problem
    waiting = hits.filter(**{stage: ""})
    after = next(iter(ticked(request.GET.getlist("after"))), 0)
    current = hits.filter(pk__in=chosen).first() or waiting.filter(rank__gt=after).first() or waiting.first()
    earlier = hits.filter(rank__lt=current.rank or 0) if current else hits
    just_decided = hits.filter(pk__in=ticked(request.GET.getlist("decided"))).exclude(**{stage: ""}).first()
    context = {
        "stage": stage,
        "hit": current if search.ranked_at else None,
        "decision": (decision := getattr(current, stage, "")),
        "to_undo": current if decision else just_decided,
        "typed": sent if current and current.pk in chosen else None,
        "previous": earlier.last(),
        "total": (total := hits.count()),
        "done": total - waiting.count(),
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
    return downloads.download_queue(access.queue_of(user_of(request)), extension)
