"""Comments, and what changed since the reader last looked."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from research_plans import access, history, roles
from research_plans.collaboration import comments, news
from research_plans.document import Document
from research_plans.models import Project
from research_plans.views.pages import panel
from research_plans.views.tabs import tab_page, written_plan
from shamra.accounts.access import user_of
from shamra.errors import BadInput


@written_plan()
def threads(request: HttpRequest, project: Project) -> HttpResponse:
    document, resolved = Document(project), request.GET.get("show") == "resolved"
    listed = comments.threads(document, resolved_at__isnull=not resolved)
    return tab_page(request, document, "comments", threads=listed, resolved=resolved)


@written_plan(to_change=roles.COMMENTER)
def start(request: HttpRequest, project: Project, slug: str) -> HttpResponse:
    access.require(project, roles.COMMENTER)
    section, given = get_object_or_404(project.sections, slug=slug), request.POST or request.GET
    context = {"project": project, "section": section, "quote": given.get("quote", ""), "typed": given.get("text", "")}
    if request.method != "POST":
        return panel(request, "commenter", section.title, context)
    try:
        comment = comments.start(user_of(request), section, given.get("text", ""), given.get("quote", ""))
    except BadInput as problem:
        return panel(request, "commenter", section.title, context | {"problem": problem}, problem.status)
    return _thread(request, project, comment.pk)


@require_POST
@written_plan(to_change=roles.COMMENTER)
def act(request: HttpRequest, project: Project, comment: int) -> HttpResponse:
    user, action, typed = user_of(request), request.POST.get("action"), request.POST.get("text", "")
    found = get_object_or_404(comments.of_plan(project), pk=comment)
    first = found.parent_id or found.pk
    try:
        if action == "delete":
            comments.delete(user, project, found)
        # Whatever was typed goes with the button that was pressed.
        elif action == "reply" or typed.strip():
            comments.reply(user, found, typed)
    except BadInput as problem:
        return _thread(request, project, first, problem=problem, typed=typed)
    if action in ("resolve", "reopen"):
        comments.resolve(user, found, resolved=action == "resolve")
    return _thread(request, project, first)


@require_POST
@written_plan()
def hand_over(request: HttpRequest, project: Project, comment: int) -> HttpResponse:
    found = get_object_or_404(comments.of_plan(project), pk=comment)
    if (typed := request.POST.get("text", "")).strip():
        comments.reply(user_of(request), found, typed)
    comments.hand_over(user_of(request), found)
    return redirect(found.section)


def _thread(request: HttpRequest, project: Project, first: int, **context: Any) -> HttpResponse:
    if not request.headers.get("HX-Request") and not context:
        return redirect(f"{reverse('comments', args=[project.pk])}#comment-{first}")
    context |= {"project": project, "thread": next(iter(comments.threads(Document(project), pk=first)), None)}
    return panel(request, "thread", _("Comments"), context, 400 if "problem" in context else 200)


@written_plan(to_change=roles.VIEWER)
def changes(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        news.mark_seen(user_of(request), project)
        return redirect(project)
    document, found = Document(project), news.of(user_of(request), project)
    diffs = [(change, history.compare(document, change.old_text, change.section.markdown)) for change in found.changes]
    discussed = comments.threads(document, pk__in=found.thread_ids)
    news.look(user_of(request), project)
    return tab_page(request, document, "changes", news=found, diffs=diffs, threads=discussed)
