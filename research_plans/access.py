"""Who may open a plan: its owner and its members. Anyone else, even an administrator, gets a 404."""

from django.contrib.auth.models import User
from django.db.models import F, QuerySet, Value
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from research_plans.models import Link, Project, Section, roles
from shamra.errors import Problem
from shamra.runs.models import Run


def plans_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(owner=user).select_related("run", "owner")


def shared_with(user: User) -> QuerySet[Project]:
    shared = Project.objects.filter(members__user=user).select_related("run", "owner")
    return shared.annotate(role=F("members__role"), reader_id=Value(user.pk))  # type: ignore[no-redef]


def plan_for(user: User, project_id: int, needs: str = roles.OWNER) -> Project:
    project = plans_of(user).filter(pk=project_id).first() or get_object_or_404(shared_with(user), pk=project_id)
    require(project, needs)
    return project


def is_reader(project: Project, user_id: int) -> bool:
    """Whether this user is the one who is looking. A cached rendering that members share knows only their role."""
    return user_id == (project.owner_id if project.is_own else getattr(project, "reader_id", None))


def plan_for_poll(user: User, project_id: int) -> Project:
    """Loads, in one query, only the columns that tell whether the plan has changed. Pages poll every second."""
    query = """
        SELECT project.id, revision, goal, design, project.created_at, run_id, run.status AS run_status,
            CASE WHEN owner_id = %(user)s THEN %(owner)s ELSE member.role END AS role
        FROM research_plans_project project LEFT JOIN runs_run run ON run.id = run_id
        LEFT JOIN research_plans_membership member ON member.project_id = project.id AND member.user_id = %(user)s
        WHERE project.id = %(plan)s AND (owner_id = %(user)s OR member.id IS NOT NULL)
    """
    for project in Project.objects.raw(query, {"user": user.pk, "owner": roles.OWNER, "plan": min(project_id, 2**62)}):
        project.run = Run(pk=project.run_id, status=project.run_status) if project.run_id else None  # type: ignore[attr-defined]
        return project
    raise Http404


def require(project: Project, needs: str) -> None:
    if not roles.allows(project.role, needs):
        advice = _("Only its owner can.") if needs == roles.OWNER else _("Ask its owner for another role.")
        raise Problem("forbidden", _("Your role in this plan does not allow that."), advice, status=403)


def section_for(user: User, project_id: int, slug: str, needs: str = roles.EDITOR) -> Section:
    """A section that holds text, which excludes the reference list: code builds that."""
    sections = plan_for(user, project_id, needs).sections.select_related("current").exclude(form="references")
    return get_object_or_404(sections, slug=slug)


def link_for(token: str, *, invites: bool) -> Link:
    link = Link.objects.filter(token=token, project__owner__is_active=True).select_related("project__run").first()
    if not link or link.invites != invites or link.has_expired:
        message = _("This link has expired, or was used or revoked.")
        raise Problem("not_found", message, _("Ask the plan's owner for a new one."), status=404)
    return link


def plan_of_link(token: str) -> Project:
    link = link_for(token, invites=False)
    link.project.role, link.project.shared_at = roles.READER, link.get_absolute_url()
    return link.project
