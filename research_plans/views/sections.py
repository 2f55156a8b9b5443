"""One section: its editor, its rewriting and its history."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from research_plans import access
from research_plans.citations import editor_text
from research_plans.document import history, html, notices
from research_plans.document.plan import Document
from research_plans.editing import evidence, jobs, sections
from research_plans.editing.design import stale_parts
from research_plans.models import Project, SectionVersion, roles
from research_plans.views.decorators import plan_action
from research_plans.views.layouts import panel
from research_plans.views.plan import after_a_change
from research_plans.views.plan_state import frame
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import number

VERSIONS_A_PAGE = 20


@login_required
def edit(request: HttpRequest, id: int, slug: str) -> HttpResponse:
    user = user_of(request)
    section = access.section_for(user, id, slug)
    handles = evidence.handles(section.project)
    context: dict[str, Any] = {
        "project": section.project,
        "section": section,
        "written": editor_text.to_editor(section.markdown, handles),
        "base": section.current_id or "",
        "stale": stale_parts(section),
    }
    if request.method != "POST":
        return panel(request, "editor", section.title, context)
    written, base = request.POST.get("text", ""), number(request.POST.get("base")) or None
    context |= {"written": written, "base": base or "", "posted": True}
    try:
        if request.POST.get("action") == "preview":
            document = Document(section.project, sections.unsaved(section, written))
            context["preview"] = html.content(document, document.part(slug))
            return panel(request, "editor", section.title, context)
        sections.edit(user, section, written, base, fits_design="fits" in request.POST)
    except sections.Conflict as conflict:
        section = access.section_for(user, id, slug)
        context |= {
            "problem": conflict,
            "base": section.current_id,
            "theirs": editor_text.to_editor(section.markdown, evidence.handles(section.project)),
            "their_author": section.current and str(history.author_of(section.current)),
            "diff": history.compare(Document(section.project), section.markdown, conflict.kept.markdown),
        }
        return panel(request, "editor", section.title, context, conflict.status)
    except Problem as problem:
        return panel(request, "editor", section.title, context | {"problem": problem}, problem.status)
    return after_a_change(request, section.project, f"section-{slug}")


@login_required
def rewrite(request: HttpRequest, id: int, slug: str) -> HttpResponse:
    section = access.section_for(user_of(request), id, slug)
    context = {"project": section.project, "section": section, "instruction": request.POST.get("instruction", "")}
    if request.method != "POST":
        return panel(request, "rewriter", section.title, context)
    try:
        jobs.rewrite(user_of(request), section, request.POST.get("instruction", ""))
    except Problem as problem:
        return panel(request, "rewriter", section.title, context | {"problem": problem}, problem.status)
    return after_a_change(request, section.project, f"section-{slug}")


@login_required
@require_POST
def still_fits(request: HttpRequest, id: int, slug: str) -> HttpResponse:
    section = access.section_for(user_of(request), id, slug)
    sections.confirm_fit(user_of(request), section)
    return after_a_change(request, section.project, f"section-{slug}")


@login_required
def versions(request: HttpRequest, id: int, slug: str) -> HttpResponse:
    section = access.section_for(user_of(request), id, slug, roles.VIEWER)
    document, found = Document(section.project), history.History([section])
    shown = found.entry(number(request.GET.get("version"))) or found.entry(section.current_id)
    own_page = found.ids.index(shown.version.pk) // VERSIONS_A_PAGE + 1 if shown else 1
    page = Paginator(found.ids, VERSIONS_A_PAGE).get_page(request.GET.get("page") or own_page)
    context = frame(document, "") | {"section": section, "entries": found.entries(page), "page": page}
    if shown:
        against = found.entry(number(request.GET.get("against")) or shown.version.parent_id)
        old = against.version.markdown if against else shown.version.markdown
        context |= {
            "shown": shown,
            "against": against,
            "diff": history.compare(document, old, shown.version.markdown),
            "remarks": [notices.caution(notice) for notice in shown.version.warnings],
        }
    return render(request, "research_plans/versions.html", context)


@plan_action(roles.EDITOR)
def restore(request: HttpRequest, project: Project, version: int) -> HttpResponse:
    found = get_object_or_404(SectionVersion, section__project=project, pk=version)
    restored = sections.restore(user_of(request), found)
    messages.success(request, _("The version was restored. The text that it replaced is still in the history."))
    return after_a_change(request, project, f"section-{restored.section.slug}")
