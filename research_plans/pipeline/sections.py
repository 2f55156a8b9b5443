"""The end of a plan's run: writes the missing sections, and checks and repairs each while others are being written."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from discovery.services import check_dois
from research_plans.agents import added_papers, planner, revision, writer
from research_plans.citations import markup
from research_plans.editing import doi_checks, versions
from research_plans.evidence_mode.sections import assemble
from research_plans.models import Project, Section, SectionVersion
from research_plans.review.defects import Text
from research_plans.review.sentences import of_citations
from research_plans.values import Check, Draft, Finding
from shamra.llm.failures import HALTS_THE_WORK, ModelError
from shamra.llm.gateway import Gateway
from shamra.runs.leases import Lease
from shamra.runs.parallel import Inbox, Task

Action, Writer = SectionVersion.Action, SectionVersion.Writer
GATHER_SECONDS = 4  # A section's check waits this long for others, which cite the same papers and may say the same.


@dataclass(frozen=True)
class Repair:
    text: versions.Checked | None = None  # None if nothing was changed.
    checks: Sequence[Check] = ()  # A model's, of the new sentences.
    failure: str = ""


class SectionWriter:
    def __init__(self, lease: Lease, project: Project, llm: Gateway | None, inbox: Inbox) -> None:
        self.lease, self.project, self.llm, self.inbox = lease, project, llm, inbox
        self.sections = [section for section in project.sections.select_related("current") if section.word_target]
        self.context, self.templates = versions.context_of(project), project.section_templates
        self.with_agents = project.mode == Project.Mode.AGENTS  # Quick mode promises one call.
        self.unstarted = [section for section in self.sections if not section.current]
        self.checked: set[Section] = set()  # Or being checked.
        self.dois_asked = False
        self.arriving: dict[Section, str] = {}  # Filled by the writers' threads, emptied by `sanitise_streamed_text`.
        self.sanitised: dict[Section, str] = {}
        self.shown_text = False
        self.unjudged: dict[Section, float] = {}  # With the time at which its claims, if any, began to wait.
        self.judged: dict[Section, list[Check]] = {}
        # The claims whose check failed in an earlier run. In a section already repaired, only these are retried.
        failed = {s: {(c.key, c.claim) for c in versions.text_of(s).checks if c.has_failed} for s in self.sections}
        self.failed = {section: names for section, names in failed.items() if names}
        if not llm:
            self.assemble()

    def assemble(self) -> None:
        given = self.context
        drafts = assemble(given.topic, given.questions, given.design, given.outline, self.templates, given.studies)
        texts = {s: versions.checked(given, drafts[s.slug]) for s in self.sections if not s.current}
        with self.lease.writing():
            for section, text in texts.items():
                self.save_draft(section, text)

    def read_briefs(self) -> None:
        stored = {section.pk: section for section in self.project.sections.all()}
        for section in self.sections:
            for name in (*Section.BRIEF_FIELDS, "briefed"):
                setattr(section, name, getattr(stored[section.pk], name))
        self.context = replace(self.context, outline=[section.brief for section in stored.values()])

    def possible(self, busy: bool) -> list[Task[Any]]:
        """The tasks that can start now, and have not yet."""
        missing = [section for section in self.sections if not section.current and section.form != "summary"]
        tasks: list[Task[Any]] = [*self.writes(is_last=not missing)]
        tasks += self.checks(coming=missing if busy or tasks else [])
        tasks += self.repairs()
        if not missing and not self.dois_asked:
            self.dois_asked = True
            due = doi_checks.due(self.project, [key for s in self.sections for key in markup.cited_keys(s.markdown)])
            tasks.append(Task(partial(check_dois, due) if due else dict, partial(doi_checks.store, self.project)))
        return tasks

    def writes(self, *, is_last: bool) -> Iterator[Task[versions.Checked]]:
        """Each section as soon as it has its brief, and the abstract last. With one call at a time, all in order."""
        if self.llm and self.llm.at_once == 1 and not all(section.briefed for section in self.sections):
            return
        for section in list(self.unstarted):
            if section.briefed and not section.current and (is_last or section.form != "summary"):
                self.unstarted.remove(section)
                yield Task(partial(self.write, section, self.project.findings()), partial(self.save_draft, section))

    def checks(self, coming: Sequence[Section]) -> Iterator[Task[dict[Section, list[Check]]]]:
        for section in self.sections:
            if section not in self.checked and self.is_due(section):
                self.checked.add(section)
                self.unjudged[section] = time.monotonic() if markup.cited_keys(section.markdown) else math.inf
        if self.unjudged and not self.gains_by_waiting(coming):
            sections, self.unjudged = list(self.unjudged), {}
            known = [finding for section in sections for finding in versions.findings(section)]
            yield Task(partial(self.judge, sections, known), self.save_checks)

    def repairs(self) -> Iterator[Task[Repair]]:
        for section in (section for section in self.sections if section in self.judged):
            earlier = (other for other in self.sections if other.current and other.position < section.position)
            others = {other.slug: Text(other.brief, other.form, other.markdown) for other in earlier}
            own = [*versions.own_sentences(section), *self.project.not_citations]
            repair = partial(self.repair, section, self.judged.pop(section), others, own)
            yield Task(repair, partial(self.save_repair, section))

    def is_due(self, section: Section) -> bool:
        return bool(section.current and not section.current.reviewed) or section in self.failed

    def gains_by_waiting(self, coming: Sequence[Section]) -> bool:
        """Whether to delay the check so that sections still being written can share its model call."""
        if (since := min(self.unjudged.values())) == math.inf:
            return bool(coming)
        more_will_cite = any(self.templates[section.slug].evidence != "none" for section in coming)
        return more_will_cite and time.monotonic() <= since + GATHER_SECONDS

    def write(self, section: Section, findings: Sequence[Finding]) -> versions.Checked:
        assert self.llm
        given, template = self.context, self.templates[section.slug]
        briefs = added_papers.into_briefs(given.outline, self.templates, given.design, given.studies)
        [brief] = (brief for brief in briefs if brief.id == section.slug)
        evidence = planner.evidence_for(brief, template, self.context.design, findings, self.context.studies)
        background = (other for other in self.sections if other.current and self.bears_on(other, section))
        finished = {other.title: other.markdown for other in background}

        def on_text(so_far: str) -> None:
            self.arriving[section] = so_far
            if so_far and not self.shown_text:  # The first words do not wait for the next flush.
                self.shown_text = True
                self.inbox.post(self.show_first_words)

        draft = writer.write_section(
            self.llm, self.context, brief, template, evidence, finished, on_text, repair=self.with_agents
        )
        return versions.checked(self.context, draft)

    def bears_on(self, other: Section, section: Section) -> bool:
        """Whether the writer of `section` sees `other`: earlier prose, or for an abstract all but the review."""
        if section.form != "summary":
            return other.form == "prose" and other.position < section.position
        # No other writer may see the review's cited sentences.
        return other.form == "prose" and self.templates[other.slug].evidence != "all"

    def judge(self, sections: Sequence[Section], known: Sequence[Check]) -> dict[Section, list[Check]]:
        checker = replace(versions.checker_of(self.context, self.llm), fatal_errors=[], reads_all=True)
        found = dict(zip(sections, checker.check_each([s.markdown for s in sections], known), strict=True))
        if checker.fatal_errors:  # The run fails, and the plan keeps both what was judged and what was not.
            self.inbox.post(partial(self.save_checks, to_repair=False), found)
            raise checker.fatal_errors[0]
        return found

    def save_checks(self, found: dict[Section, list[Check]], *, to_repair: bool = True) -> None:
        for section, checks in found.items():
            assert section.current
            versions.record(section.current, checks)
            if to_repair:
                self.judged[section] = list(versions.text_of(section).checks)

    def repair(self, section: Section, checks: Sequence[Check], others: dict[str, Text], own: list[str]) -> Repair:
        """Repairs the section once, leaving the author's `own` sentences alone. If the call fails, the draft stays."""
        assert self.llm and section.current
        text = Text(section.brief, section.form, section.markdown, checks)
        if section.current.reviewed:
            again = [check for check in checks if (check.key, check.claim) in self.failed[section]]
            defects = list(of_citations(section.slug, text.markdown, again, self.context.studies))
        else:
            defects = self.context.inspector.in_sentences(text, others)
        defects = [d for d in defects if d.span and text.markdown[d.span[0] : d.span[1]] not in own]
        checker = replace(versions.checker_of(self.context, self.llm), tolerates_failures=False)
        try:
            changes, known = revision.repair(self.llm, self.context, text, defects, checker)
        except ModelError as error:
            if error.cause in HALTS_THE_WORK:
                raise
            return Repair(failure=str(error))
        if not changes:
            return Repair()
        return Repair(versions.checked(self.context, Draft(revision.applied(text.markdown, changes))), known)

    def sanitise_streamed_text(self) -> None:
        """Vets the streamed text. It is separate from `flush` so that it runs outside that transaction."""
        for section in list(self.arriving):
            self.sanitised[section] = self.context.sanitise_unfinished(self.arriving.pop(section), section.brief)

    def show_first_words(self) -> None:
        self.sanitise_streamed_text()
        self.flush()

    def flush(self) -> None:
        drafts, self.sanitised = self.sanitised, {}
        if drafts := {section: draft for section, draft in drafts.items() if not section.current}:
            self.project.touch()
        for section, draft in drafts.items():
            Section.objects.filter(pk=section.pk).update(draft=draft, revision=self.project.revision)

    def save_draft(self, section: Section, text: versions.Checked) -> None:
        self.arriving.pop(section, None)
        versions.add(section, text, Action.WRITTEN, reviewed=not self.with_agents, **self._author())

    def save_repair(self, section: Section, repair: Repair) -> None:
        assert section.current
        if section.current.reviewed and repair.failure:  # A retry may then touch only these claims.
            versions.reopen(section.current, self.failed[section], repair.failure)
        else:
            section.current.reviewed, section.current.repair_failure = not repair.failure, repair.failure
            section.current.save(update_fields=["reviewed", "repair_failure"])
        if repair.text:
            versions.add(section, repair.text, Action.REPAIRED, repair.checks, **self._author())
        else:
            versions.mark_changed(section)

    def _author(self) -> dict[str, Any]:
        written_by, model = (Writer.MODEL, self.llm.config.name) if self.llm else (Writer.CODE, "")
        return {"written_by": written_by, "model": model, "user_id": self.lease.run.user_id}
