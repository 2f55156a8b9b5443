"""Members and links, and what a link opens."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from research_plans import access, roles
from research_plans.collaboration import members
from research_plans.document import Document
from research_plans.exports import download
from research_plans.models import Project
from research_plans.views.citing import source_panel
from research_plans.views.drawing import draw
from research_plans.views.pages import number
from research_plans.views.tabs import tab_page, written_plan
from shamra.accounts.access import user_of
from shamra.errors import BadInput, Problem

DAYS = (1, 7, 30, 365)


@written_plan(to_change=roles.OWNER)
def share(request: HttpRequest, project: Project) -> HttpResponse:
    problem = None
    if request.method == "POST":
        try:
            messages.success(request, _act(request, project))
            return redirect("share", project.pk)
        except BadInput as refusal:
            problem = refusal
    links = [(link, request.build_absolute_uri(link.get_absolute_url())) for link in project.links.all()]
    context: dict[str, Any] = {"members": project.members.select_related("user"), "problem": problem}
    context |= {"links": links if project.is_own else [], "roles": roles.GRANTABLE, "days": DAYS}
    return tab_page(request, Document(project), "share", 400 if problem else 200, **context)


def _act(request: HttpRequest, project: Project) -> str:
    given = request.POST
    action, role = given.get("action"), given.get("role", "")
    if action == "revoke":
        project.links.filter(pk=number(given.get("link"))).delete()
        return _("The link no longer works.")
    if action == "remove":
        members.remove(get_object_or_404(project.members, pk=number(given.get("member"))))
        return _("The plan is no longer shared with them.")
    if role not in roles.GRANTABLE and (action, role) != ("link", roles.READER):
        raise BadInput("invalid_input", _("Choose one of: %(choices)s.") % {"choices": ", ".join(roles.GRANTABLE)})
    if action == "link":
        days = min(number(given.get("days")), max(DAYS))
        members.make_link(project, role, timezone.now() + timedelta(days=days) if days else None)
        return _("The link is ready to copy.")
    member = members.share(project, given.get("name", ""), role)
    return _("Shared with %(name)s.") % {"name": member.user.get_username()}


@require_POST
@written_plan(to_change=roles.VIEWER)
def leave(request: HttpRequest, project: Project) -> HttpResponse:
    if not (member := project.members.filter(user=user_of(request)).first()):
        raise Problem("forbidden", _("This plan is already yours."), status=403)
    members.remove(member)
    return redirect("shared-with-me")


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if not request.user.is_authenticated:
        messages.info(request, _("Sign in to open the invitation to a plan."))
        return redirect_to_login(request.get_full_path())
    if request.method == "POST":
        return redirect(members.accept(user_of(request), token))
    return render(request, "research_plans/invitation.html", {"link": access.link_for(token, invites=True)})


def _unlisted(response: HttpResponse) -> HttpResponse:
    response["X-Robots-Tag"] = "noindex, nofollow"
    return response


@require_safe
@never_cache
def public_plan(request: HttpRequest, token: str) -> HttpResponse:
    project = access.plan_behind(token)
    context = {"project": project, "drawn": draw(project), "formats": download.FORMATS}
    return _unlisted(render(request, "research_plans/public.html", context))


@require_safe
@never_cache
def public_source(request: HttpRequest, token: str, key: str) -> HttpResponse:
    return _unlisted(source_panel(request, access.plan_behind(token), key))


@require_safe
@never_cache
def public_export(request: HttpRequest, token: str, extension: str) -> HttpResponse:
    return _unlisted(download.response(request, access.plan_behind(token), extension))
