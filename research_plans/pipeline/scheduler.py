"""Carries out a plan's run: every step whose result is missing, up to the plan's goal, and then the writing.

Each result is stored as it arrives, so a retry, a restart and the next stage are all the same operation.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from research_plans.editing import references
from research_plans.models import Project
from research_plans.pipeline.sections import SectionWriter
from research_plans.pipeline.steps import BEFORE_WRITING, STEPS, Given, Result, Step, stored
from research_plans.values import Notice
from shamra.llm.gateway import Gateway
from shamra.providers import current
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.parallel import Task
from shamra.runs.usage import metered_model


def advance(lease: Lease) -> None:
    lease.subject = Project.objects.filter(pk=lease.run.arguments["project"])
    if not (project := lease.subject.first()):
        raise LeaseLost
    scheduler = Scheduler(lease, project)
    try:
        parallel.side_by_side(
            lease,
            limit=current.calls_at_once(),
            before_flush=lambda: scheduler.writer.sanitise_streamed_text() if scheduler.writer else None,
            flush=lambda: scheduler.writer.flush() if scheduler.writer else None,
            then=scheduler.possible,
            inbox=scheduler.inbox,
        )
        if scheduler.writer:
            references.prepare(project)
    finally:
        if "llm" in vars(scheduler) and scheduler.llm.shortened_a_prompt:
            project.warn(Notice("context_small"))
            with lease.writing():
                project.store()


class Scheduler:
    def __init__(self, lease: Lease, project: Project) -> None:
        self.lease, self.project, self.inbox = lease, project, parallel.Inbox()
        self.promised: set[Result] = set()  # By the steps that have started. One that fails is not tried again.
        self.writer: SectionWriter | None = None

    @cached_property
    def llm(self) -> Gateway:
        return metered_model(self.lease, self.project.pk)

    def possible(self, busy: bool) -> list[Task[Any]]:
        """The tasks that can start now, and have not yet."""
        project, has = self.project, stored(self.project)
        tasks = list(self.due_steps(has))
        if project.goal != Project.Goal.PLAN or not has >= BEFORE_WRITING:
            return tasks
        if self.writer is None:
            llm = None if project.mode == Project.Mode.EVIDENCE else self.llm
            self.writer = SectionWriter(self.lease, project, llm, self.inbox)
        return tasks + self.writer.possible(busy or bool(tasks))

    def due_steps(self, has: set[Result]) -> Iterator[Task[Any]]:
        project = self.project
        for step in STEPS:
            if not step.needs <= has or step.gives & (has | self.promised):
                continue
            llm = self.llm if project.mode == Project.Mode.AGENTS else None
            if step.when(project, llm):
                self.promised |= step.gives
                save, outline = partial(self.save, step), [section.brief for section in project.sections.all()]
                early = partial(self.inbox.post, save)
                given = Given(project, llm, project.studies(), project.findings(), outline, self.lease, early)
                yield from (Task(partial(step.does, replace(given, group=some)), save) for some in step.groups(project))

    def save(self, step: Step, result: object) -> None:
        step.saves(self.project, result)
        self.promised -= step.gives & {Result.GAP}  # It is due again if the design has changed under it.
        if self.writer and Result.BRIEFS in step.gives:
            self.writer.read_briefs()
