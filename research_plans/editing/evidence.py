"""Stores the papers that a search gave a plan, and gives each the handle by which the editor cites it."""

from collections.abc import Mapping

from django.db import transaction

from discovery.values import Record
from research_plans.agents import retrieval
from research_plans.citations import editor_text
from research_plans.editing.locks import locked
from research_plans.models import Evidence, Project


def handles(project: Project) -> dict[str, str]:
    """The handles by key. Each is stored when first needed, since unsaved text in an editor may then use it."""
    named = dict(project.evidence.values_list("key", "handle"))
    if all(named.values()):
        return named
    with transaction.atomic():
        held = list(locked(project).evidence.all())
        named = editor_text.handles([paper.study for paper in held], {p.key: p.handle for p in held if p.handle})
        new = [Evidence(pk=paper.pk, handle=named[paper.key]) for paper in held if not paper.handle]
        Evidence.objects.bulk_update(new, ["handle"])
    return named


def set_papers(project: Project, relevance: Mapping[Record, float]) -> None:
    """Replaces the evidence with what a search found. A paper that was unticked before stays unticked."""
    unticked = set(project.evidence.values_list("key", flat=True))
    project.evidence.all().delete()
    Evidence.objects.bulk_create(
        Evidence(project=project, key=key, record=record, relevance=relevance[record], included=key not in unticked)
        for key, record in zip(retrieval.keys_for(list(relevance)), relevance, strict=True)
    )
