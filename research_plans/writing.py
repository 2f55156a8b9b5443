"""The last step of a run: the missing sections, each saved as it lands, then checked and repaired beside the rest."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings

from research_plans import doi_checks, versions
from research_plans.agents import planner, revision, writer
from research_plans.citations import markup
from research_plans.evidence_mode.sections import assemble
from research_plans.models import Project, Section, SectionVersion
from research_plans.review.defects import Text
from research_plans.values import Change, Check, Draft
from shamra.llm.failures import ModelError
from shamra.llm.gateway import Gateway
from shamra.runs import parallel
from shamra.runs.leases import Lease

Saving = Callable[[], object]  # What a job returns, for the run's own thread to do.
Action, Writer = SectionVersion.Action, SectionVersion.Writer


def write_sections(lease: Lease, project: Project, model: Callable[[], Gateway]) -> None:
    writing = _Writing(lease, project, None if project.mode == Project.Mode.EVIDENCE else model())
    if not writing.llm:
        writing.assemble()
    parallel.side_by_side(
        lease,
        writing.possible(),
        lambda name, save: save(),
        limit=settings.SHAMRA_MODEL_CONCURRENCY,
        flush=writing.flush,
        then=writing.possible,
    )


class _Writing:
    def __init__(self, lease: Lease, project: Project, llm: Gateway | None) -> None:
        self.lease, self.project, self.llm = lease, project, llm
        self.sections = [section for section in project.sections.select_related("current") if section.word_target]
        self.commission, self.findings = versions.commission_of(project), project.findings()
        self.with_agents = project.mode == Project.Mode.AGENTS  # Quick mode promises one call.
        self.started: set[str] = set()
        self.arriving: dict[Section, str] = {}  # Filled by the writers' threads, emptied by `flush`.

    def assemble(self) -> None:
        given, templates = self.commission, self.project.section_templates
        drafts = assemble(given.topic, given.questions, given.design, given.outline, templates, given.studies)
        with self.lease.writing():
            for section in (section for section in self.sections if not section.current):
                self.save_draft(section, drafts[section.slug])

    def possible(self) -> dict[str, Callable[[], Saving]]:
        """The jobs that can start now, and have not yet."""
        jobs: dict[str, Callable[[], Saving]] = {}
        body_is_written = all(section.current for section in self.sections if section.form != "summary")
        for section in self.sections if self.llm else ():
            if not section.current and (body_is_written or section.form != "summary"):
                jobs[f"write {section.slug}"] = partial(self.write, section)
            elif section.current and not section.current.reviewed and f"review {section.slug}" not in self.started:
                earlier = (other for other in self.sections if f"review {other.slug}" in self.started)
                others = {other.slug: Text(other.brief, other.form, other.markdown) for other in earlier}
                jobs[f"review {section.slug}"] = partial(self.review, section, others)
        if body_is_written and "dois" not in self.started:
            cited = [key for section in self.sections for key in markup.cited_keys(section.markdown)]
            due = doi_checks.due(self.project, cited)
            jobs["dois"] = lambda: partial(doi_checks.store, self.project, doi_checks.check(due) if due else {})
        jobs = {name: job for name, job in jobs.items() if name not in self.started}
        self.started |= set(jobs)
        return jobs

    def write(self, section: Section) -> Saving:
        assert self.llm
        brief, template = section.brief, self.project.section_templates[section.slug]
        evidence = planner.evidence_for(brief, template, self.findings, self.commission.studies)
        finished = {other.title: other.markdown for other in self.sections if other.current}
        on_text = partial(self.arriving.__setitem__, section)
        draft = writer.write_section(
            self.llm, self.commission, brief, template, evidence, finished, on_text, mend=self.with_agents
        )
        return partial(self.save_draft, section, draft)

    def review(self, section: Section, others: dict[str, Text]) -> Saving:
        """One check and one repair. If either call fails, the draft stands with its flags."""
        assert self.llm
        checker = versions.checker_of(self.commission, self.llm)
        text = Text(section.brief, section.form, section.markdown, checker.check(section.markdown))
        changes: list[Change] = []
        known: list[Check] = []
        with suppress(ModelError):
            defects = self.commission.inspector.in_sentences(text, others)
            changes, known = revision.mend(self.llm, self.commission, text, defects, checker)
        return partial(self.save_review, section, text, changes, known)

    def flush(self) -> None:
        for section in list(self.arriving):
            section.draft = self.commission.vet_unfinished(self.arriving.pop(section), section.brief)
            section.save(update_fields=["draft"])
            versions.announce(section)

    def save_draft(self, section: Section, draft: Draft) -> None:
        self.arriving.pop(section, None)
        versions.add(section, draft, Action.WRITTEN, reviewed=not self.with_agents, **self._author())

    def save_review(self, section: Section, text: Text, changes: list[Change], known: list[Check]) -> None:
        assert section.current
        versions.record(section.current, text.checks)
        section.current.reviewed = True
        section.current.save(update_fields=["reviewed"])
        if changes:
            repaired = Draft(revision.applied(text.markdown, changes))
            versions.add(section, repaired, Action.REPAIRED, known, **self._author())
        else:
            versions.announce(section)

    def _author(self) -> dict[str, Any]:
        written_by, model = (Writer.MODEL, self.llm.config.name) if self.llm else (Writer.CODE, "")
        return {"written_by": written_by, "model": model, "user_id": self.lease.run.user_id}
