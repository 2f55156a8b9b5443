"""The last step of a run: the missing sections, each saved as it lands, then checked and repaired beside the rest."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from discovery.services import check_dois
from research_plans.agents import planner, revision, writer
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
from shamra.runs.parallel import Inbox, Saving

Jobs = dict[str, Callable[[], Saving]]
Action, Writer = SectionVersion.Action, SectionVersion.Writer
GATHER_SECONDS = 4  # A section's check waits this long for others, which cite the same papers and may say the same.


class Writing:
    def __init__(self, lease: Lease, project: Project, llm: Gateway | None, inbox: Inbox) -> None:
        self.lease, self.project, self.llm, self.inbox = lease, project, llm, inbox
        self.sections = [section for section in project.sections.select_related("current") if section.word_target]
        self.commission, self.templates = versions.commission_of(project), project.section_templates
        self.with_agents = project.mode == Project.Mode.AGENTS  # Quick mode promises one call.
        self.started: set[str] = set()
        self.arriving: dict[Section, str] = {}  # Filled by the writers' threads, emptied by `vet_arrivals`.
        self.vetted: dict[Section, str] = {}
        self.shown_text = False
        self.unjudged: dict[Section, float] = {}  # With the time at which its claims, if any, began to wait.
        self.judged: dict[Section, list[Check]] = {}
        # What an earlier run could not get judged. Of a section that has had its repair, only this is taken up again.
        failed = {s: {(c.key, c.claim) for c in versions.text_of(s).checks if c.has_failed} for s in self.sections}
        self.failed = {section: names for section, names in failed.items() if names}
        if not llm:
            self.assemble()

    def assemble(self) -> None:
        given = self.commission
        drafts = assemble(given.topic, given.questions, given.design, given.outline, self.templates, given.studies)
        texts = {s: versions.checked(given, drafts[s.slug]) for s in self.sections if not s.current}
        with self.lease.writing():
            for section, text in texts.items():
                self.save_draft(section, text)

    def read_briefs(self) -> None:
        fields = ("description", "key_points", "grounding_notes", "evidence_keys", "briefed")
        stored = {section.pk: section for section in self.project.sections.all()}
        for section in self.sections:
            for name in fields:
                setattr(section, name, getattr(stored[section.pk], name))
        self.commission = replace(self.commission, outline=[section.brief for section in stored.values()])

    def possible(self, busy: bool) -> Jobs:
        """The jobs that can start now, and have not yet."""
        missing = [section for section in self.sections if not section.current and section.form != "summary"]
        in_order = bool(self.llm and self.llm.at_once == 1)
        jobs: Jobs = {}
        for section in self.sections:
            briefed = all(other.briefed for other in self.sections) if in_order else section.briefed
            if not section.current and briefed and not (missing and section.form == "summary"):
                if self.is_new(name := f"write {section.slug}"):
                    jobs[name] = partial(self.write, section, self.project.findings())
            elif section.current and self.is_due(section) and self.is_new(f"check {section.slug}"):
                self.unjudged[section] = time.monotonic() if markup.cited_keys(section.markdown) else math.inf
        if self.unjudged and not self.gains_by_waiting(missing if busy or jobs else []):
            sections, self.unjudged = list(self.unjudged), {}
            known = [finding for section in sections for finding in versions.findings(section)]
            jobs[f"judge {sections[0].slug}"] = partial(self.judge, sections, known)
        for section in (section for section in self.sections if section in self.judged):
            earlier = (other for other in self.sections if other.current and other.position < section.position)
            others = {other.slug: Text(other.brief, other.form, other.markdown) for other in earlier}
            own = [*versions.own_sentences(section), *self.project.not_citations]
            jobs[f"repair {section.slug}"] = partial(self.repair, section, self.judged.pop(section), others, own)
        if not missing and self.is_new("dois"):
            cited = [key for section in self.sections for key in markup.cited_keys(section.markdown)]
            due = doi_checks.due(self.project, cited)
            jobs["dois"] = lambda: partial(doi_checks.store, self.project, check_dois(due) if due else {})
        return jobs

    def is_due(self, section: Section) -> bool:
        return bool(section.current and not section.current.reviewed) or section in self.failed

    def gains_by_waiting(self, coming: Sequence[Section]) -> bool:
        """Claims wait a little for other claims. A section without any waits for a call that it can share."""
        if (since := min(self.unjudged.values())) == math.inf:
            return bool(coming)
        more_will_cite = any(self.templates[section.slug].evidence != "none" for section in coming)
        return more_will_cite and time.monotonic() <= since + GATHER_SECONDS

    def is_new(self, name: str) -> bool:
        new = name not in self.started
        self.started.add(name)
        return new

    def write(self, section: Section, findings: Sequence[Finding]) -> Saving:
        assert self.llm
        brief, template = section.brief, self.templates[section.slug]
        evidence = planner.evidence_for(brief, template, self.commission.design, findings, self.commission.studies)
        finished = {
            other.title: other.markdown for other in self.sections if other.current and self.bears_on(other, section)
        }

        def on_text(so_far: str) -> None:
            self.arriving[section] = so_far
            if so_far and not self.shown_text:  # The first words do not wait for the next flush.
                self.shown_text = True
                self.inbox.post(self.show_first_words)

        draft = writer.write_section(
            self.llm, self.commission, brief, template, evidence, finished, on_text, mend=self.with_agents
        )
        return partial(self.save_draft, section, versions.checked(self.commission, draft))

    def bears_on(self, other: Section, section: Section) -> bool:
        """A section follows on from those before it. An abstract sums up all but the review, whose cited sentences no
        other writer sees."""
        if section.form != "summary":
            return other.form == "prose" and other.position < section.position
        return other.form == "prose" and self.templates[other.slug].evidence != "all"

    def judge(self, sections: Sequence[Section], known: Sequence[Check]) -> Saving:
        checker = replace(versions.checker_of(self.commission, self.llm), halts=[], reads_all=True)
        found = dict(zip(sections, checker.check_each([s.markdown for s in sections], known), strict=True))

        def save() -> None:
            for section, checks in found.items():
                assert section.current
                versions.record(section.current, checks)
                if not checker.halts:
                    self.judged[section] = list(versions.text_of(section).checks)

        if checker.halts:
            self.inbox.post(save)
            raise checker.halts[0]
        return save

    def repair(self, section: Section, checks: Sequence[Check], others: dict[str, Text], own: list[str]) -> Saving:
        """Once, and never the author's `own` sentences. If a call fails, the draft stands with its flags."""
        assert self.llm and section.current
        text = Text(section.brief, section.form, section.markdown, checks)
        if section.current.reviewed:
            again = [check for check in checks if (check.key, check.claim) in self.failed[section]]
            defects = list(of_citations(section.slug, text.markdown, again, self.commission.studies))
        else:
            defects = self.commission.inspector.in_sentences(text, others)
        defects = [d for d in defects if d.span and text.markdown[d.span[0] : d.span[1]] not in own]
        checker = replace(versions.checker_of(self.commission, self.llm), patient=False)
        try:
            changes, known = revision.mend(self.llm, self.commission, text, defects, checker)
        except ModelError as error:
            if error.cause in HALTS_THE_WORK:
                raise
            return partial(self.save_repair, section, None, [], str(error))
        repaired = (
            versions.checked(self.commission, Draft(revision.applied(text.markdown, changes))) if changes else None
        )
        return partial(self.save_repair, section, repaired, known)

    def vet_arrivals(self) -> None:
        """Apart from `flush`, so that it need not be done in a transaction, for which every other writer waits."""
        for section in list(self.arriving):
            self.vetted[section] = self.commission.vet_unfinished(self.arriving.pop(section), section.brief)

    def show_first_words(self) -> None:
        self.vet_arrivals()
        self.flush()

    def flush(self) -> None:
        drafts, self.vetted = self.vetted, {}
        if drafts := {section: draft for section, draft in drafts.items() if not section.current}:
            self.project.touch()
        for section, draft in drafts.items():
            Section.objects.filter(pk=section.pk).update(draft=draft, revision=self.project.revision)

    def save_draft(self, section: Section, text: versions.Checked) -> None:
        self.arriving.pop(section, None)
        versions.add(section, text, Action.WRITTEN, reviewed=not self.with_agents, **self._author())

    def save_repair(
        self, section: Section, repaired: versions.Checked | None, known: list[Check], failure: str = ""
    ) -> None:
        assert section.current
        if section.current.reviewed and failure:  # These stay the only ones that a retry may touch.
            versions.reopen(section.current, self.failed[section], failure)
        else:
            section.current.reviewed, section.current.repair_failure = not failure, failure
            section.current.save(update_fields=["reviewed", "repair_failure"])
        if repaired:
            versions.add(section, repaired, Action.REPAIRED, known, **self._author())
        else:
            versions.announce(section)

    def _author(self) -> dict[str, Any]:
        written_by, model = (Writer.MODEL, self.llm.config.name) if self.llm else (Writer.CODE, "")
        return {"written_by": written_by, "model": model, "user_id": self.lease.run.user_id}
