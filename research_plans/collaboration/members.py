"""A plan's members and links. The caller checks that the user may manage them."""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from research_plans import access
from research_plans.editing.locks import locked, require_sections
from research_plans.models import Job, Link, Membership, Project, roles
from shamra import text
from shamra.database import locks
from shamra.errors import BadInput, Problem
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
    for person in (user.pk, project.owner_id):  # Both are shown the changes made from now on.
        project.visits.get_or_create(user_id=person)
    member, _is_new = project.members.get_or_create(user=user, defaults={"role": role})
    return _set_role(member, role)


@transaction.atomic
def change_role(project: Project, member_id: int, role: str, was: str = "") -> Membership:
    """Changes a member's role. `was` is the role that the page showed, so that an old page undoes no later change."""
    if not (member := locked(project).members.filter(pk=member_id).first()):
        message = _("This person was removed after you opened the page.")
        raise Problem("not_found", message, _("To let them back in, share the plan with them again."), status=404)
    if was and member.role not in (was, role):
        message = _("This person's role was changed after you opened the page.")
        raise Problem("edit_conflict", message, _("Look at their present role, and choose again."), status=409)
    return _set_role(member, role)


def _set_role(member: Membership, role: str) -> Membership:
    if not roles.allows(role, member.role):
        _close_invitations(member)
    member.role = role
    member.save(update_fields=["role"])
    return member


@transaction.atomic
def remove(project: Project, user_id: int) -> None:
    """Removes a member. Their comments and versions stay."""
    if member := locked(project).members.filter(user=user_id).first():
        _close_invitations(member)
        project.visits.filter(user=user_id).delete()
        member.delete()


def _close_invitations(member: Membership) -> None:
    """Revokes the member's own invitation, and bars them from the others, which stay valid for other people."""
    invitations = Link.objects.filter(project=member.project_id).exclude(role=roles.READER)
    invitations.filter(token=member.invitation).delete()
    for link in invitations:
        link.barred.add(member.user_id)


@transaction.atomic
def make_link(project: Project, role: str, expires_at: datetime | None, submission: UUID | None = None) -> Link:
    """Makes a read-only link or an invitation. An invitation always expires."""
    require_sections(project := locked(project))
    if submission and (repeated := project.links.filter(submission=submission, role=role).first()):
        return repeated
    if expires_at and expires_at <= timezone.now():
        raise BadInput("invalid_input", _("A link must expire in the future."))
    if project.links.count() >= MOST_LINKS:
        raise BadInput("invalid_input", _("A plan has up to 50 links. Revoke some first."))
    if role != roles.READER:
        expires_at = expires_at or timezone.now() + timedelta(days=INVITATION_DAYS)
    return project.links.create(role=role, expires_at=expires_at, submission=submission)


@transaction.atomic
def revoke(project: Project, link_id: int) -> None:
    locked(project).links.filter(pk=link_id).delete()


def invitation_for(user: User, token: str) -> Link:
    link = access.link_for(token, invites=True)
    if link.barred.contains(user):
        message = _("This invitation was made before your access to the plan was changed.")
        raise Problem("not_found", message, _("Ask the plan's owner for a new one."), status=404)
    return link


def joined_by(user: User, token: str) -> Project | None:
    """The plan, if they have accepted this invitation and are still a member."""
    member = Membership.objects.filter(user=user, invitation=token).first()
    return access.plan_for(user, member.project_id, roles.VIEWER) if member else None


@transaction.atomic
def accept(user: User, token: str) -> Project:
    """Accepting twice changes nothing. A user who already has the role, or a higher one, leaves the link unused."""
    locks.hold(Project.objects.filter(links__token=token))
    if joined := joined_by(user, token):
        return joined
    link = invitation_for(user, token)
    project = link.project
    member = project.members.filter(user=user).first()
    if user.pk != project.owner_id and not (member and roles.allows(member.role, link.role)):
        _admit(project, user, link.role)
        link.delete()
    project.members.filter(user=user).update(invitation=token)
    return access.plan_for(user, project.pk, roles.VIEWER)


def transfer_jobs(user_id: int) -> None:
    """Before an account is deleted, gives its jobs in other people's plans to those plans' owners."""
    for job in Job.objects.filter(run__user=user_id).exclude(project__owner=user_id).select_related("project"):
        Run.objects.filter(pk=job.run_id).update(user=job.project.owner_id)
