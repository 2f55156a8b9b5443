"""The panel in which the user adds papers to a plan, several at once, and what it shares with the citation picker."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django_htmx.http import HttpResponseClientRefresh

from discovery.services import LONGEST_QUERY, query_for, searches_of
from discovery.values import Record, is_one_work
from research_plans import limits
from research_plans.document import notices
from research_plans.editing import evidence, offers, papers
from research_plans.editing.offers import Finder, Offer
from research_plans.forms.papers import PaperTicks
from research_plans.models import Project, roles
from research_plans.views.decorators import plan_action, plan_page
from research_plans.views.layouts import panel
from shamra import text
from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.forms import number

ORIGINS = {"found": _("This plan's search"), "library": _("Library"), "search": _("New search")}


def origins_of(project: Project) -> dict[str, Any]:
    return {name: label for name, label in ORIGINS.items() if name != "found" or project.own_search}


def query_in(request: HttpRequest) -> str:
    return text.one_line((request.POST or request.GET).get("q", ""))[:LONGEST_QUERY]


def finder_for(request: HttpRequest, project: Project, outside_query: str | None) -> Finder:
    """A POST starts a search of the outside sources. The page then polls with that search's id."""
    user = user_of(request)
    if request.method == "POST" and outside_query is not None:
        return Finder(user, project, offers.look_outside(user, outside_query))
    search = number((request.POST or request.GET).get("search"))
    return Finder(user, project, searches_of(user).filter(pk=search).first())


def records_named(user: User, project: Project, names: Sequence[str]) -> list[Record]:
    """`names` are those of offers."""
    named: dict[str, list[str]] = {"evidence": [], "library": [], "hit": []}
    for origin, _colon, name in (text.clean(one).partition(":") for one in names):
        if origin not in named:
            raise Http404
        named[origin].append(name)
    held = list(project.evidence.filter(key__in=named["evidence"]))
    if len(held) < len(set(named["evidence"])):
        raise Http404
    others = papers.records_of(user, *([number(name) for name in named[origin]] for origin in ("library", "hit")))
    return [*(paper.record for paper in held), *others]


@plan_page(roles.EDITOR)
def offer(request: HttpRequest, project: Project) -> HttpResponse:
    return _panel(request, project)


def _panel(request: HttpRequest, project: Project, refusal: Problem | None = None) -> HttpResponse:
    given, query = request.POST or request.GET, query_in(request)
    like = get_object_or_404(project.evidence, key=text.clean(given["like"])) if given.get("like") else None
    origins = ({"like": _("More like this")} if like else {}) | origins_of(project)
    origin = given["from"] if given.get("from") in origins else next(iter(origins))
    context: dict[str, Any] = {"project": project, "origin": origin, "origins": origins, "query": query, "like": like}
    context |= {"kept": urlencode({"like": like.key} if like else {}), "problem": refusal}
    listed: list[Offer] | None = None
    try:
        outside_query = query_for(like.record) if like and origin == "like" else query
        finder = finder_for(request, project, None if refusal else outside_query)
        if finder.is_waiting and "wait" in given:
            return HttpResponse(status=204)
        context["finder"] = finder
        if like and origin == "like":
            listed = finder.like(like)
            context["may_look_outside"] = offers.has_outside_sources() and not finder.search
            context["looks_at_once"] = not refusal and project.sources != ["library"]
        elif origin == "search":
            listed = finder.searched() if finder.search and finder.search.ranked_at else None
        else:
            listed = finder.in_library(query) if origin == "library" else finder.found(query, only_new=not query)
    except Problem as problem:
        context["problem"] = problem
    ticked = list(dict.fromkeys(given.getlist("paper")))[: limits.MOST_PAPERS]
    rows = _with_ticked(user_of(request), project, listed or [], ticked)
    context |= {"rows": rows.items(), "ticked": ticked, "found_nothing": listed == []}
    return panel(request, "adder", project.final_title, context, refusal.status if refusal else 200)


def _with_ticked(user: User, project: Project, listed: Sequence[Offer], ticked: Sequence[str]) -> dict[str, Offer]:
    """By name. What was ticked under another tab or query stays: in its place in the list, or else above it."""
    earlier = {}
    for name in ticked:
        with suppress(Http404):
            [earlier[name]] = records_named(user, project, [name])
    rows = {
        next((name for name, record in earlier.items() if is_one_work(record, one.record)), one.name): one
        for one in listed
    }
    return {name: Offer(record) for name, record in earlier.items() if name not in rows} | rows


@plan_action(roles.EDITOR)
def add(request: HttpRequest, project: Project) -> HttpResponse:
    """Beside a form, only its list of papers is sent back, with the ticks that are not saved yet."""
    try:
        if not (names := request.POST.getlist("paper")):
            raise BadInput("invalid_input", str(_("Tick the papers to add.")))
        added = papers.add(project, records_named(user_of(request), project, names))
    except Http404:
        message = _("One of these papers has been deleted meanwhile, so none was added.")
        return _panel(request, project, Problem("not_found", str(message), str(_("Add the others again.")), status=409))
    except Problem as problem:
        return _panel(request, project, problem)
    told = _("Papers added: %(count)s.") % {"count": len(added)}
    if not request.headers.get("HX-Request") or request.POST.get("listed") == "":
        messages.success(request, told)
        # A page that had no papers gets another layout, and autosave.js puts back what was typed.
        return HttpResponseClientRefresh() if request.headers.get("HX-Request") else redirect(project)
    if "listed" not in request.POST:
        handles = evidence.handles(project)
        context = {"project": project, "told": told, "added": [(paper, handles[paper.key]) for paper in added]}
        return panel(request, "added", project.final_title, context)
    ticks = PaperTicks(project, request.POST, [paper.key for paper in added])
    context = {"project": project, "ticks": ticks, "told": told}
    context["cautions"] = notices.about_research(project, project.studies())
    return render(request, "research_plans/partials/papers_added.html", context)
