"""The pages for a plan's members and links, and those that an invitation or a read-only link opens."""

from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from research_plans import access
from research_plans.collaboration import members
from research_plans.document.plan import Document
from research_plans.exports import formats
from research_plans.models import Project, roles
from research_plans.views.citations import source_panel
from research_plans.views.decorators import View, written_plan
from research_plans.views.layouts import tab_page
from research_plans.views.page_cache import render_plan
from shamra import text
from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.forms import number

DAYS = (1, 7, 30, 365)


@written_plan(to_change=roles.OWNER)
def share(request: HttpRequest, project: Project) -> HttpResponse:
    problem = None
    if request.method == "POST":
        try:
            messages.success(request, _act(request, project))
            return redirect("share", project.pk)
        except Problem as refusal:
            problem = refusal
    links = [(link, request.build_absolute_uri(link.get_absolute_url())) for link in project.links.all()]
    context: dict[str, Any] = {"problem": problem, "members": project.members.select_related("user")}
    context |= {"links": links if project.is_own else [], "roles": roles.GRANTABLE, "days": DAYS, "submission": uuid4()}
    return tab_page(request, Document(project), "share", problem.status if problem else 200, **context)


def _act(request: HttpRequest, project: Project) -> str:
    given = request.POST
    action, role, name = given.get("action"), given.get("role", ""), text.one_line(given.get("name", ""))
    if action == "revoke":
        members.revoke(project, number(given.get("link")))
        return _("The link no longer works.")
    if action == "remove":
        # By name too: since the page was loaded, they may have been removed and added again.
        meant = Q(pk=number(given.get("member"))) | Q(user__username=name)
        for member in project.members.filter(meant):
            members.remove(project, member.user_id)
        return _("The plan is no longer shared with them.")
    if role not in roles.GRANTABLE and (action, role) != ("link", roles.READER):
        raise BadInput("invalid_input", _("Choose one of: %(choices)s.") % {"choices": ", ".join(roles.GRANTABLE)})
    if action == "link":
        days = min(number(given.get("days")), max(DAYS))
        members.make_link(project, role, timezone.now() + timedelta(days=days) if days else None, _submission(request))
        return _("The link is ready to copy.")
    if "member" in given:
        member = members.change_role(project, number(given.get("member")), role, given.get("was", ""))
    else:
        member = members.share(project, name, role)
    return _("Shared with %(name)s.") % {"name": member.user.get_username()}


def _submission(request: HttpRequest) -> UUID | None:
    with suppress(ValueError):
        return UUID(request.POST.get("submission", ""))
    return None


@require_POST
@login_required
def leave(request: HttpRequest, id: int) -> HttpResponse:
    user = user_of(request)
    try:
        project = access.plan_for(user, id, roles.VIEWER)
    except Http404:
        if not _submission(request):
            raise
        return redirect("shared-with-me")  # From the plan's own page, so they have just left or been removed.
    if project.is_own:
        raise Problem("forbidden", _("This plan is already yours."), status=403)
    members.remove(project, user.pk)
    return redirect("shared-with-me")


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if not request.user.is_authenticated:
        messages.info(request, _("Sign in to open the invitation to a plan."))
        return redirect_to_login(request.get_full_path())
    if request.method == "POST":
        return redirect(members.accept(user_of(request), token))
    if joined := members.joined_by(user_of(request), token):
        return redirect(joined)
    return render(request, "research_plans/invitation.html", {"link": members.invitation_for(user_of(request), token)})


def _public(view: View) -> View:
    """Passes the view the plan of a read-only link, and keeps the reply out of caches and search engines."""

    @require_safe
    @never_cache
    def page(request: HttpRequest, token: str, **parts: str) -> HttpResponse:
        response = view(request, access.plan_of_link(token), **parts)
        response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return page


@_public
def public_plan(request: HttpRequest, project: Project) -> HttpResponse:
    context = {"project": project, "rendering": render_plan(project), "formats": formats.FORMATS}
    return render(request, "research_plans/public.html", context)


public_source, public_export = _public(source_panel), _public(formats.response)
