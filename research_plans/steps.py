"""A plan's run. Each step loads rows, calls an agent and saves; one whose result is stored is skipped."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from django.conf import settings

from discovery.sources import registry
from research_plans import outlining
from research_plans.agents import clarifier, planner, retrieval
from research_plans.answers import standard_questions
from research_plans.models import Evidence, Project
from research_plans.values import Brief, Notice
from research_plans.writing import write_sections
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Gateway
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.usage import metered_model


def advance(lease: Lease) -> None:
    if not (project := Project.objects.filter(pk=lease.run.arguments["project"]).first()):
        raise LeaseLost
    steps = Steps(lease, project)
    try:
        steps.search()
        steps.analyse()
        if project.goal == Project.Goal.QUESTIONS:
            steps.ask()
            return
        steps.design()
        steps.brief()
        if project.goal == Project.Goal.PLAN:
            write_sections(lease, project, lambda: steps.llm)
    finally:
        if "llm" in vars(steps) and steps.llm.shortened_a_prompt:
            project.warn(Notice("context_small"))
            steps.save()


class Steps:
    def __init__(self, lease: Lease, project: Project) -> None:
        self.lease, self.project = lease, project
        self.with_agents = project.mode == Project.Mode.AGENTS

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

    def analyse(self) -> None:
        if self.with_agents and self.project.analysis is None:
            findings = self.call(retrieval.analyse, self.llm, self.project.topic, self.project.studies())
            self.save(analysis=[asdict(finding) for finding in findings])

    def ask(self) -> None:
        project = self.project
        if project.questions is None:
            questions, summary = standard_questions(project.language), ""
            if self.with_agents:
                questions, summary = self.call(clarifier.clarify, self.llm, project.topic, project.findings())
            self.save(questions=[asdict(question) for question in questions], summary=summary)

    def design(self) -> None:
        project = self.project
        if project.design is not None:
            return
        if self.with_agents:
            design = self.call(planner.design_study, self.llm, project.topic, project.asked, project.findings())
            if planner.outgrows_the_evidence(design, project.topic, project.studies()):
                project.warn(Notice("narrowed"))
        else:
            design = planner.design_from_answers(project.topic, project.asked)
        with self.lease.writing():
            outlining.set_sections(project, outlining.chosen_at_first(project, design), to_brief=self.with_agents)
            project.store(design=asdict(design))

    def brief(self) -> None:
        project = self.project
        sections = list(project.sections.all())
        groups = planner.brief_groups([section.brief for section in sections if not section.briefed])
        if not groups:
            return
        llm, outline = self.llm, [section.brief for section in sections]
        material = outline, project.section_templates, project.study_design, project.findings(), project.studies()

        def write(group: list[Brief]) -> list[Brief] | None:
            try:
                return planner.write_briefs(llm, group, *material, project.language)
            except ModelError as error:
                if error.cause != Cause.BAD_JSON:
                    raise
                return None  # The template's briefs are enough to write from.

        def save(number: int, briefs: list[Brief] | None) -> None:
            if briefs is None:
                project.warn(Notice("standard_briefs"))
            for brief in briefs or groups[number]:
                project.sections.filter(slug=brief.id).update(
                    description=brief.description,
                    key_points=brief.key_points,
                    grounding_notes=brief.grounding_notes,
                    evidence_keys=brief.evidence_keys,
                    briefed=True,
                )
            project.store()

        jobs = {number: partial(write, group) for number, group in enumerate(groups)}
        parallel.side_by_side(self.lease, jobs, save, limit=settings.SHAMRA_MODEL_CONCURRENCY)
