"""The rounds of a plan's search. Each merges into the one search, and leaves what the user has settled as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db import connection

from discovery.services import Candidates, PlanSearch, release_search
from discovery.values import Record, best_for_each, clear_matches
from research_plans.agents import gap, queries
from research_plans.agents.choosing import Chooser
from research_plans.editing import evidence
from research_plans.models import Evidence, Project
from research_plans.values import Choice, GapTest, SearchPlan
from shamra.llm.gateway import Gateway
from shamra.runs import parallel
from shamra.runs.leases import Lease

# Queries to each outside source in the first round, in a later one, and for the gap. With one narrowing that makes 14
# at most: without a key, OpenAlex allows a hundred searches a day.
FIRST, LATER, FOR_THE_GAP = 3, 3, 5
LEAST = 0.01  # The relevance of a paper that is in the plan for another reason than the topic's words.
MOST_RESULTS = 200  # Of a user's own search, among which the closest studies are looked for.


@dataclass(frozen=True)
class Round:
    search: PlanSearch | None  # None if it is not to be kept.
    chosen: list[Choice]
    plan: SearchPlan | None = None  # None for the first round, whose papers are only a first look.
    test: GapTest | None = None
    rescored: dict[str, float] = field(default_factory=dict)  # The papers that the user has settled, by key.


def first_look(lease: Lease, project: Project) -> Round:
    """With the user's own words, so that it need not wait for a model."""
    plan = queries.by_statistics(project.topic, project.asked)
    search = PlanSearch.begin(lease, project.owner_id, project.title, project.sources)
    search.ask(queries.for_library(plan), plan.queries[:FIRST])
    found = search.rank(plan.wordings, plan.focus)
    return Round(search, _choose(project, _chooser(project, plan, found), found))


def find_papers(lease: Lease, project: Project, llm: Gateway | None) -> Round:
    """Asks the plan's queries and what the best papers teach, follows their citations, and has the model judge."""
    plan, search = project.search_plan, _resume(lease, project)
    assert plan
    found = search.so_far()
    learnt, phrase = queries.learnt_from(project.title, list(found.relevance), found.others)
    taught = search.unasked([phrase])
    search.ask([*queries.for_library(plan), learnt], [*search.unasked(plan.queries)[: LATER - len(taught)], *taught])
    found = search.rank(plan.wordings, plan.focus)
    if search.fall_back(plan.queries, len(found.relevance), project.papers_wanted):
        found = search.rank(plan.wordings, plan.focus)
    if search.follow(list(found.relevance)):
        found = search.rank(plan.wordings, plan.focus)
    # The papers that the user accepted stay, but the design must read first those on what the topic has become.
    settled = list(project.evidence.filter(by_user=True, relevance__isnull=False))
    worst_first = ((evidence.holder_of(one, settled), score) for one, score in reversed(found.relevance.items()))
    rescored = {paper.key: LEAST for paper in settled} | {paper.key: score for paper, score in worst_first if paper}
    chosen = _choose(project, chooser := _chooser(project, plan, found, llm), found)
    plan = queries.with_enough_keywords(plan, project.topic, [choice.record for choice in chosen])
    return Round(search, chosen, replace(plan, papers=project.papers_wanted, rejected=chooser.rejected), None, rescored)


def save_papers(project: Project, result: Round) -> None:
    before = {study.key for study in project.studies()}
    evidence.set_papers(project, result.chosen, is_final=bool(result.plan))
    for key, relevance in result.rescored.items():
        project.evidence.filter(key=key).update(relevance=relevance)
    _keep(project, result.search)
    if result.plan:
        is_outdated = {study.key for study in project.studies()} - before
        untested = project.gap_test and GapTest(project.gap_test.statements, project.gap_test.queries)
        project.store(search_plan=result.plan, analysis=None if is_outdated else project.analysis, gap_test=untested)


def due_test(project: Project) -> GapTest | None:
    """The gap test of the design as it stands, or of its first part while the rest is arriving."""
    test = project.gap_test
    if project.design and (not test or test.statements != gap.statements_of(project.design)):
        return GapTest(gap.statements_of(project.design), test.queries if test else [])
    return test


def test_gap(lease: Lease, project: Project, llm: Gateway | None) -> Round:
    """`chosen` are the closest studies, and other finds. Papers that the user chose in a search get none added."""
    plan = project.search_plan
    if not (plan and plan.from_a_search):
        return _test_gap(project, plan, _resume(lease, project), llm)
    search = PlanSearch.begin(lease, project.owner_id, project.title, ["library"])
    hits = project.own_search.results.filter(on_topic=True)[:MOST_RESULTS] if project.own_search else ()
    results = [hit.record for hit in hits if hit.record.is_citable and not hit.record.retracted]
    try:
        tested = _test_gap(project, None, search, llm, results)
    finally:
        search.discard()
    return Round(None, [replace(one, included=False) for one in tested.chosen if one.closest], plan, tested.test)


