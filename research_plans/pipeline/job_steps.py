"""Carries out a job: checking a plan's citations, reviewing it, rewriting one section, or searching again."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from discovery.services import check_dois
from discovery.values import Record
from research_plans.agents import revision, rewriter
from research_plans.agents.citation import Checker
from research_plans.citations import markup
from research_plans.editing import doi_checks, proposals, versions
from research_plans.editing.design import stale_parts
from research_plans.models import Job, Project, Proposal, Section, SectionVersion
from research_plans.pipeline import research
from research_plans.review import sentences
from research_plans.review.defects import WHOLE_SECTION, Text
from research_plans.values import Change, Check, Defect, Draft
from shamra.batches import in_groups
from shamra.llm.failures import ModelError
from shamra.llm.gateway import Gateway
from shamra.providers import current
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.parallel import Task
from shamra.runs.usage import metered_model

REGISTRY_TIMEOUT = 90  # Seconds. It can be long, since no plan is waiting for these look-ups.
DOIS_A_TRANSACTION = 50
REMEDIES = {
    "wrong_language": "Translate it faithfully into the plan's language.",
    "section_short": "Develop its points to about {} words, adding no new decision.",
    "section_long": "Tighten it to about {} words, keeping every point.",
}
Span = tuple[int, int] | None
Repairs = Mapping[str, tuple[Sequence[Change], Sequence[Check]]]  # By section: its changes, and their checks.


def advance(lease: Lease) -> None:
    if not (job := Job.objects.filter(run=lease.run).select_related("project").first()):
        raise LeaseLost
    lease.subject = Project.objects.filter(pk=job.project_id)
    if job.kind == Job.Kind.SEARCH:
        return _JobRunner(lease, job).search()
    if job.kind == Job.Kind.REWRITE:
        _JobRunner(lease, job).rewrite()
    _JobRunner(lease, job).check()
    if job.kind == Job.Kind.REVIEW:
        _JobRunner(lease, job).review()


class _JobRunner:
    """Runs one stage of a job on a fresh copy of the plan. Finished parts are recorded, and skipped on resuming."""

    def __init__(self, lease: Lease, job: Job) -> None:
        self.lease, self.job, self.project = lease, job, job.project
        self.project.refresh_from_db()
        self.sections = {s.slug: s for s in self.project.sections.select_related("current") if s.word_target}
        self.context, self.inbox = versions.context_of(self.project), parallel.Inbox()

    @cached_property
    def llm(self) -> Gateway:
        return metered_model(self.lease, self.project.pk)

    @property
    def checker(self) -> Checker:
        return versions.checker_of(self.context, self.llm)

    def run(self, parts: Mapping[str, Task[Any]]) -> None:
        def save(name: str, result: object) -> None:
            parts[name].saves(result)
            self.job.finished_parts.append(name)
            self.job.save(update_fields=["finished_parts"])

        left = [Task(parts[name].does, partial(save, name)) for name in parts if name not in self.job.finished_parts]
        parallel.side_by_side(self.lease, left, limit=current.calls_at_once(), inbox=self.inbox)

    def search(self) -> None:
        llm = self.llm if self.project.may_use_a_model else None

        def save(found: tuple[research.Round, research.Round]) -> None:
            self.job.found = research.save_again(self.project, found)
            self.job.save(update_fields=["found"])

        self.run(
            {"search": Task(partial(research.search_again, self.lease, self.project, llm, self.job.instruction), save)}
        )

    def check(self) -> None:
        chosen = [s for s in self.sections.values() if s.current and self.job.section_id in (None, s.pk)]
        due = doi_checks.due(self.project, [key for section in chosen for key in markup.cited_keys(section.markdown)])
        parts: dict[str, Task[Any]] = {}
        if due:
            parts["dois"] = Task(partial(self.look_up, due), lambda nothing: None)
        for section in chosen if self.project.may_use_a_model and self.job.kind != Job.Kind.REWRITE else ():
            reads_all = self.job.section_id is None  # The user asked for it, so uncited sentences are read too.
            if reads_all or any(found.is_due for found in versions.text_of(section).checks):
                checker = replace(self.checker, tolerates_failures=False, reads_all=reads_all)
                judge = partial(self.judge, section, checker, versions.findings(section))
                parts[f"check {section.current_id}"] = Task(judge, partial(self.save_checks, section))
        self.run(parts)

    def look_up(self, records: dict[str, Record]) -> None:
        for some in in_groups(list(check_dois(records, REGISTRY_TIMEOUT).items()), DOIS_A_TRANSACTION):
            self.inbox.post(doi_checks.store, self.project, dict(some))

    def judge(self, section: Section, checker: Checker, known: Sequence[Check]) -> list[Check]:
        checker = replace(checker, fatal_errors=[])
        checks = checker.check(section.markdown, known)
        if checker.fatal_errors:  # The job fails, and the plan keeps both what was judged and what was not.
            self.inbox.post(self.save_checks, section, checks)
            raise checker.fatal_errors[0]
        return checks

    def save_checks(self, section: Section, checks: Sequence[Check]) -> None:
        assert section.current
        versions.record(section.current, checks)
        versions.mark_changed(self.fresh(section))

    def fresh(self, section: Section) -> Section:
        return self.project.sections.select_related("current").get(pk=section.pk)

    def rewrite(self) -> None:
        [section] = (section for section in self.sections.values() if section.pk == self.job.section_id)
        earlier = self.job.redoes
        remedy = REMEDIES.get(earlier.code) if earlier else None  # It came from a review, and has no instruction.
        drafting = self.drafting(section, remedy.format(section.word_target) if remedy else self.job.instruction)
        own = versions.own_sentences(section)
        context = replace(self.context, typed=f"{self.context.typed}\n{self.job.instruction}")

        def write() -> tuple[versions.Checked, list[Check]]:
            draft, checks = drafting()
            return versions.checked(context, draft), checks

        def save(ready: versions.Checked, checks: list[Check]) -> None:
            now, draft = self.fresh(section), ready.draft
            replaced = now.proposals.filter(pk=self.job.redoes_id or 0, status=Proposal.Status.OPEN).first()
            if replaced and draft.markdown != section.markdown:
                proposals.decide(replaced, Proposal.Status.REDONE)
                versions.mark_changed(now)
            if earlier and remedy:
                self.store_proposal(section, earlier.code, draft, checks, earlier.detail)
            elif self.job.for_comment:  # Its instruction is someone else's words.
                self.store_proposal(section, "rewrite_for_comment", draft, checks)
            elif now.current_id != section.current_id:
                self.store_proposal(section, "rewrite_overtaken", draft, checks)
            elif any(sentence not in draft.markdown for sentence in own):
                self.store_proposal(section, "rewrite_of_own_text", draft, checks)
            else:
                self.job.version = versions.add(
                    now,
                    ready,
                    SectionVersion.Action.REWRITTEN,
                    checks,
                    written_by=SectionVersion.Writer.MODEL,
                    model=self.llm.config.name,
                    user_id=self.lease.run.user_id,
                    instruction=self.job.instruction,
                    design=self.context.design,
                )
                self.job.save(update_fields=["version"])

        self.run({"rewrite": Task(write, lambda written: save(*written))})

    def drafting(self, section: Section, instruction: str) -> Callable[[], tuple[Draft, list[Check]]]:
        """Returns a task that rewrites, checks and repairs the section. Sentences that it kept are not repaired."""
        context, checker, llm = self.context, self.checker, self.llm
        own, known, findings = versions.own_sentences(section), versions.findings(section), self.project.findings()
        written = {other.title: other.markdown for other in self.sections.values() if other.current}
        template, stale = self.project.section_templates[section.slug], stale_parts(section)

        def draft_it() -> tuple[Draft, list[Check]]:
            draft = rewriter.rewrite(
                llm, context, section.brief, template, findings, written, instruction, own, stale, self.job.passage
            )
            found = replace(checker, reads_all=True).check(draft.markdown, known)
            text = Text(section.brief, section.form, draft.markdown, found)
            defects = [
                defect
                for defect in context.inspector.in_sentences(text, {})
                if defect.span and not defect.code.endswith("_differs")
                if draft.markdown[defect.span[0] : defect.span[1]] not in section.markdown
            ]
            with suppress(ModelError):
                changes, checks = revision.repair(llm, context, text, defects, checker)
                return replace(draft, markdown=revision.applied(draft.markdown, changes)), [*text.checks, *checks]
            return draft, list(text.checks)

        return draft_it

    def review(self) -> None:
        texts = {slug: versions.text_of(section) for slug, section in self.sections.items() if section.current}
        defects = [*self.context.inspector.in_plan(texts), *self.retractions(texts)]
        checker = self.checker
        parts: dict[str, Task[Any]] = {"alignment": Task(partial(self.realign, texts, defects, checker), self.propose)}
        for slug, text in texts.items():
            section, own = self.sections[slug], [defect for defect in defects if defect.section == slug]
            whole = next((defect for defect in own if defect.code in WHOLE_SECTION), None)
            local = [d for d in own if d.span and not self.was_proposed(section, text.markdown[d.span[0] : d.span[1]])]
            if local and not (whole and whole.code == "wrong_language"):
                parts[f"repair {slug}"] = Task(partial(self.repair, text, local, checker), self.propose)
            elif whole and not self.was_proposed(section, text.markdown):
                drafting = self.drafting(section, REMEDIES[whole.code].format(section.word_target))
                parts[f"redraft {slug}"] = Task(drafting, partial(self.propose_redraft, section, whole))
        self.run(parts)

    def retractions(self, texts: Mapping[str, Text]) -> list[Defect]:
        retracted = {study.key for study in self.context.studies if study.record.retracted}
        return [
            Defect("retracted_source", slug, span, key)
            for slug, text in texts.items()
            for span, sentence in sentences.prose(text.markdown)
            for key in retracted & set(markup.cited_keys(sentence))
        ]

    def was_proposed(self, section: Section, before: str) -> bool:
        """Whether a change to this text is waiting or was rejected, so that it is not proposed again."""
        return section.proposals.filter(before=before).exclude(status=Proposal.Status.ACCEPTED).exists()

    def repair(self, text: Text, defects: Sequence[Defect], checker: Checker) -> Repairs:
        return {text.brief.id: revision.repair(self.llm, self.context, text, defects, checker)}

    def realign(self, texts: Mapping[str, Text], defects: Sequence[Defect], checker: Checker) -> Repairs:
        suspected = [defect for defect in defects if not defect.span and defect.code in revision.FAULTS]
        changes = revision.realignments(self.llm, self.context, texts, suspected)
        return {
            slug: revision.validated([c for c in changes if c.section == slug], self.context, text, checker)
            for slug, text in texts.items()
        }

    def propose(self, repairs: Repairs) -> None:
        for slug, (changes, checks) in repairs.items():
            section = self.sections[slug]
            for change in changes:
                if not self.was_proposed(section, section.markdown[slice(*change.span)]):
                    self.store_proposal(section, change.code, Draft(change.text), checks, change.detail, change.span)

    def propose_redraft(self, section: Section, defect: Defect, drafted: tuple[Draft, list[Check]]) -> None:
        self.store_proposal(section, defect.code, *drafted, defect.detail)

    def store_proposal(
        self, section: Section, code: str, after: Draft, checks: Sequence[Check], detail: str = "", span: Span = None
    ) -> None:
        """`after` is proposed for the `span`, or without one for the whole section, unless it equals the section."""
        if not span and after.markdown == section.markdown:
            return
        self.job.proposals.create(
            section=section,
            code=code,
            detail=detail,
            before=section.markdown[slice(*span)] if span else section.markdown,
            after=after.markdown,
            offset=span[0] if span else None,
            model=self.llm.config.name,
            checks=list(checks),
            warnings=after.notices,
            design=self.context.design,
        )
        versions.mark_changed(section)
