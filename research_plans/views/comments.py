"""Comments, and what changed since the reader last looked. A refusal always comes back with what was typed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from research_plans import access
from research_plans.collaboration import comments, news, threads
from research_plans.document import history
from research_plans.document.plan import Document
from research_plans.models import Comment, Project, roles
from research_plans.views.decorators import View, written_plan
from research_plans.views.layouts import panel, tab_page
from shamra import text
from shamra.access import user_of
from shamra.errors import Problem
from shamra.forms import number


@written_plan()
def listing(request: HttpRequest, project: Project) -> HttpResponse:
    """A page of threads, or one whole thread. HTMX gets only the threads or replies that its page lacks."""
    slug, first = request.GET.get("section", ""), number(request.GET.get("thread"))
    if request.headers.get("HX-Request"):
        return _whole_thread(request, project, first) if first else _earlier(request, project, slug)
    document, resolved = Document(project), request.GET.get("show") == "resolved"
    if first:
        thread = threads.one(document, first, whole=True)
        return tab_page(request, document, "comments", threads=[thread] if thread else [], single=True)
    firsts = threads.of_plan(project, resolved_at__isnull=not resolved, **({"section__slug": slug} if slug else {}))
    return tab_page(request, document, "comments", resolved=resolved, **_paged(request, document, firsts))


def _paged(request: HttpRequest, document: Document, firsts: QuerySet[Comment]) -> dict[str, Any]:
    page = Paginator(firsts, threads.ON_A_PAGE).get_page(request.GET.get("page"))
    return {"page": page, "threads": threads.read(document, page)}


def _earlier(request: HttpRequest, project: Project, slug: str) -> HttpResponse:
    margins = threads.margins(project, threads.ON_A_PAGE, section__slug=slug, pk__lt=number(request.GET.get("before")))
    context = {"project": project, "slug": slug, "margin": margins.get(slug)}
    return render(request, "research_plans/partials/margin.html", context)


def _whole_thread(request: HttpRequest, project: Project, first: int) -> HttpResponse:
    if thread := threads.one(Document(project), first, whole=True):
        return panel(request, "thread", _("Comments"), {"project": project, "thread": thread})
    # The browser may still have a reply to it, under this name.
    return _unsent(request, project, comments.thread_gone(), kept=f"{request.user.pk}:reply:{project.pk}:{first}")


def _typed(request: HttpRequest) -> str:
    return request.POST.get("text", "").strip()


def _keeps_text(view: View) -> View:
    """Hands back what was typed even if the plan is gone or no longer shared. The view checks the role itself."""

    @login_required
    @wraps(view)
    def page(request: HttpRequest, id: int, **parts: Any) -> HttpResponse:
        try:
            project = access.plan_for(user_of(request), id, roles.VIEWER)
            return view(request, project, **parts) if project.has_sections else redirect(project)
        except Http404:
            if not _typed(request):
                raise
            message = _("This plan was deleted, or is no longer shared with you.")
            return _unsent(request, None, Problem("not_found", message, status=404))

    return page


def _unsent(request: HttpRequest, project: Project | None, problem: Problem, kept: str = "") -> HttpResponse:
    """Shows text whose thread or section is gone, in a form that can post it as a new comment on any section."""
    sections = list(project.sections.all()) if project and project.may_comment else []
    slug = request.POST.get("section")
    context: dict[str, Any] = {"project": project, "problem": problem, "typed": _typed(request), "sections": sections}
    context["chosen"] = next((section for section in sections if section.slug == slug), next(iter(sections), None))
    context["kept"] = kept or request.POST.get("kept_as", "")
    return panel(request, "unsent", _("Comments"), context, 409)  # On a 404 the page would be reloaded.


@_keeps_text
def start(request: HttpRequest, project: Project, slug: str) -> HttpResponse:
    given = request.POST or request.GET
    slug = text.one_line(request.POST.get("section", slug))  # Chosen anew, if the text's first place was gone.
    section, quote = project.sections.filter(slug=slug).first(), given.get("quote", "")
    context = {"project": project, "section": section, "quote": quote, "typed": given.get("text", "")}
    try:
        access.require(project, roles.COMMENTER)
        if not section:
            raise comments.section_gone()
        if request.method != "POST":
            return panel(request, "commenter", section.title, context)
        comment = comments.start(user_of(request), section, _typed(request), quote, once=True)
    except Problem as problem:
        if section and problem.status == 400 and "section" not in request.POST:
            return panel(request, "commenter", section.title, context | {"problem": problem}, problem.status)
        if not _typed(request):
            raise
        return _unsent(request, project, problem)
    return _thread(request, project, comment.pk)


@require_POST
@_keeps_text
def act(request: HttpRequest, project: Project, comment: int) -> HttpResponse:
    user, action = user_of(request), request.POST.get("action")
    if action == "delete":
        access.require(project, roles.COMMENTER)
        if found := comments.of_plan(project).filter(pk=comment).first():
            comments.delete(user, project, found)
        return _thread(request, project, number(request.POST.get("thread")) or (found and found.parent_id) or comment)

    def answer(found: Comment) -> HttpResponse:
        # Whatever was typed goes with the button that was pressed.
        if action == "reply" or _typed(request):
            comments.reply(user, project, found, _typed(request), once=True)
        if action in ("resolve", "reopen"):
            comments.resolve(user, project, found, resolved=action == "resolve")
        return _thread(request, project, found.parent_id or found.pk)

    return _in_thread(request, project, comment, roles.COMMENTER, answer)


@require_POST
@_keeps_text
def request_revision(request: HttpRequest, project: Project, comment: int) -> HttpResponse:
    def hand(found: Comment) -> HttpResponse:
        comments.request_revision(user_of(request), project, found, _typed(request))
        return redirect(found.section)

    return _in_thread(request, project, comment, roles.EDITOR, hand)


def _in_thread(
    request: HttpRequest, project: Project, comment: int, needs: str, do: Callable[[Comment], HttpResponse]
) -> HttpResponse:
    found = comments.of_plan(project).filter(pk=comment).first()
    try:
        access.require(project, needs)
        if not found:
            raise comments.thread_gone()
        return do(found)
    except Problem as problem:
        if found and project.may_comment and problem.status != 404:
            return _thread(request, project, found.parent_id or found.pk, problem)
        if not _typed(request):
            raise
        return _unsent(request, project, problem)


def _thread(request: HttpRequest, project: Project, first: int, problem: Problem | None = None) -> HttpResponse:
    if not request.headers.get("HX-Request") and not problem:
        address = reverse("comments", args=[project.pk])
        return redirect(f"{address}?thread={first}" if threads.of_plan(project, pk=first).exists() else address)
    thread, typed = threads.one(Document(project), first), _typed(request) if problem else ""
    context = {"project": project, "thread": thread, "problem": problem, "typed": typed}
    return panel(request, "thread", _("Comments"), context, problem.status if problem else 200)


@written_plan(to_change=roles.VIEWER)
def changes(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        news.mark_seen(user_of(request), project)
        return redirect(project)
    document, found = Document(project), news.of(user_of(request), project)
    diffs = [
        (change.section, [(edit, history.compare(document, edit.old, edit.new)) for edit in change.edits])
        for change in found.changes
    ]
    discussed = _paged(request, document, threads.of_plan(project, pk__in=found.thread_ids))
    news.look(user_of(request), project)
    return tab_page(request, document, "changes", news=found, diffs=diffs, **discussed)