def _test_gap(
    project: Project, plan: SearchPlan | None, search: PlanSearch, llm: Gateway | None, also: Sequence[Record] = ()
) -> Round:
    """Searches for the final title and each research question."""
    test, plan = due_test(project), plan or queries.by_statistics(project.topic, project.asked)
    assert test
    narrower = [statement for statement in test.statements if statement != project.title]
    outside = queries.for_the_gap(project.title, test)[:FOR_THE_GAP]
    search.ask([project.title, *plan.focus, *narrower, *test.queries], outside)
    found = search.rank(plan.wordings, [*plan.focus, *narrower])
    held = [paper for paper in project.evidence.all() if not paper.is_in_doubt]
    kept = [record for record in found.relevance if record.paper_id not in plan.rejected]
    on_topic = dict.fromkeys([*kept, *(paper.record for paper in held if paper.relevance), *also])
    added = [paper.record for paper in held if paper.relevance is None]
    citable = (list(filter(found.may_cite, records)) for records in (on_topic, found.others, added))
    _before_the_model()
    outcome = gap.test(llm, project.topic, plan, test, *citable)
    chooser = _chooser(project, plan, found)
    chosen = [
        Choice(record, found.relevance.get(record, 0), chooser.reason(record), record in outcome.closest, difference)
        for record, difference in (outcome.closest | dict.fromkeys(outcome.useful, "")).items()
    ]
    nearest = next((record.title for record in outcome.closest), "")
    return Round(
        search, chosen, plan, replace(test, verdict=outcome.verdict, nearest=nearest, by_model=outcome.by_model)
    )


def search_again(lease: Lease, project: Project, llm: Gateway | None, words: str) -> tuple[Round, Round]:
    """For a written plan: the papers that have appeared since, or that bear on `words`, and the gap test anew."""
    plan = project.search_plan or queries.by_statistics(project.topic, project.asked)
    search = _resume(lease, project)
    search.forget_failures()
    said = list(filter(None, [words]))
    outside = [*(queries.on_topic(project.title, one) for one in said), *plan.queries]
    search.ask(queries.for_library(replace(plan, focus=[*said, *plan.focus])), outside[:LATER], fresh=True)
    asked = replace(plan, focus=said, answers=said) if said else plan
    found = search.rank(asked.wordings, asked.focus)
    held = [paper.record for paper in project.evidence.all()]
    _before_the_model()
    chooser = _chooser(project, asked, _bearing_on(words, plan, found) if words else found, llm)
    chosen = chooser.newcomers(project.papers_wanted, held, found.retracted)
    plan = replace(plan, rejected=[*plan.rejected, *chooser.rejected])
    return Round(search, chosen), _test_gap(project, plan, search, llm)


def _bearing_on(words: str, plan: SearchPlan, found: Candidates) -> Candidates:
    """Also those off the topic that match the words clearly, as a theory or an instrument would."""
    [on_topic] = best_for_each(list(found.relevance), plan.wordings, [words])
    records = [*on_topic, *clear_matches([*found.relevance, *found.others], words)]
    return replace(found, relevance={record: found.relevance.get(record, LEAST) for record in records})


def save_gap(project: Project, result: Round, *, makes_room: bool = True) -> list[Evidence]:
    """A new paper takes the place of the least relevant one that nobody has chosen, if the plan has its number.

    That is only in the designer's own test. Any later one follows an outline whose papers the user has accepted.
    """
    _keep(project, result.search)
    due = due_test(project)
    if not (result.test and due and due.statements == result.test.statements):
        return []  # The designer started again meanwhile, and wrote other questions.
    project.evidence.update(closest=False, difference="")
    added = evidence.add_papers(project, result.chosen)
    excess = min(len(added), project.evidence.filter(included=True).count() - project.papers_wanted)
    if makes_room and excess > 0 and due == project.gap_test:
        new = [paper.pk for paper in added]
        spare = project.evidence.filter(by_user=False, closest=False, included=True).exclude(pk__in=new)
        project.evidence.filter(pk__in=list(spare.order_by("relevance").values_list("pk", flat=True)[:excess])).delete()
    project.store(gap_test=result.test)
    return added


def save_again(project: Project, result: tuple[Round, Round]) -> list[str]:
    """Only adds, since any paper may be cited. Returns the keys of the new ones."""
    project.refresh_from_db()
    project.warnings = [notice for notice in project.warnings if notice.code != "narrowed"]
    added = [*evidence.add_papers(project, result[0].chosen), *save_gap(project, result[1], makes_room=False)]
    return [paper.key for paper in added]


def _resume(lease: Lease, project: Project) -> PlanSearch:
    if not project.search_id:
        return PlanSearch.begin(lease, project.owner_id, project.title, project.sources)
    is_shared = Project.objects.filter(search=project.search_id, pk__lt=project.pk).exists()
    return PlanSearch.resume(lease, project.search_id, project.sources, is_shared=is_shared)


def _keep(project: Project, search: PlanSearch | None) -> None:
    if not search:
        return
    search.show()
    earlier = project.search_id
    project.store(search=search.search)
    if earlier != project.search_id:
        release_search(earlier, Project.objects.filter(search=earlier or 0).exists)


def _chooser(project: Project, plan: SearchPlan, found: Candidates, llm: Gateway | None = None) -> Chooser:
    return Chooser(project.topic, plan, found.relevance, found.by_meaning, llm, parallel.together)


def _choose(project: Project, chooser: Chooser, found: Candidates) -> list[Choice]:
    """A paper that was unticked under an earlier wording stays listed while it is relevant, lest a round tick it."""
    held = list(project.evidence.all())
    unticked = [paper for paper in held if not (paper.included or paper.by_user)]
    _before_the_model()
    chosen = chooser.choose(project.papers_wanted, [paper.record for paper in held if paper.by_user], found.retracted)
    taken = {choice.record for choice in chosen}
    left = (record for record in found.relevance if record not in taken and evidence.holder_of(record, unticked))
    return [*chosen, *(Choice(one, found.relevance[one], chooser.reason(one), included=False) for one in left)]


def _before_the_model() -> None:
    """A step's thread has read its rows, and must not keep one of the database's connections while a model writes."""
    connection.close()
