"""Who has a plan, and the links to it. The caller has checked that its owner asks."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from research_plans import access, roles
from research_plans.editing.locking import locked, require_sections
from research_plans.models import Job, Link, Membership, Project
from shamra import text
from shamra.errors import BadInput
from shamra.runs.models import Run

INVITATION_DAYS = 14
MOST_LINKS = 50


@transaction.atomic
def share(project: Project, name: str, role: str) -> Membership:
    """Sharing again changes the role."""
    name = User.normalize_username(text.one_line(name))
    alike = list(User.objects.filter(username__iexact=name, is_active=True))
    user = next((user for user in alike if user.get_username() == name or len(alike) == 1), None)
    if not user:
        message = _("There is no user named %(name)s.") % {"name": name}
        raise BadInput("unknown_user", message, _("Check the name, or send an invitation link."))
    if user.pk == project.owner_id:
        raise BadInput("invalid_input", _("This plan is already yours."))
    return _admit(locked(project), user, role)


def _admit(project: Project, user: User, role: str) -> Membership:
    require_sections(project)
    for person in (user.pk, project.owner_id):  # News starts now.
        project.visits.get_or_create(user_id=person)
    return project.members.update_or_create(user=user, defaults={"role": role})[0]


def change_role(member: Membership, role: str) -> None:
    member.role = role
    member.save(update_fields=["role"])


@transaction.atomic
def remove(member: Membership) -> None:
    """Their comments and versions stay."""
    member.project.visits.filter(user=member.user).delete()
    member.delete()


@transaction.atomic
def make_link(project: Project, role: str, expires_at: datetime | None) -> Link:
    """An invitation always expires."""
    require_sections(project := locked(project))
    if expires_at and expires_at <= timezone.now():
        raise BadInput("invalid_input", _("A link must expire in the future."))
    if project.links.count() >= MOST_LINKS:
        raise BadInput("invalid_input", _("A plan has up to 50 links. Revoke some first."))
    if role != roles.READER:
        expires_at = expires_at or timezone.now() + timedelta(days=INVITATION_DAYS)
    return project.links.create(role=role, expires_at=expires_at)


@transaction.atomic
def accept(user: User, token: str) -> Project:
    """Someone who has as much already leaves the invitation unspent."""
    project = locked(access.link_for(token, invites=True).project)
    link = access.link_for(token, invites=True)  # Again, now that nobody else can be spending it.
    member = project.members.filter(user=user).first()
    if user.pk != project.owner_id and not (member and roles.allows(member.role, link.role)):
        _admit(project, user, link.role)
        link.delete()
    return access.plan_for(user, project.pk, roles.VIEWER)


def hand_jobs_over(user_id: int) -> None:
    """What someone asked for in other people's plans stays with those plans when the account goes."""
    for job in Job.objects.filter(run__user=user_id).exclude(project__owner=user_id).select_related("project"):
        Run.objects.filter(pk=job.run_id).update(user=job.project.owner_id)
