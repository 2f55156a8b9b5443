"""The source behind a citation, and the picker that finds a paper to cite."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from discovery.services import LONGEST_QUERY, Listing, look_for_papers, registry, searches_of
from discovery.values import Record
from research_plans import access
from research_plans.citations import markup, styles
from research_plans.document import html, verdicts
from research_plans.editing import evidence, sections
from research_plans.models import Citation, Evidence, Project, Section, roles
from research_plans.views.decorators import plan_action, plan_page
from research_plans.views.layouts import panel
from research_plans.views.plan import after_a_change
from shamra import text
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import number

SHOWN = 20
MOST_FOUND = 1000  # Of the results of the plan's search, the best of which are matched against the query.
ORIGINS = {
    "evidence": _("This plan's papers"),
    "found": _("This plan's search"),
    "library": _("Library"),
    "search": _("New search"),
}


def source_panel(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    paper = get_object_or_404(project.evidence, key=key)
    citations = paper.citation_set.filter(pk=number(request.GET.get("citation")))
    if project.role == roles.READER:  # A link shows the plan as it stands, and none of its history.
        citations = citations.filter(version__in=project.sections.values("current"))
    citation = citations.first()
    record, passages = paper.study.record, citation.passages if citation else []
    reference = styles.bibliography(project.style, [paper.study], project.language).references[0]
    context = {
        "project": project,
        "record": record,
        "key": key,
        "reference": replace(reference, label=""),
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
    """With `link`, the paper takes the place of a typed citation or a blank. Without, it goes to the editor."""
    user, given = user_of(request), request.POST or request.GET
    origin = given["from"] if given.get("from") in ORIGINS else "evidence"
    query = text.one_line(given.get("q", ""))[:LONGEST_QUERY]
    context: dict[str, Any] = {"project": project, "origin": origin, "query": query, "link": given.get("link", "")}
    # A plan's search may hold papers from its owner's own library, so it is not offered to members.
    found = project.own_search
    context |= {"origins": [origin for origin in ORIGINS.items() if found or origin[0] != "found"], "papers": None}
    try:
        if context["link"]:
            section, base, offset = _place(user, project, context["link"])
            start, end = sections.linkable(section, base, offset)
            context["typed"] = markup.unescape(section.markdown[start:end])
            if mark := sections.mark_at(section, offset):
                context |= {"typed": markup.plain(mark.claim, keep_blanks=True), "mark": verdicts.MARKS[mark.reason]}
            context["is_blank"] = bool(markup.BLANK.fullmatch(section.markdown, start, end))
        if origin == "search":
            context |= _searched(request, query)
        elif origin == "library":
            listing = Listing(user.pk, query, newest_first=True)
            context["papers"] = [(f"library:{record.paper_id}", record) for record, _score in listing[:SHOWN]]
            context["notes"] = [warning["message"] for warning in listing.warnings]
        elif origin == "found" and found:
            hits = {f"hit:{hit.pk}": hit.record for hit in found.shown_results[:MOST_FOUND]}
            context["papers"] = _best_matches(hits, query, context.get("typed", ""))[:SHOWN]
        else:
            held = {f"evidence:{paper.key}": paper.study.record for paper in project.evidence.all()}
            context["papers"] = _best_matches(held, query, context.get("typed", ""))
    except Problem as problem:
        context["problem"] = problem
    return panel(request, "picker", project.final_title, context)


def _best_matches(papers: Mapping[str, Record], query: str, typed: str) -> list[tuple[str, Record]]:
    def matches(record: Record, words: str) -> int:
        about = " ".join([record.title, *map(str, record.authors), str(record.hijri_year or record.year), record.doi])
        wanted = text.vocabulary(words)
        return 3 * len(wanted & text.vocabulary(about)) + bool(wanted & text.vocabulary(record.abstract))

    kept = [(name, record) for name, record in papers.items() if not query or matches(record, query)]
    return sorted(kept, key=lambda paper: -matches(paper[1], query or typed))


def _searched(request: HttpRequest, query: str) -> dict[str, Any]:
    user = user_of(request)
    earlier = searches_of(user).filter(pk=number(request.GET.get("search")))
    search = look_for_papers(user, query, SHOWN) if request.method == "POST" else earlier.first()
    if not search:
        return {}
    failed = search.source_queries.filter(status="failed")
    return {
        "search": search,
        "papers": [(f"hit:{hit.pk}", hit.record) for hit in search.results[:SHOWN]] if search.ranked_at else None,
        "notes": [f"{registry.label(row.source)}: {registry.FAILURES.get(row.error, '')}" for row in failed],
    }


def _place(user: User, project: Project, written: str) -> tuple[Section, int, int]:
    slug, base, offset = [*written.split(":"), "", ""][:3]
    return access.section_for(user, project.pk, slug), number(base), number(offset)


def _chosen(user: User, project: Project, written: str) -> Evidence:
    origin, _colon, name = written.partition(":")
    if origin == "evidence":
        return get_object_or_404(project.evidence, key=text.clean(name))
    if not (add := {"library": evidence.from_library, "hit": evidence.from_search}.get(origin)):
        raise Http404
    return add(user, project, number(name))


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
        sections.link(user, section, base, offset, _chosen(user, project, request.POST.get("paper", "")))
    return after_a_change(request, project, f"section-{section.slug}")
