"""The pages about a whole written plan: readiness, suggestions, blanks, design and the statement of AI use."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from research_plans import access, diffs, disclosure, readiness, roles
from research_plans.document import Document
from research_plans.editing import blanks, design, jobs, proposals
from research_plans.exports import html
from research_plans.forms.design import DesignForm
from research_plans.models import Job, Project, Proposal
from research_plans.views.pages import number
from research_plans.views.reading import after_a_change
from research_plans.views.showing import stale_labels
from research_plans.views.tabs import tab_page, written_plan
from shamra.accounts.access import user_of
from shamra.errors import Problem

TABS = ("readiness", "suggestions", "blanks", "design", "statement", "comments", "changes", "hand-in", "share")


def _back(request: HttpRequest, project: Project, anchor: str = "") -> HttpResponse:
    tab = request.POST.get("tab")
    return redirect(tab, project.pk) if tab in TABS else after_a_change(request, project, anchor)


@written_plan()
def report(request: HttpRequest, project: Project) -> HttpResponse:
    document = Document(project)
    return tab_page(request, document, "readiness", report=readiness.Report(document))


@written_plan()
def suggestions(request: HttpRequest, project: Project) -> HttpResponse:
    reviewed = project.jobs.filter(kind=Job.Kind.REVIEW, run__status="done").exists()
    reviewing = jobs.active(project).filter(kind=Job.Kind.REVIEW).exists()
    return tab_page(request, Document(project), "suggestions", reviewed=reviewed, reviewing=reviewing)


@written_plan()
def statement(request: HttpRequest, project: Project) -> HttpResponse:
    document = Document(project)
    languages = sorted(("en", "ar"), key=lambda language: language != project.language)
    statements = [(language, disclosure.statement(document, language)) for language in languages]
    return tab_page(request, document, "statement", statements=statements)


@written_plan()
def fill(request: HttpRequest, project: Project) -> HttpResponse:
    values = {name[6:]: request.POST.get(name, "") for name in request.POST if name.startswith("blank-")}
    problem = None
    if request.method == "POST":
        try:
            filled = blanks.fill(user_of(request), project, values)
        except Problem as refusal:
            problem = refusal
        else:
            messages.success(request, _("Places filled: %(count)s.") % {"count": filled})
            return redirect("blanks", project.pk)
    document = Document(project)
    with document.in_own_language():
        rows = [
            {
                "blank": blank,
                "value": values.get(blank.id, ""),
                "sentence": diffs.as_read(blank.places[0].sentence, document.every_paper),
                "picker": html.link_address(blank.places[0].section, blank.places[0].span[0]),
            }
            for blank in blanks.in_sections(part.section for part in document.parts)
        ]
    return tab_page(request, document, "blanks", problem.status if problem else 200, rows=rows, problem=problem)


@written_plan()
def redesign(request: HttpRequest, project: Project) -> HttpResponse:
    form = DesignForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            design.change(project, form.study_design)
        except Problem as problem:
            form.add_error(None, str(problem))
        else:
            messages.success(request, _("The design was saved. No section's text was changed."))
            return redirect("design", project.pk)
    document = Document(project)
    stale = [(part.section, stale_labels(part)) for part in document.parts if part.stale]
    return tab_page(request, document, "design", 400 if form.errors else 200, form=form, stale=stale)


@require_POST
@written_plan()
def start(request: HttpRequest, project: Project) -> HttpResponse:
    user, kind = user_of(request), request.POST.get("kind")
    if kind == "stale":
        idle = project.sections.exclude(jobs__in=jobs.active(project).filter(kind=Job.Kind.REWRITE))
        for section in filter(design.stale_parts, idle.select_related("current")):
            jobs.rewrite(user, section, "")
    else:
        (jobs.review if kind == Job.Kind.REVIEW else jobs.check)(user, project)
    return _back(request, project)


@login_required
@require_POST
def steer(request: HttpRequest, id: int, job: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id, roles.EDITOR)
    found = get_object_or_404(project.jobs, pk=job)
    if request.POST.get("action") == "retry":
        jobs.retry(user_of(request), found)
    else:
        jobs.cancel(found)
    return _back(request, project, f"section-{found.section.slug}" if found.section else "")


@written_plan()
def wait(request: HttpRequest, project: Project) -> HttpResponse:
    """For a page that only needs reloading once the work is over."""
    return HttpResponse(status=204) if jobs.active(project).exists() else HttpResponseClientRefresh()


@login_required
@require_POST
def decide(request: HttpRequest, id: int, proposal: int) -> HttpResponse:
    project = access.plan_for(user_of(request), id, roles.EDITOR)
    found = get_object_or_404(Proposal, section__project=project, pk=proposal)
    try:
        if request.POST.get("action") == "accept":
            proposals.accept(user_of(request), found, number(request.POST.get("base")))
        else:
            proposals.reject(found)
    except Problem as problem:
        if request.headers.get("HX-Request"):
            raise
        messages.error(request, str(problem))
    return _back(request, project, f"section-{found.section.slug}")
