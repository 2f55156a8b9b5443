"""How a plan is set out: its citation style, its cover and its references' details. None of it calls a model."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from research_plans.editing import cover, references
from research_plans.editing.evidence import handles
from research_plans.editing.locks import lock_editable, locked
from research_plans.models import Evidence, Project


def change(
    project: Project, style: str | None = None, researcher: str | None = None, values: Mapping[str, str] | None = None
) -> None:
    """Saves the given choices. An argument that is None, and a cover field that is not named, stay as they are."""
    with transaction.atomic():
        project = locked(project)
        cover.check(project.plan_template, values or {})
        filled = {**project.cover, **(values or {})}
        project.store(style=style or project.style, researcher=researcher or project.researcher, cover=filled)
        project.sections.update(revision=project.revision)
    if style:
        references.prepare(project)


def correct(evidence: Evidence, corrections: Mapping[str, Any]) -> None:
    handles(evidence.project)  # Stores the handles first, so that a corrected name or year does not change them.
    with transaction.atomic():
        project = lock_editable(evidence.project)
        evidence.refresh_from_db()
        evidence.corrections = {**(evidence.corrections or {}), **corrections}
        evidence.save(update_fields=["corrections"])
        project.touch()
