"""Starting a search, and reading its results."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from discovery import access
from discovery.forms import requests
from discovery.forms.search import ProtocolForm, SearchForm, asked_in
from discovery.models import Search
from discovery.reports import downloads
from discovery.reports.gaps import on_gap
from discovery.screening import decisions
from discovery.searches import notices, services
from discovery.searches.suggestions import suggestions_for
from discovery.sources import registry
from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.forms import ticked
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import problem_of

MOST_TICKED = 500  # As in ticks.js.
SHOWN = {"new": Q(is_new=True), "chained": Q(only_by_chaining=True), "included": Q(screening="include")}


def own_search(request: HttpRequest, pk: int) -> Search:
    return get_object_or_404(access.searches_of(user_of(request)), pk=pk)


def _submission(request: HttpRequest) -> str:
    return request.POST.get("submission", "")


def frame(search: Search, tab: str) -> dict[str, Any]:
    """What every page of a search shows at its top."""
    queries = list(search.source_queries.all())
    has_failures = any(row.error and row.role != "citations" for row in queries)
    bad_statuses = ("failed", "truncated") if search.is_systematic else ("failed",)
    # A plan's many queries would push its results off the screen, and the plan has already told of their failures.
    news = [row for row in queries if not row.asked or "unchained" in dict(row.warnings)]
    return {
        "search": search,
        "tab": tab,
        "submission": uuid4(),
        "sources": [(row, notices.label(row), notices.outcome(row), notices.warnings(row)) for row in queries],
        "troubled": any(row.status in bad_statuses or row.warnings for row in news),
        "has_failures": has_failures,
        "can_retry": search.status == "done" and has_failures and not search.for_plan,
        "failure": problem_of(search.run) if search.run else None,
        "no_workers": search.is_busy and not workers_are_alive(),
        "downloads": downloads.downloads_of(search),
        "thanks": notices.ARXIV_THANKS if any(row.source == "arxiv" for row in queries) else "",
    }


@login_required
def searches(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    parent = requests.earlier_search(user, request.GET["refine"]) if request.GET.get("refine") else None
    changes = {name: request.GET.getlist(name) if name == "sources" else request.GET[name] for name in request.GET}
    form = SearchForm(request.POST or None, initial=(asked_in(parent) if parent else {}) | changes)
    if form.is_valid():
        return redirect(services.start(user, form.request(), parent=parent, submission=_submission(request)))
    context = {
        "submission": uuid4(),
        "form": form,
        "parent": parent,
        "page": Paginator(access.listed_searches_of(user), 20).get_page(request.GET.get("page")),
        "usual": [registry.LABELS[name] for name in registry.first_asked()],
        "fallback": [registry.LABELS[name] for name in registry.fallback()],
    }
    return render(request, "discovery/search/searches.html", context)


@login_required
def systematic(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.POST or None, initial={"sources": registry.first_asked()}, systematic=True)
    protocol = ProtocolForm(request.POST or None)
    if form.is_valid() and protocol.is_valid():
        try:
            uploaded = request.FILES.getlist("file")
            files = [services.read_source(file.name or "", file.file) for file in uploaded if file.file]
            if not (files or form.cleaned_data["sources"]):
                raise BadInput("invalid_input", _("Choose a source, or add a file."))
            asked = form.request(protocol.stated)
            return redirect(services.start(user_of(request), asked, files, submission=_submission(request)))
        except BadInput as problem:
            form.add_error(None, str(problem))
    context = {"form": form, "protocol": protocol, "submission": uuid4()}
    return render(request, "discovery/search/systematic.html", context)


@login_required
def results(request: HttpRequest, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    hits, shown = search.shown_results, SHOWN | ({"gap": Q(pk__in=on_gap(search))} if search.gap_topics else {})
    refine = f"{reverse('searches')}?refine={search.pk}"
    counts = hits.aggregate(
        all=Count("pk"),
        relevant=Count("pk", filter=Q(on_topic=True)),
        **{name: Count("pk", filter=only) for name, only in shown.items()},
    )
    listed = hits.filter(shown.get(request.GET.get("show", ""), Q()))
    context = frame(search, "results") | {
        "page": Paginator(listed, 25).get_page(request.GET.get("page")),
        "counts": counts,
        "suggestions": [
            (s.text, s.changes and f"{refine}&{urlencode(s.changes, doseq=True)}") for s in suggestions_for(search)
        ],
        "can_chain": bool(registry.citation_indexes()),
    }
    return render(request, "discovery/search/results.html", context)


@login_required
def live(request: HttpRequest, pk: int) -> HttpResponse:
    """Answers a running search's poll. The page reloads when results arrive, and the gaps tab again when gaps do."""
    search = own_search(request, pk)
    has_arrived = "waiting" in request.GET and search.is_ranked and not search.is_stopping
    has_ended = not search.is_busy and (request.GET or search.status != "done")
    if has_arrived or has_ended:
        return HttpResponseClientRefresh()
    context = frame(search, "gaps" if "gaps" in request.GET else "")
    # The list is not reordered under someone who is reading it.
    context["is_regraded"] = not search.is_busy and search.hits.exclude(grade=None).exists()
    return render(request, "discovery/search/sources.html", context)


@login_required
@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    search, action, chosen = own_search(request, pk), request.POST.get("action"), ticked(request.POST.getlist("hit"))
    try:
        if len(chosen) > MOST_TICKED:
            raise BadInput("invalid_input", _("At most 500 papers can be ticked."))
        if action == "plan":
            choice: dict[str, Any] = {"search": search.pk, "hit": chosen, "gap": request.POST.getlist("gap")}
            return redirect(f"{reverse('new-plan')}?{urlencode(choice, doseq=True)}")
        if action == "again":
            return redirect(services.run_again(search, _submission(request)))
        if action == "test":
            number = next(iter(ticked(request.POST.getlist("gap"))), -1)
            return redirect(services.search_gap(search, number, _submission(request)))
        if action == "chain":
            services.follow_citations(search, chosen)
        elif action == "queue":
            hits = search.chosen(chosen) if chosen else search.results.filter(screening="include")
            if not hits:
                raise BadInput("invalid_input", _("Tick some papers first."))
            added = decisions.enqueue(search.owner, list(hits))
            messages.success(request, _("Papers added to the acquisition queue: %(count)s.") % {"count": added})
        elif action in ("cancel", "retry"):
            getattr(services, action)(search)
    except Problem as problem:
        if problem.code != "nothing_to_retry":  # Another request has retried it, as the page will show.
            messages.error(request, str(problem))
    return redirect(search)


@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    if request.method == "POST" or search.for_plan:  # A plan's search is refused at once, with the reason.
        services.delete(search)
        return redirect("searches")
    return render(request, "discovery/search/delete.html", {"search": search})


@login_required
def download(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    return downloads.download(own_search(request, pk), f"{name}.{extension}")
