"""One row lock, the plan's, orders all changes to it.

New text is worked out and checked before the lock is taken: from `present`, and then stored inside `unchanged`.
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


class _Overtaken(Exception):
    pass


def locked(project: Project) -> Project:
    """Inside a transaction, as are `open_plan` and `open_section`."""
    return get_object_or_404(locks.rows(Project.objects.all()), pk=project.pk)


def open_plan(project: Project) -> Project:
    return require_editable(locked(project))


def require_editable(project: Project) -> Project:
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
    return _in(open_plan(section.project), section)


def present(section: Section) -> Section:
    """As it stands now, with no lock."""
    return _in(require_editable(get_object_or_404(Project, pk=section.project_id)), section)


def _in(project: Project, section: Section) -> Section:
    return get_object_or_404(project.sections.select_related("current"), pk=section.pk)


@contextmanager
def unchanged(section: Section) -> Iterator[Section]:
    """A transaction with the plan locked, if the section still has the text that it had when it was read."""
    with transaction.atomic():
        now = open_section(section)
        if now.current_id != section.current_id:
            raise _Overtaken
        yield now


def again_if_overtaken(change: Callable[P, T]) -> Callable[P, T]:
    """For every function that uses `unchanged`."""

    @wraps(change)
    def attempts(*args: P.args, **kwargs: P.kwargs) -> T:
        for _attempt in range(ATTEMPTS):
            with suppress(_Overtaken):
                return change(*args, **kwargs)
        raise changed_meanwhile()

    return attempts


def changed_meanwhile() -> Problem:
    message = _("The section has changed since you opened it.")
    return Problem("edit_conflict", message, _("Look at its present text, and try again."), status=409)
