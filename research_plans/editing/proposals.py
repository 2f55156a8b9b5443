"""Accepting and rejecting what the Revision Agent proposes."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from research_plans.agents import revision
from research_plans.citations import markup
from research_plans.editing import jobs, sections, versions
from research_plans.editing.locks import lock_section, present, retry_on_conflict, unchanged
from research_plans.editing.merge import Merged, merge
from research_plans.models import Job, Project, Proposal, SectionVersion
from research_plans.values import Change, Draft
from shamra.errors import BadInput, Problem


def result_of(proposal: Proposal, markdown: str) -> Merged | None:
    """The text with the proposal applied, or None if the sentence that it changes is gone."""
    if proposal.offset is None:
        return merge(proposal.before, markdown, proposal.after)
    offset, found = proposal.offset, list(re.finditer(re.escape(proposal.before), markdown))
    is_a_sentence = found and proposal.before in markup.sentences(markdown)
    if not (spans := [place.span() for place in found if is_a_sentence or place.start() == offset]):
        return None
    nearest = min(spans, key=lambda span: abs(span[0] - offset))
    change = Change(proposal.section.slug, nearest, proposal.after, proposal.code)
    result = revision.applied(markdown, [change])
    return Merged(result) if result and not revision.types_a_citation(markdown, [change]) else None


def conflicts(proposal: Proposal) -> bool:
    result = result_of(proposal, proposal.section.markdown)
    return bool(result and result.conflicts)


def of_plan(project: Project) -> QuerySet[Proposal]:
    rows = Proposal.objects.filter(section__project=project).select_related("section__current", "job__comment__author")
    return rows.order_by("section__position", F("offset").asc(nulls_first=True), "id")


def waiting(project: Project) -> QuerySet[Proposal]:
    """The open proposals, including outdated ones: each stays until somebody decides on it."""
    return of_plan(project).filter(status=Proposal.Status.OPEN)


@retry_on_conflict
def accept(user: User, proposal: Proposal, overrule: int | None = None) -> Proposal:
    """Merges the proposal into the section. If they conflict, `overrule` must be the id of the current version."""
    section = present(proposal.section)
    proposal = section.proposals.get(pk=proposal.pk)
    if proposal.status == Proposal.Status.ACCEPTED:
        return proposal
    if not (result := result_of(proposal, section.markdown)):
        message = _("The text that this suggestion was made for has changed.")
        raise Problem("proposal_outdated", message, _("Review the plan again."), status=409)
    if result.conflicts and overrule != section.current_id:
        message = _("This suggestion changes sentences that have been changed since it was made.")
        raise Problem("edit_conflict", message, _("Nothing was overwritten. Redo it on the present text."), status=409)
    sections.require_room(section, result.markdown)
    instruction = proposal.job.instruction
    ready = versions.prepare(section, Draft(result.markdown, proposal.warnings), instruction)
    with unchanged(section) as section:
        proposal.version = versions.add(
            section,
            ready,
            SectionVersion.Action.REWRITTEN if proposal.code.startswith("rewrite_") else SectionVersion.Action.REVISED,
            proposal.checks,
            current=True,
            written_by=SectionVersion.Writer.MODEL,
            model=proposal.model,
            user=user,
            instruction=instruction,
            **({"design": proposal.design} if proposal.offset is None else {}),
        )
        jobs.check_if_needed(user, section)
        proposal.section = section
        return decide(proposal, Proposal.Status.ACCEPTED)


@transaction.atomic
def reject(proposal: Proposal) -> Proposal:
    proposal = _unaccepted(proposal)
    versions.mark_changed(proposal.section)
    return decide(proposal, Proposal.Status.REJECTED) if proposal.status == Proposal.Status.OPEN else proposal


@transaction.atomic
def redo(user: User, proposal: Proposal) -> Job:
    """Repeats the request on the section's present text. The old proposal stays open until the new one exists."""
    proposal = _unaccepted(proposal)
    if proposal.offset is not None:
        message = _("Only a suggestion for a whole section can be redone.")
        raise BadInput("invalid_input", message, _("Review the plan again."))
    if proposal.status == Proposal.Status.REDONE and (done := Job.objects.filter(redoes=proposal).last()):
        return done
    job = proposal.job
    origin = {"comment_id": job.comment_id, "for_comment": job.for_comment, "redoes": proposal}
    return jobs.rewrite(user, proposal.section, job.instruction, job.passage, **origin)


def _unaccepted(proposal: Proposal) -> Proposal:
    """Locks the plan, reads the proposal again, and refuses it if it has been accepted."""
    proposal = lock_section(proposal.section).proposals.get(pk=proposal.pk)
    if proposal.status == Proposal.Status.ACCEPTED:
        message = _("This suggestion is already accepted.")
        raise Problem("already_accepted", message, _("Restore the earlier version from the history."), status=409)
    return proposal


def decide(proposal: Proposal, status: str) -> Proposal:
    """Call it with the plan locked."""
    proposal.status, proposal.decided_at = status, timezone.now()
    proposal.save(update_fields=["status", "decided_at", "version"])
    return proposal
