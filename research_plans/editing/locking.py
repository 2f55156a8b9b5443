"""Call these inside a transaction. One row lock, the plan's, orders all changes to it."""

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from research_plans.models import Project, Section
from shamra.errors import Problem


def locked(project: Project) -> Project:
    return get_object_or_404(Project.objects.select_for_update(), pk=project.pk)


def open_plan(project: Project) -> Project:
    project = locked(project)
    if project.is_busy:
        raise Problem(
            "still_running", _("The plan is still being written."), _("Wait for it, or cancel it."), status=409
        )
    require_sections(project)
    return project


def require_sections(project: Project) -> None:
    if not project.has_sections:
        raise Problem("not_written", _("The plan has no sections yet."), _("Write the plan first."), status=409)


def open_section(section: Section) -> Section:
    return get_object_or_404(open_plan(section.project).sections.select_related("current"), pk=section.pk)


def changed_meanwhile() -> Problem:
    message = _("The section has changed since you opened it.")
    return Problem("edit_conflict", message, _("Look at its present text, and try again."), status=409)
