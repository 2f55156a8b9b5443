"""A lock on the plan's row serialises all changes to the plan.

New text is prepared and checked without the lock, from `present`. It is then stored inside `unchanged`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from research_plans.models import Project, Section
from shamra.database import locks
from shamra.errors import Problem

P = ParamSpec("P")
T = TypeVar("T")
ATTEMPTS = 5


class _SectionChanged(Exception):
    pass


def locked(project: Project) -> Project:
    """Locks the plan and reads it again. Like `lock_editable` and `lock_section`, it needs a transaction."""
    return get_object_or_404(locks.rows(Project.objects.all()), pk=project.pk)


def lock_editable(project: Project) -> Project:
    return require_editable(locked(project))


def require_editable(project: Project) -> Project:
    if project.is_busy:
        raise still_running(_("The plan is still being written."))
    require_sections(project)
    return project


def require_sections(project: Project) -> None:
    if not project.has_sections:
        raise Problem("not_written", _("The plan has no sections yet."), _("Write the plan first."), status=409)


def lock_section(section: Section) -> Section:
    return _in(lock_editable(section.project), section)


def present(section: Section) -> Section:
    """Reads the section again, without a lock."""
    return _in(require_editable(get_object_or_404(Project, pk=section.project_id)), section)


def _in(project: Project, section: Section) -> Section:
    return get_object_or_404(project.sections.select_related("current"), pk=section.pk)


@contextmanager
def unchanged(section: Section) -> Iterator[Section]:
    """A transaction with the plan locked, if the section still has the text that it had when it was read."""
    with transaction.atomic():
        now = lock_section(section)
        if now.current_id != section.current_id:
            raise _SectionChanged
        yield now


def retry_on_conflict(change: Callable[P, T]) -> Callable[P, T]:
    """Repeats the change if `unchanged` finds newer text. Every function that uses `unchanged` needs it."""

    @wraps(change)
    def attempts(*args: P.args, **kwargs: P.kwargs) -> T:
        for _attempt in range(ATTEMPTS):
            with suppress(_SectionChanged):
                return change(*args, **kwargs)
        raise edit_conflict()

    return attempts


def edit_conflict() -> Problem:
    message = _("The section has changed since you opened it.")
    return Problem("edit_conflict", message, _("Look at its present text, and try again."), status=409)


def still_running(message: str) -> Problem:
    return Problem("still_running", message, _("Wait for it, or cancel it."), status=409)
