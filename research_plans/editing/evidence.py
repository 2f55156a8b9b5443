"""Brings a paper into a plan's evidence, so that it can be cited."""

from django.contrib.auth.models import User
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from discovery import access
from discovery.dedupe import same_work
from discovery.models import Hit
from discovery.records import Record
from research_plans import limits
from research_plans.agents import retrieval
from research_plans.editing.locking import open_plan
from research_plans.models import Evidence, Project
from shamra.errors import BadInput


def from_library(user: User, project: Project, paper_id: int) -> Evidence:
    return _add(project, get_object_or_404(access.papers_of(user.pk), pk=paper_id).record)


def from_search(user: User, project: Project, hit_id: int) -> Evidence:
    record = get_object_or_404(Hit, search__in=access.searches_of(user), pk=hit_id).record
    if not retrieval.citable([record]):
        message = _("Only Google Scholar has this record, and it cuts names and venues short.")
        raise BadInput("not_citable", message, _("Add the paper to your library, and cite it from there."))
    return _add(project, record)


@transaction.atomic
def _add(project: Project, record: Record) -> Evidence:
    project = open_plan(project)
    held = list(project.evidence.all())
    for evidence in held:
        if same_work(evidence.study.record, record) or evidence.study.record == record:
            return evidence
    if len(held) >= limits.MOST_EVIDENCE:
        raise BadInput("invalid_input", _("A plan holds up to %(most)s papers.") % {"most": limits.MOST_EVIDENCE})
    [key] = retrieval.keys_for([record], {evidence.key for evidence in held})
    return project.evidence.create(key=key, record=record.to_stored())
