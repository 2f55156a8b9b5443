"""Starts and stops background work on a written plan. Its model calls are charged to whoever asks."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from research_plans import limits
from research_plans.citations import markup
from research_plans.editing import doi_checks, versions
from research_plans.editing.design import stale_parts
from research_plans.editing.locks import lock_editable, lock_section, locked, still_running
from research_plans.models import Job, Policy, Project, Section
from shamra import text
from shamra.errors import BadInput, Problem
from shamra.llm.failures import Cause
from shamra.providers import current
from shamra.runs import leases
from shamra.runs.models import Run

LONGEST_THREAD = 3 * limits.LONGEST_COMMENT  # Characters of a comment thread that can serve as an instruction.


def active(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(run__status__in=Run.ACTIVE).select_related("run")


@transaction.atomic
def check(user: User, project: Project) -> Job:
    """Judge every claim that is still unchecked, and look the cited DOIs up again."""
    project = lock_editable(project)
    return active(project).filter(kind=Job.Kind.CHECK, section=None).first() or _start(user, project, Job.Kind.CHECK)


def check_if_needed(user: User, section: Section) -> None:
    """Starts a check of a changed section, if it has claims for a model to judge or DOIs to look up."""
    project = section.project
    to_judge = project.may_use_a_model and any(found.is_due for found in versions.text_of(section).checks)
    queued = project.jobs.filter(kind=Job.Kind.CHECK, section=section, run__status=Run.Status.WAITING).exists()
    if not queued and (to_judge or doi_checks.due(project, markup.cited_keys(section.markdown))):
        _start(user, project, Job.Kind.CHECK, section)


@transaction.atomic
def review(user: User, project: Project) -> Job:
    project = lock_editable(project)
    _require_a_model(project)
    return active(project).filter(kind=Job.Kind.REVIEW).first() or _start(user, project, Job.Kind.REVIEW)


@transaction.atomic
def search(user: User, project: Project, words: str = "") -> Job:
    """Search again for a written plan, for anything new or for these words. It only adds papers."""
    project, words = lock_editable(project), text.one_line(words)
    if len(words) > limits.LONGEST_TITLE:
        raise BadInput("invalid_input", _("Search with up to %(most)s characters.") % {"most": limits.LONGEST_TITLE})
    if running := active(project).filter(kind=Job.Kind.SEARCH).first():
        if running.instruction != words:
            raise still_running(_("This plan is already being searched for."))
        return running
    return _start(user, project, Job.Kind.SEARCH, instruction=words)


@transaction.atomic
def rewrite(user: User, section: Section, instruction: str, passage: str = "", **origin: Any) -> Job:
    """Without an instruction, a stale section is brought into line with the design.

    `origin` holds the job's fields for the comment that it answers, and the proposal that it redoes.
    """
    section, instruction = lock_section(section), text.clean(instruction)
    _require_a_model(section.project)
    longest = LONGEST_THREAD if origin else limits.LONGEST_INSTRUCTION
    if len(instruction) > longest and "redoes" not in origin:
        raise BadInput("invalid_input", _("An instruction holds up to %(most)s characters.") % {"most": longest})
    if not instruction and not origin and section.current and not stale_parts(section):
        raise BadInput("invalid_input", _("Say what should change, such as “shorter”."))
    asked = {"instruction": instruction, "passage": passage, **origin}
    if running := active(section.project).filter(kind=Job.Kind.REWRITE, section=section):
        if same := running.filter(**asked).first():
            return same
        raise still_running(_("This section is already being rewritten."))
    return _start(user, section.project, Job.Kind.REWRITE, section, **asked)


@transaction.atomic
def retry(user: User, job: Job) -> Job:
    project = lock_editable(job.project)
    job = project.jobs.get(pk=job.pk)
    if job.kind == Job.Kind.SEARCH and user.pk != project.owner_id:  # It searches the owner's own library.
        raise Problem("forbidden", _("Only the plan's owner can search for it."), status=403)
    if job.kind not in (Job.Kind.CHECK, Job.Kind.SEARCH):
        _require_a_model(project)
    if job.run.status in (Run.Status.FAILED, Run.Status.CANCELLED):
        if job.kind == Job.Kind.SEARCH and active(project).filter(kind=job.kind).exists():
            raise still_running(_("This plan is already being searched for."))
        job.run, job.dismissed = _run(user), False
        job.save(update_fields=["run", "dismissed"])
        project.touch()
    return job


@transaction.atomic
def cancel(job: Job) -> None:
    """Cancels a running job, or dismisses the notice of one that has ended."""
    job = locked(job.project).jobs.get(pk=job.pk)  # It may have been given a new run.
    leases.cancel(job.run)
    Job.objects.filter(pk=job.pk).update(dismissed=True)
    job.project.touch()


def cancel_all(project: Project) -> None:
    for job in active(project):
        cancel(job)


def refuse_if_evidence_only() -> None:
    if Policy.forbids_models():
        message = _("This installation's administrator allows evidence outlines only.")
        raise BadInput("evidence_only", message, _("Make an evidence outline, and write the text yourself."))


def _require_a_model(project: Project) -> None:
    refuse_if_evidence_only()
    if project.mode == Project.Mode.EVIDENCE:
        message = _("An evidence outline promises that no language model wrote in it.")
        raise BadInput("evidence_mode", message, _("Edit it yourself, or start again as a full plan."))
    if not current.model():
        raise BadInput(Cause.NOT_CONFIGURED, _("No language model is connected."))


def _run(user: User) -> Run:
    return Run.objects.create(user=user, kind="plan_job")


def _start(user: User, project: Project, kind: str, section: Section | None = None, **details: Any) -> Job:
    project.jobs.filter(kind=kind, section=section).exclude(run__status__in=Run.ACTIVE).update(dismissed=True)
    job = project.jobs.create(run=_run(user), kind=kind, section=section, **details)
    project.touch()
    return job
