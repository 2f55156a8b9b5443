"""The source behind a citation, and the picker that finds a paper to cite."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from research_plans import access, limits
from research_plans.citations import editor_text, markup
from research_plans.citations.backing import Need
from research_plans.document import html, verdicts
from research_plans.editing import evidence, offers, papers, references, sections
from research_plans.models import Citation, Evidence, Project, Section, roles
from research_plans.views.decorators import plan_action, plan_page
from research_plans.views.layouts import panel
from research_plans.views.papers import finder_for, origins_of, query_in, records_named
from research_plans.views.plan import after_a_change
from shamra import text
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import number


def source_panel(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    paper = get_object_or_404(project.evidence, key=key)
    citations = paper.citation_set.filter(pk=number(request.GET.get("citation")))
    if project.role == roles.READER:  # A link shows the plan as it stands, and none of its history.
        citations = citations.filter(version__in=project.sections.values("current"))
    citation = citations.first()
    record, passages = paper.study.record, citation.passages if citation else []
    papers = [evidence.study for evidence in project.evidence.all()]
    reference = references.bibliography(project, papers, [], is_changing=project.is_busy).alone(paper.study)
    context = {
        "project": project,
        "record": record,
        "key": key,
        "evidence": paper,
        "reference": reference,
        "entry": html.reference(reference),
        "citation": citation,
        "verdict": citation and {"label": verdicts.of_claim(citation), "why": verdicts.explanation(citation)},
        "doi": verdicts.about_doi(paper),
        "doi_in_doubt": paper.is_in_doubt,
        "title": highlighted(record.title, passages),
        "abstract": highlighted(record.abstract, passages),
    }
    return panel(request, "source", record.title, context)


source = plan_page(roles.VIEWER)(source_panel)


def highlighted(content: str, passages: Sequence[str]) -> list[tuple[str, bool]]:
    if not passages:
        return [(content, False)]
    pieces = re.split("({})".format("|".join(map(re.escape, sorted(passages, key=len, reverse=True)))), content)
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


@plan_action(roles.EDITOR)
def confirm_citation(request: HttpRequest, project: Project, citation: int) -> HttpResponse:
    found = get_object_or_404(Citation, evidence__project=project, pk=citation)
    sections.confirm_citation(user_of(request), found, confirmed=request.POST.get("confirmed") == "yes")
    return after_a_change(request, project, f"citation-{found.pk}")


@plan_page(roles.EDITOR)
def picker(request: HttpRequest, project: Project) -> HttpResponse:
    """With `link`, the paper takes the place of a typed citation or a blank. Without, it goes to the editor.

    The editor sends the sentence that is being cited as `claim`.
    """
    given, query = request.POST or request.GET, query_in(request)
    state = {"link": given.get("link", ""), "claim": text.one_line(given.get("claim", ""))[: limits.LONGEST_CLAIM]}
    context: dict[str, Any] = {"project": project, "query": query, "papers": None, **state}
    origins = {"source": _("Find a source")} if any(state.values()) else {}
    origins |= {"evidence": _("This plan's papers"), **origins_of(project)}
    chosen = given["from"] if given.get("from") in origins else ""
    context |= {"origins": origins, "origin": chosen or "evidence", "kept": urlencode(state)}
    try:
        context |= _wanted(user_of(request), project, **state)
        context["origin"] = origin = chosen or (
            "source" if context.get("mark") or context.get("is_blank") else "evidence"
        )
        need, typed = Need(query) if query else context["need"], context.get("typed", "")
        context["finder"] = finder = finder_for(request, project, need.query() if origin == "source" else query)
        if finder.is_waiting and "wait" in given:
            return HttpResponse(status=204)
        if origin == "source":
            context["papers"] = finder.sources_for(need)
            context["may_look_outside"] = offers.has_outside_sources() and not finder.search and need.query()
        elif origin == "search":
            context["papers"] = finder.searched() if finder.search and finder.search.ranked_at else None
        elif origin == "library":
            context["papers"] = finder.in_library(query)
        else:
            context["papers"] = (finder.found if origin == "found" else finder.own)(query, typed)
    except Problem as problem:
        context["problem"] = problem
    return panel(request, "picker", project.final_title, context)


def _wanted(user: User, project: Project, link: str, claim: str) -> dict[str, Any]:
    """What the paper is wanted for."""
    if not link:
        return {"need": Need.of(editor_text.from_editor(claim, evidence.handles(project)) if claim else "")}
    section, base, offset = _place(user, project, link)
    need, (start, end) = offers.need_at(section, base, offset), sections.linkable(section, base, offset)
    if mark := sections.mark_at(section, offset):
        return {"need": need, "typed": markup.plain(mark.claim, keep_blanks=True), "mark": verdicts.MARKS[mark.reason]}
    return {"need": need, "typed": markup.unescape(section.markdown[start:end]), "is_blank": bool(need.blank)}


def _place(user: User, project: Project, written: str) -> tuple[Section, int, int]:
    slug, base, offset = [*written.split(":"), "", ""][:3]
    return access.section_for(user, project.pk, slug), number(base), number(offset)


def _chosen(user: User, project: Project, written: str) -> Evidence:
    origin, _colon, key = written.partition(":")
    if origin == "evidence":
        return get_object_or_404(project.evidence, key=text.clean(key))
    return papers.add(project, records_named(user, project, [written]))[0]


@plan_action(roles.EDITOR)
def cite(request: HttpRequest, project: Project) -> HttpResponse:
    user = user_of(request)
    if not (link := request.POST.get("link")):
        try:
            key = _chosen(user, project, request.POST.get("paper", "")).key
        except Problem as problem:
            return JsonResponse(problem.as_json(), status=problem.status)
        return JsonResponse({"handle": evidence.handles(project)[key]})
    section, base, offset = _place(user, project, link)
    if request.POST.get("paper") == "none":
        sections.dismiss(section, base, offset)
    else:
        sections.linkable(section, base, offset)  # So that a refused link adds no paper.
        sections.link(user, section, base, offset, _chosen(user, project, request.POST.get("paper", "")))
    return after_a_change(request, project, f"section-{section.slug}")
