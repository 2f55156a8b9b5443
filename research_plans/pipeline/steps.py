"""The steps that come before a plan's writing. `STEPS`, at the end, says what each needs, does and saves.

A step *does* its slow work on a thread of its own, from values that were read for it. What it returns is then *saved*
on the run's own thread, in one transaction.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from discovery.services import Retrieved, find_papers
from research_plans.agents import clarifier, planner, retrieval
from research_plans.editing import evidence
from research_plans.editing.outline import chosen_at_first, set_sections
from research_plans.models import Project, Section
from research_plans.outlines.answers import standard_questions
from research_plans.values import Brief, Finding, Notice, Question, SearchPlan, Study, StudyDesign
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Gateway
from shamra.runs.leases import Lease

ROOMY_CONTEXT = 12_000  # Tokens, for the abstracts, the design and the analysis at once.


class Result(Enum):
    QUERIES = auto()
    PAPERS = auto()
    ANALYSIS = auto()
    QUESTIONS = auto()
    DESIGN = auto()
    BRIEFS = auto()


@dataclass(frozen=True)
class Given:
    """What a step works from. Its thread reads no rows, which would hold a connection during a whole model call."""

    project: Project
    llm: Gateway | None  # Only a full plan uses a model before the writing.
    studies: list[Study]
    findings: list[Finding]
    outline: list[Brief]
    lease: Lease
    save_early: Callable[[Any], None]  # Saves a part of the step's result while the rest is still arriving.
    group: Sequence[Brief] = ()  # For the step that is done once for each group of sections.


@dataclass(frozen=True, eq=False)
class Step:
    needs: Set[Result]
    gives: Set[Result]
    does: Callable[[Given], Any]
    saves: Callable[[Project, Any], None]
    streams: Set[Result] = frozenset()  # What later steps need not wait for, once this one has started.
    when: Callable[[Project, Gateway | None], bool] = lambda project, llm: True
    groups: Callable[[Project], Sequence[Sequence[Brief]]] = lambda project: [()]


def stored(project: Project) -> set[Result]:
    """Briefs are never among them: that step asks only for those that are missing."""
    has = {
        Result.QUERIES: project.search_plan is not None or project.search_id,
        Result.PAPERS: project.search_id,
        Result.ANALYSIS: project.analysis is not None or project.mode != Project.Mode.AGENTS,
        Result.QUESTIONS: project.questions is not None,
        Result.DESIGN: project.design is not None,
    }
    return {result for result, is_stored in has.items() if is_stored}


def choose_queries(given: Given) -> SearchPlan:
    topic = given.project.topic
    return retrieval.plan_search(given.llm, topic) if given.llm else retrieval.plan_search_by_statistics(topic)


def save_queries(project: Project, plan: SearchPlan) -> None:
    project.store(search_plan=plan)


def search(given: Given) -> tuple[Retrieved, SearchPlan]:
    project, plan = given.project, given.project.search_plan
    assert plan
    found = find_papers(given.lease, project.owner_id, plan.wordings, plan.queries, project.sources, retrieval.PAPERS)
    return found, retrieval.with_enough_keywords(plan, project.topic, list(found.papers))


def save_papers(project: Project, result: tuple[Retrieved, SearchPlan]) -> None:
    found, plan = result
    found.show()
    evidence.set_papers(project, found.papers)
    project.store(search=found.search, search_plan=plan)


def analyse(given: Given) -> list[Finding]:
    assert given.llm
    return retrieval.analyse(given.llm, given.project.topic, given.studies)


def save_analysis(project: Project, findings: list[Finding]) -> None:
    project.store(analysis=findings)


def ask(given: Given) -> tuple[list[Question], str]:
    if not given.llm:
        return standard_questions(given.project.language), ""
    return clarifier.clarify(given.llm, given.project.topic, given.findings)


def save_questions(project: Project, result: tuple[list[Question], str]) -> None:
    project.store(questions=result[0], summary=result[1])


def design(given: Given) -> StudyDesign:
    project = given.project
    if not given.llm:
        return planner.design_from_answers(project.topic, project.asked)
    return planner.design_study(given.llm, project.topic, project.asked, given.findings, _purpose(project))


def save_design(project: Project, design: StudyDesign) -> None:
    """The first that arrives stands, since sections may already be following it."""
    if project.design is None:
        with_agents = project.mode == Project.Mode.AGENTS
        if with_agents and planner.outgrows_the_evidence(design, project.topic, project.studies()):
            project.warn(Notice("narrowed"))
        set_sections(project, chosen_at_first(project, design), to_brief=with_agents)
        project.store(design=design)


def design_and_analyse(given: Given) -> tuple[StudyDesign, list[Finding] | None]:
    """One streamed call, so that the abstracts are read once, and the work goes on while the analysis arrives."""
    assert given.llm
    material = given.project.topic, given.project.asked, given.studies, _purpose(given.project)
    return planner.design_and_analyse(given.llm, *material, lambda design: given.save_early((design, None)))


def save_both(project: Project, result: tuple[StudyDesign, list[Finding] | None]) -> None:
    save_design(project, result[0])
    if result[1] is not None:
        save_analysis(project, result[1])


def brief(given: Given) -> tuple[Sequence[Brief], bool]:
    """Also returns whether the model's reply could be read. If not, the template's briefs are enough to write from."""
    assert given.llm
    project = given.project
    material = given.outline, project.section_templates, project.study_design, given.findings, given.studies
    try:
        briefs = planner.write_briefs(
            given.llm, given.group, *material, project.language, lambda one: given.save_early(([one], True))
        )
    except ModelError as error:
        if error.cause != Cause.BAD_JSON:
            raise
        return given.group, False
    return briefs, True


def save_briefs(project: Project, result: tuple[Sequence[Brief], bool]) -> None:
    briefs, readable = result
    for brief in briefs:
        fields = {name: getattr(brief, name) for name in Section.BRIEF_FIELDS}
        # One that came early is already being written from, and stays.
        if project.sections.filter(slug=brief.id, briefed=False).update(**fields, briefed=True) and not readable:
            project.warn(Notice("standard_briefs"))
    project.store()


def _purpose(project: Project) -> str:
    return project.plan_template.name.get("en", "")


def _stops_at_questions(project: Project, llm: Gateway | None) -> bool:
    return project.goal == Project.Goal.QUESTIONS


def _goes_further(project: Project, llm: Gateway | None) -> bool:
    return project.goal != Project.Goal.QUESTIONS


def _gains_by_one_call(project: Project, llm: Gateway | None) -> bool:
    """One call at a time gains nothing by overlapping, and a small model does better with one task."""
    if not llm or llm.at_once == 1 or (llm.dialect.context or ROOMY_CONTEXT) < ROOMY_CONTEXT:
        return False
    return _goes_further(project, llm) and bool(project.studies())


def _unbriefed(project: Project) -> list[list[Brief]]:
    unbriefed = [section.brief for section in project.sections.filter(briefed=False)]
    return planner.brief_groups(unbriefed, project.section_templates)


QUERIES, PAPERS, ANALYSIS, QUESTIONS, DESIGN, BRIEFS = Result
# A step starts once all that it needs is stored, unless something that it gives is stored or on its way.
STEPS = (
    Step(needs=set(), gives={QUERIES}, does=choose_queries, saves=save_queries),
    Step(needs={QUERIES}, gives={PAPERS}, does=search, saves=save_papers),
    Step(
        needs={PAPERS},
        gives={DESIGN, ANALYSIS},
        does=design_and_analyse,
        saves=save_both,
        when=_gains_by_one_call,
        streams={ANALYSIS},
    ),
    Step(needs={PAPERS}, gives={ANALYSIS}, does=analyse, saves=save_analysis),
    Step(needs={PAPERS, ANALYSIS}, gives={QUESTIONS}, does=ask, saves=save_questions, when=_stops_at_questions),
    Step(needs={PAPERS, ANALYSIS}, gives={DESIGN}, does=design, saves=save_design, when=_goes_further),
    Step(
        needs={PAPERS, ANALYSIS, DESIGN},
        gives={BRIEFS},
        does=brief,
        saves=save_briefs,
        when=_goes_further,
        groups=_unbriefed,
    ),
)
