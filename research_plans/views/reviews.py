"""The pages about a whole written plan: readiness, suggestions and the statement of AI use."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from research_plans.document import disclosure, readiness
from research_plans.document.plan import Document
from research_plans.editing import design, jobs, proposals
from research_plans.models import Job, Project, Proposal, roles
from research_plans.views.decorators import plan_action, written_plan
from research_plans.views.layouts import tab_page
from research_plans.views.plan import after_a_change
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import number

TABS: tuple[str, ...] = (
    "readiness",
    "suggestions",
    "blanks",
    "design",
    "statement",
    "comments",
    "changes",
    "hand-in",
    "share",
)
TABS += ("search-again",)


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


@plan_action(roles.EDITOR)
def steer(request: HttpRequest, project: Project, job: int) -> HttpResponse:
    found = get_object_or_404(project.jobs, pk=job)
    if request.POST.get("action") == "retry":
        jobs.retry(user_of(request), found)
    else:
        jobs.cancel(found)
    return _back(request, project, f"section-{found.section.slug}" if found.section else "")


@written_plan()
def wait(request: HttpRequest, project: Project) -> HttpResponse:
    """Polled by a page that only has to reload once the plan's jobs are over."""
    return HttpResponse(status=204) if jobs.active(project).exists() else HttpResponseClientRefresh()


@plan_action(roles.EDITOR)
def decide(request: HttpRequest, project: Project, proposal: int) -> HttpResponse:
    found = get_object_or_404(Proposal, section__project=project, pk=proposal)
    action = request.POST.get("action")
    try:
        if action in ("accept", "overrule"):
            base = number(request.POST.get("base")) if action == "overrule" else None
            proposals.accept(user_of(request), found, base)
        elif action == "redo":
            proposals.redo(user_of(request), found)
        else:
            proposals.reject(found)
    except Problem as problem:
        if request.headers.get("HX-Request"):
            raise
        messages.error(request, str(problem))
    return _back(request, project, f"section-{found.section.slug}")
