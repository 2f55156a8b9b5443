"""The steps that come before a plan's writing. `STEPS`, at the end, says what each needs, does and saves.

A step *does* its slow work on a thread of its own, from values that were read for it. What it returns is then *saved*
on the run's own thread, in one transaction.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from research_plans.agents import clarifier, gap, planner, queries, retrieval
from research_plans.editing.outline import chosen_at_first, set_sections
from research_plans.models import Project, Section
from research_plans.outlines.answers import standard_questions
from research_plans.pipeline import research
from research_plans.values import Brief, Finding, GapTest, Notice, Question, SearchPlan, Study, StudyDesign
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Gateway
from shamra.runs.leases import Lease

ENOUGH_TO_DESIGN = 8  # Papers from the first look.


class Result(Enum):
    QUERIES = auto()
    FIRST_LOOK = auto()
    PAPERS = auto()
    ANALYSIS = auto()
    QUESTIONS = auto()
    AIMS = auto()  # The first part of the design.
    DESIGN = auto()
    GAP = auto()
    BRIEFS = auto()


@dataclass(frozen=True)
class Given:
    """What a step works from. Only a search reads rows on its thread, where they hold a connection."""

    project: Project
    llm: Gateway | None  # Only a full plan uses a model before the writing.
    studies: list[Study]
    findings: list[Finding]
    outline: list[Brief]
    lease: Lease
    save_early: Callable[[Any], None]  # Saves a part of the step's result while the rest is still arriving.
    group: Sequence[Brief] = ()  # For the step that is done once for each group of sections.


@dataclass(frozen=True)
class Designed:
    design: StudyDesign
    queries: list[str]
    is_whole: bool = True


@dataclass(frozen=True, eq=False)
class Step:
    needs: Set[Result]
    gives: Set[Result]
    does: Callable[[Given], Any]
    saves: Callable[[Project, Any], object]
    when: Callable[[Project, Gateway | None], bool] = lambda project, llm: True
    groups: Callable[[Project], Sequence[Sequence[Brief]]] = lambda project: [()]


def stored(project: Project) -> set[Result]:
    """Briefs are never among them: that step asks only for those that are missing."""
    plan, test = project.search_plan, research.due_test(project)
    # Once a design rests on the papers, only a change of the answers, which drops that design, searches again.
    is_settled = plan and (project.design or plan.from_a_search)
    is_current = plan and (is_settled or plan.answers == queries.narrowing(project.topic, project.asked))
    are_chosen = plan and plan.papers and (is_settled or plan.papers == project.papers_wanted)
    has = {
        Result.QUERIES: is_current,
        Result.FIRST_LOOK: project.search_id,
        Result.PAPERS: is_current and are_chosen and project.search_id,
        Result.ANALYSIS: project.analysis is not None or project.mode != Project.Mode.AGENTS,
        Result.QUESTIONS: project.questions is not None,
        Result.AIMS: test,
        Result.DESIGN: project.design is not None,
        Result.GAP: test and test.verdict,
    }
    results = {result for result, is_stored in has.items() if is_stored}
    searching = {Result.QUERIES, Result.FIRST_LOOK, Result.PAPERS, Result.GAP}  # It may drop a paper that is cited.
    has_text = not searching <= results and project.sections.exclude(current=None).exists()
    return results | searching if has_text else results


def choose_queries(given: Given) -> SearchPlan:
    said = given.project.topic, given.project.asked
    return queries.by_model(given.llm, *said) if given.llm else queries.by_statistics(*said)


def save_queries(project: Project, plan: SearchPlan) -> None:
    project.store(search_plan=plan)


def look(given: Given) -> research.Round:
    return research.first_look(given.lease, given.project)


def search(given: Given) -> research.Round:
    return research.find_papers(given.lease, given.project, given.llm)


def test_gap(given: Given) -> research.Round:
    return research.test_gap(given.lease, given.project, given.llm)


def analyse(given: Given) -> list[Finding]:
    assert given.llm
    return retrieval.analyse(given.llm, given.project.topic, given.studies, given.project.asked)


def save_analysis(project: Project, findings: list[Finding]) -> None:
    project.store(analysis=findings)


def ask(given: Given) -> tuple[list[Question], str]:
    if not given.llm:
        return standard_questions(given.project.language), ""
    return clarifier.clarify(given.llm, given.project.topic, given.findings)


def save_questions(project: Project, result: tuple[list[Question], str]) -> None:
    project.store(questions=result[0], summary=result[1])


def design(given: Given) -> Designed:
    project = given.project
    if not given.llm:
        return Designed(planner.design_from_answers(project.topic, project.asked), [])

    def on_aims(first_part: StudyDesign, its_queries: list[str]) -> None:
        given.save_early(Designed(first_part, its_queries, is_whole=False))

    return Designed(
        *planner.design_study(given.llm, project.topic, project.asked, given.studies, _purpose(project), on_aims)
    )


def save_design(project: Project, designed: Designed) -> None:
    test = GapTest(gap.statements_of(designed.design), designed.queries)
    if not project.gap_test or project.gap_test.statements != test.statements:
        project.store(gap_test=test)
    if not designed.is_whole:
        return
    set_sections(project, chosen_at_first(project, designed.design), to_brief=project.mode == Project.Mode.AGENTS)
    project.store(design=designed.design)
    material = [(s.brief, project.section_templates[s.slug]) for s in project.sections.filter(briefed=False)]
    briefs = (planner.brief_from_design(*section, designed.design, project.language) for section in material)
    save_briefs(project, (list(filter(None, briefs)), True))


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


def _hurries(project: Project, llm: Gateway | None) -> bool:
    """Nobody reads the outline of a plan that is written straight away. One call at a time gains nothing by overlap."""
    return project.goal == Project.Goal.PLAN and bool(llm and llm.at_once != 1)


def _designs_at_first_look(project: Project, llm: Gateway | None) -> bool:
    """Unless the topic has been narrowed: the design must then see what the search for that finds.

    Nor while an earlier choice of papers is being replaced, which a design would settle.
    """
    is_narrowed = project.description or queries.narrowing(project.topic, project.asked)
    must_wait = is_narrowed or (project.search_plan and project.search_plan.papers)
    return _hurries(project, llm) and not must_wait and project.evidence.count() >= ENOUGH_TO_DESIGN


def _unbriefed(project: Project) -> list[list[Brief]]:
    unbriefed = [section.brief for section in project.sections.filter(briefed=False)]
    return planner.brief_groups(unbriefed, project.section_templates)


QUERIES, FIRST_LOOK, PAPERS, ANALYSIS, QUESTIONS, AIMS, DESIGN, GAP, BRIEFS = Result
BEFORE_WRITING = {PAPERS, DESIGN, GAP}
_BRIEFS = Step(needs={PAPERS, DESIGN}, gives={BRIEFS}, does=brief, saves=save_briefs, when=_hurries, groups=_unbriefed)
# A step starts once all that it needs is stored, unless something that it gives is stored or on its way.
STEPS = (
    Step(needs=set(), gives={FIRST_LOOK}, does=look, saves=research.save_papers),
    Step(needs=set(), gives={QUERIES}, does=choose_queries, saves=save_queries),
    Step(needs={FIRST_LOOK, QUERIES}, gives={PAPERS}, does=search, saves=research.save_papers),
    Step(needs={FIRST_LOOK}, gives={DESIGN}, does=design, saves=save_design, when=_designs_at_first_look),
    Step(needs={PAPERS}, gives={DESIGN}, does=design, saves=save_design, when=_goes_further),
    Step(needs={PAPERS}, gives={ANALYSIS}, does=analyse, saves=save_analysis),
    Step(needs={PAPERS, ANALYSIS}, gives={QUESTIONS}, does=ask, saves=save_questions, when=_stops_at_questions),
    Step(needs={PAPERS, AIMS}, gives={GAP}, does=test_gap, saves=research.save_gap, when=_goes_further),
    _BRIEFS,
    replace(_BRIEFS, needs={ANALYSIS, *BEFORE_WRITING}, when=_goes_further),
)
