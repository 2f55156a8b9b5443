"""A plan's run. Each step starts as soon as what it needs is stored, and is skipped if its own result is."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from discovery.sources import registry
from research_plans.agents import clarifier, planner, retrieval
from research_plans.editing.outline import chosen_at_first, set_sections
from research_plans.models import Evidence, Project
from research_plans.outlines import SectionTemplate
from research_plans.outlines.answers import standard_questions
from research_plans.pipeline.sections import Jobs, Writing
from research_plans.values import Brief, Finding, Notice, Question, StudyDesign
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Gateway
from shamra.providers import current
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.parallel import Saving
from shamra.runs.usage import metered_model

ROOMY_CONTEXT = 12_000  # Tokens, for the abstracts, the design and the analysis at once.


def advance(lease: Lease) -> None:
    if not (project := Project.objects.filter(pk=lease.run.arguments["project"]).first()):
        raise LeaseLost
    lease.subject = Project.objects.filter(pk=project.pk)
    steps = Steps(lease, project)
    try:
        steps.search()
        parallel.side_by_side(
            lease,
            {},
            lambda name, saving: saving(),
            limit=current.calls_at_once(),
            before_flush=lambda: steps.writing.vet_arrivals() if steps.writing else None,
            flush=lambda: steps.writing.flush() if steps.writing else None,
            then=steps.possible,
            inbox=steps.inbox,
        )
    finally:
        if "llm" in vars(steps) and steps.llm.shortened_a_prompt:
            project.warn(Notice("context_small"))
            steps.save()


class Steps:
    def __init__(self, lease: Lease, project: Project) -> None:
        self.lease, self.project = lease, project
        self.with_agents = project.mode == Project.Mode.AGENTS
        self.inbox = parallel.Inbox()
        self.started: set[str] = set()
        self.groups: list[list[Brief]] | None = None  # Of the briefs to be asked for.
        self.writing: Writing | None = None

    @cached_property
    def llm(self) -> Gateway:
        return metered_model(self.lease, self.project.pk)

    def call(self, agent: Callable[..., Any], *arguments: Any) -> Any:
        return parallel.call(self.lease, partial(agent, *arguments))

    def save(self, **results: Any) -> None:
        with self.lease.writing():
            self.project.store(**results)

    def search(self) -> None:
        project, topic = self.project, self.project.topic
        if project.source_reports is not None:
            return
        if project.search_plan is None:
            if self.with_agents:
                self.save(search_plan=asdict(self.call(retrieval.plan_search, self.llm, topic)))
            else:
                self.save(search_plan=asdict(retrieval.plan_search_by_statistics(topic)))
        sources = registry.sources_for(project.owner_id, project.sources, project.pk)
        fallback = [registry.build(name, project.owner_id) for name in registry.fallback(project.sources)]
        found, reports = self.call(retrieval.find_papers, project.search, sources, fallback)
        records = [ranked.record for ranked in found]
        plan = retrieval.with_enough_keywords(project.search, topic, records)
        with self.lease.writing():
            unticked = set(project.evidence.values_list("key", flat=True))
            project.evidence.all().delete()
            Evidence.objects.bulk_create(
                Evidence(
                    project=project,
                    key=key,
                    record=ranked.record.to_stored(),
                    relevance=ranked.relevance,
                    included=key not in unticked,
                )
                for key, ranked in zip(retrieval.keys_for(records), found, strict=True)
            )
            project.store(search_plan=asdict(plan), source_reports=[asdict(report) for report in reports])

    def possible(self, busy: bool) -> Jobs:
        """The jobs that can start now, and have not yet."""
        project = self.project
        jobs = {name: prepare() for name, prepare in self.planning().items() if name not in self.started}
        self.started |= set(jobs)
        if project.goal != Project.Goal.PLAN or project.design is None:
            return jobs
        if self.writing is None:
            llm = None if project.mode == Project.Mode.EVIDENCE else self.llm
            self.writing = Writing(self.lease, project, llm, self.inbox)
        return jobs | self.writing.possible(busy or bool(jobs))

    def planning(self) -> dict[str, Callable[[], Callable[[], Saving]]]:
        """What is due before the writing. Each value reads what its job needs, on this thread, and returns the job."""
        project = self.project
        analysed = project.analysis is not None or not self.with_agents or "design and analysis" in self.started
        if not analysed:
            # One call at a time gains nothing by overlapping, and a small model does better with one task.
            apart = project.goal == Project.Goal.QUESTIONS or self.llm.at_once == 1
            apart |= (self.llm.dialect.context or ROOMY_CONTEXT) < ROOMY_CONTEXT
            if apart or project.design is not None or "analysis" in self.started or not project.studies():
                return {"analysis": self.analyse}
            return {"design and analysis": self.design_and_analyse}
        if project.goal == Project.Goal.QUESTIONS:
            return {"questions": self.ask} if project.questions is None else {}
        if project.design is None:
            return {} if "design and analysis" in self.started else {"design": self.design}
        if self.groups is None:
            unbriefed = [section.brief for section in project.sections.filter(briefed=False)]
            self.groups = planner.brief_groups(unbriefed, self.templates)
        return {f"briefs {number}": partial(self.brief, group) for number, group in enumerate(self.groups)}

    @cached_property
    def templates(self) -> dict[str, SectionTemplate]:
        return self.project.section_templates

    def analyse(self) -> Callable[[], Saving]:
        analyse = partial(retrieval.analyse, self.llm, self.project.topic, self.project.studies())
        return lambda: partial(self.project.store, analysis=[asdict(finding) for finding in analyse()])

    def ask(self) -> Callable[[], Saving]:
        def save(questions: list[Question], summary: str = "") -> None:
            self.project.store(questions=[asdict(question) for question in questions], summary=summary)

        if not self.with_agents:
            return lambda: partial(save, standard_questions(self.project.language))
        clarify = partial(clarifier.clarify, self.llm, self.project.topic, self.project.findings())
        return lambda: partial(save, *clarify())

    def design(self) -> Callable[[], Saving]:
        project = self.project
        if not self.with_agents:
            return lambda: partial(self.save_design, planner.design_from_answers(project.topic, project.asked))
        settle = partial(planner.design_study, self.llm, project.topic, project.asked, project.findings(), self.purpose)
        return lambda: partial(self.save_design, settle())

    def design_and_analyse(self) -> Callable[[], Saving]:
        def post(design: StudyDesign) -> None:
            self.inbox.post(partial(self.save_design, design))

        def save(design: StudyDesign, findings: list[Finding]) -> None:
            self.save_design(design)
            self.project.store(analysis=[asdict(finding) for finding in findings])

        given = self.project.topic, self.project.asked, self.project.studies(), self.purpose
        both = partial(planner.design_and_analyse, self.llm, *given, post)
        return lambda: partial(save, *both())

    @property
    def purpose(self) -> str:
        return self.project.plan_template.name.get("en", "")

    def save_design(self, design: StudyDesign) -> None:
        """The first that arrives stands, since sections may already be following it."""
        project = self.project
        if project.design is None:
            if self.with_agents and planner.outgrows_the_evidence(design, project.topic, project.studies()):
                project.warn(Notice("narrowed"))
            set_sections(project, chosen_at_first(project, design), to_brief=self.with_agents)
            project.store(design=asdict(design))

    def brief(self, group: list[Brief]) -> Callable[[], Saving]:
        project, llm = self.project, self.llm
        outline = [section.brief for section in project.sections.all()]
        material = outline, self.templates, project.study_design, project.findings(), project.studies()

        def save(briefs: list[Brief], readable: bool = True) -> None:
            # One that came early is already being written from, and stays.
            taken = [
                project.sections.filter(slug=brief.id, briefed=False).update(
                    description=brief.description,
                    key_points=brief.key_points,
                    grounding_notes=brief.grounding_notes,
                    evidence_keys=brief.evidence_keys,
                    briefed=True,
                )
                for brief in briefs
            ]
            if any(taken) and not readable:
                project.warn(Notice("standard_briefs"))
            project.store()
            if self.writing:
                self.writing.read_briefs()

        def post(brief: Brief) -> None:
            self.inbox.post(partial(save, [brief]))

        def write() -> Saving:
            try:
                return partial(save, planner.write_briefs(llm, group, *material, project.language, post))
            except ModelError as error:
                if error.cause != Cause.BAD_JSON:
                    raise
                return partial(save, group, readable=False)  # The template's briefs are enough to write from.

        return write
