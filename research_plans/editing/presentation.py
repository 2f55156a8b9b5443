"""How a plan is set out: its citation style, its cover and its references' details. None of it calls a model."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from research_plans.editing import cover
from research_plans.editing.evidence import handles
from research_plans.editing.locks import locked, open_plan
from research_plans.models import Evidence, Project


@transaction.atomic
def change(
    project: Project, style: str | None = None, researcher: str | None = None, values: Mapping[str, str] | None = None
) -> None:
    """What is None stays as it is, and so does a field of the cover that is not named."""
    project = locked(project)
    cover.check(project.plan_template, values or {})
    project.store(
        style=style or project.style,
        researcher=researcher or project.researcher,
        cover={**project.cover, **(values or {})},
    )
    project.sections.update(revision=project.revision)


def correct(evidence: Evidence, corrections: Mapping[str, Any]) -> None:
    handles(evidence.project)  # As they are before it.
    with transaction.atomic():
        project = open_plan(evidence.project)
        evidence.refresh_from_db()
        evidence.corrections = {**(evidence.corrections or {}), **corrections}
        evidence.save(update_fields=["corrections"])
        project.touch()
