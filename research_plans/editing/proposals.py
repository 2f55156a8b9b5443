"""Accepting and rejecting what the Revision Agent proposes."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from research_plans import versions
from research_plans.agents import revision
from research_plans.editing import jobs
from research_plans.editing.locking import changed_meanwhile, open_section
from research_plans.models import Job, Project, Proposal, SectionVersion
from research_plans.values import Change, Check, Draft, Notice
from shamra.errors import Problem


def change_in(proposal: Proposal, markdown: str) -> Change | None:
    """Where it applies in this text. None once the text that it was made for is gone."""
    if proposal.offset is None:
        asked_for = proposal.job.kind == Job.Kind.REWRITE
        spans = [(0, len(markdown))] if asked_for or markdown == proposal.before else []
    else:
        whole = {*versions.sentences_of(markdown)}
        found = re.finditer(re.escape(proposal.before), markdown)
        spans = [place.span() for place in found if proposal.before in whole or place.start() == proposal.offset]
    if not spans:
        return None
    span = min(spans, key=lambda span: abs(span[0] - (proposal.offset or 0)))
    change = Change(proposal.section.slug, span, proposal.after, proposal.code)
    if proposal.offset is not None and revision.types_a_citation(markdown, [change]):
        return None
    return change if revision.applied(markdown, [change]) else None


def status_of(proposal: Proposal) -> str:
    is_open = proposal.status == Proposal.Status.OPEN
    return "outdated" if is_open and not change_in(proposal, proposal.section.markdown) else proposal.status


def of_plan(project: Project) -> list[Proposal]:
    rows = Proposal.objects.filter(section__project=project).select_related("section__current", "job")
    return list(rows.order_by("section__position", "offset", "id"))


def waiting(project: Project) -> list[Proposal]:
    return [proposal for proposal in of_plan(project) if status_of(proposal) == Proposal.Status.OPEN]


@transaction.atomic
def accept(user: User, proposal: Proposal, base: int | None = None) -> Proposal:
    """To replace a whole section that has changed since, `base` must be the version that the user has seen."""
    section = open_section(proposal.section)
    proposal = section.proposals.get(pk=proposal.pk)
    if proposal.status == Proposal.Status.ACCEPTED:
        return proposal
    if not (change := change_in(proposal, section.markdown)):
        message = _("The text that this suggestion was made for has changed.")
        raise Problem("proposal_outdated", message, _("Review the plan again."), status=409)
    whole = proposal.offset is None
    if whole and section.markdown != proposal.before and base != section.current_id:
        raise changed_meanwhile()
    asked_for = proposal.job.kind == Job.Kind.REWRITE
    versions.add(
        section,
        Draft(revision.applied(section.markdown, [change]), [Notice(**notice) for notice in proposal.warnings]),
        SectionVersion.Action.REWRITTEN if asked_for else SectionVersion.Action.REVISED,
        [Check(**check) for check in proposal.checks],
        current=True,
        written_by=SectionVersion.Writer.MODEL,
        model=proposal.model,
        user=user,
        instruction=proposal.job.instruction,
        **({"design": proposal.design} if whole else {}),
    )
    jobs.check_if_needed(user, section)
    return _decide(proposal, Proposal.Status.ACCEPTED)


@transaction.atomic
def reject(proposal: Proposal) -> Proposal:
    section = open_section(proposal.section)
    proposal = section.proposals.get(pk=proposal.pk)
    if proposal.status == Proposal.Status.ACCEPTED:
        message = _("This suggestion is already accepted.")
        raise Problem("already_accepted", message, _("Restore the earlier version from the history."), status=409)
    versions.announce(section)
    return _decide(proposal, Proposal.Status.REJECTED)


def _decide(proposal: Proposal, status: str) -> Proposal:
    proposal.status = status
    proposal.save(update_fields=["status"])
    return proposal
