"""The downloads, and what decides their look: the style, the cover and the references' details."""

import secrets
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from research_plans import access
from research_plans.citations.styles import catalogue
from research_plans.document import html, readiness
from research_plans.document.plan import Document
from research_plans.editing import presentation
from research_plans.exports.formats import FORMATS
from research_plans.forms.presentation import PresentationForm, ReferenceForm
from research_plans.models import Project, roles
from research_plans.models.styles import styles_matching
from research_plans.views.decorators import written_plan
from research_plans.views.layouts import tab_page
from shamra import text
from shamra.forms import marks_of

OPTIONS = {"statement": "1", "claims": "1", "fields": "zotero"}
MOST_STYLES = 12
OPEN_PAGES = 20  # How many open copies of this page the session remembers.


@written_plan()
def hand_in(request: HttpRequest, project: Project) -> HttpResponse:
    # A download does not reload the page, so the session remembers what each open page has saved.
    page, saved = request.POST.get("page", "")[:16], dict(request.session.get("handed_in", []))
    form = PresentationForm(project, request.POST if request.method == "POST" else None, saved.get(page, ""))
    if form.is_valid():
        if form.typed:
            presentation.change(project, form.choice("style"), form.choice("researcher"), form.cover_values)
        if (extension := request.POST.get("download")) in FORMATS:
            if page and form.typed:
                request.session["handed_in"] = [*(saved | {page: marks_of(form.sent)}).items()][-OPEN_PAGES:]
            extras = urlencode({name: value for name, value in OPTIONS.items() if name in request.POST})
            return redirect(f"{project.get_absolute_url()}export.{extension}?{extras}")
        messages.success(request, _("Saved."))
        return redirect("hand-in", project.pk)
    document = Document(project)
    references = html.references(document)
    context = {"form": form, "formats": FORMATS, "report": readiness.Report(document), "references": references}
    context["page_id"] = page or secrets.token_hex(8)
    return tab_page(request, document, "hand-in", 400 if form.errors else 200, **context)


@login_required
@require_GET
def find_styles(request: HttpRequest) -> HttpResponse:
    query = text.one_line(request.GET.get("style_query", "")[: catalogue.LONGEST_NAME])
    context = {"query": query, "found": styles_matching(query, MOST_STYLES)}
    return render(request, "research_plans/partials/styles.html", context)


@written_plan()
def correct(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    access.require(project, roles.EDITOR)
    evidence = get_object_or_404(project.evidence, key=key)
    form = ReferenceForm(evidence, request.POST if request.method == "POST" else None)
    if form.is_valid():
        presentation.correct(evidence, form.changes)
        messages.success(request, _("Saved."))
        return redirect("hand-in", project.pk)
    return tab_page(request, Document(project), "reference", 400 if form.errors else 200, form=form, key=key)
