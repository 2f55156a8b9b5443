"""Starting, continuing, retrying and deleting a plan. Pages, the API and the command all use these functions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from discovery.services import release_search
from research_plans import access
from research_plans.document.plan import Document
from research_plans.editing import cover, jobs, outline, papers
from research_plans.editing.design import set_design
from research_plans.editing.locks import locked, still_running
from research_plans.models import Evidence, Policy, Project
from research_plans.models.templates import offered_templates
from research_plans.outlines import answers
from research_plans.pipeline import estimates
from research_plans.pipeline.from_search import ChosenPapers
from research_plans.values import Brief, Notice, StudyDesign
from shamra import text
from shamra.database import locks
from shamra.errors import BadInput, Problem
from shamra.llm.failures import Cause
from shamra.providers import current
from shamra.runs import leases
from shamra.runs.failures import EXPLANATIONS
from shamra.runs.models import Run

RESEARCH_FIELDS = ("search_plan", "search_id", "analysis")
CHOICES: tuple[str, ...] = ("title", "description", "language", "template", "style", "words", "sources")
CHOICES += ("papers", "optional_sections", "researcher", "cover")


@dataclass(frozen=True)
class PlanRequest:
    """None leaves a choice as it was, or at its default."""

    title: str | None = None
    description: str | None = None
    language: str | None = None
    mode: str | None = None
    use_agent: bool | None = None
    template: str | None = None
    style: str | None = None
    words: int | None = None
    papers: int | None = None
    sources: list[str] | None = None
    optional_sections: list[str] | None = None
    researcher: str | None = None
    cover: dict[str, str] | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    wordings: Mapping[str, str] = field(default_factory=dict)  # Of questions that the caller asked on its own.


@transaction.atomic
def initiate(
    user: User, request: PlanRequest, origin: str, submission: UUID | None = None, chosen: ChosenPapers | None = None
) -> Project:
    """Find the literature, unless a search has already, and prepare the questions."""
    if repeated := _repeated(user, request, submission):
        return repeated
    project = Project(owner=user, origin=origin, submission=submission)
    _apply(project, request)
    _start(project, Project.Goal.QUESTIONS)
    if chosen:
        chosen.apply_to(project)
    return project


@transaction.atomic
def generate(user: User, request: PlanRequest, origin: str, project_id: int | None = None) -> Project:
    """Write a whole plan, on the research of an earlier `initiate` if there is one. Never overwrites a plan."""
    earlier = None
    if project_id is not None:
        earlier = access.plan_for(user, project_id)
    elif origin == Project.Origin.API:
        earlier = access.plans_of(user).filter(origin=Project.Origin.INITIATE, title=request.title).first()
    earlier = earlier and locked(earlier)
    if not earlier:
        project = Project(owner=user, origin=origin)
    elif earlier.goal == Project.Goal.QUESTIONS and not earlier.is_busy:
        project = earlier
    else:
        project = _copy_research(earlier, origin)
    _apply(project, request)
    asked = [question for question in project.asked if question.question]
    asked = answers.with_wordings(asked or answers.standard_questions(project.language), request.wordings)
    project.questions = answers.answered(asked, request.answers)
    _analyse_again_if_papers_were_added(project)
    return _start(project, Project.Goal.PLAN)


def estimate(user: User, request: PlanRequest, project_id: int | None = None) -> estimates.Estimate:
    """With a `project_id`, the choices that the request leaves open are that plan's. The plan is not touched."""
    project = Project(owner=user)
    if project_id:
        earlier = access.plan_for(user, project_id)
        project = Project(owner=user, **{name: getattr(earlier, name) for name in (*CHOICES, "mode", "template_copy")})
    _apply(project, request)
    template = project.plan_template
    return estimates.of_request(user.pk, template, project.mode, project.language, project.words, project.papers)


@transaction.atomic
def reword(project: Project, request: PlanRequest, submission: UUID | None) -> Project:
    """Search again, in place while nothing has been written, and otherwise as a new plan. Answers are kept."""
    if repeated := _repeated(project.owner, request, submission):
        return repeated
    project = locked(project)
    questions = project.questions if any(question.answer for question in project.asked) else None
    if project.goal == Project.Goal.PLAN:
        kept = {"researcher": project.researcher, "cover": project.cover}
        project = Project(owner=project.owner, origin=Project.Origin.PAGE, **kept)
    else:
        cancel(project)
        _forget_research(project)
        _forget_outline(project)
    project.questions, project.submission = questions, submission
    project.words, project.papers = project.plan_template.words, None  # Unless the form still gives them.
    _apply(project, request)
    return _start(project, Project.Goal.QUESTIONS)


@transaction.atomic
def answer(
    project: Project, given: Mapping[str, str], ticks: Mapping[str, bool], shown: Collection[str], researcher: str = ""
) -> None:
    """Take the answers and the choice of papers, and go on to the outline. Quick mode has none, and writes at once.

    `ticks` are those that the user changed, by key. The rest of the papers that they were `shown` are accepted.
    """
    project = locked(project)
    if project.is_busy or project.goal == Project.Goal.PLAN:
        return
    questions = answers.answered(project.asked, given)
    if papers.set_ticks(project, ticks) or questions != project.questions:
        _forget_outline(project)
    project.questions, project.researcher = questions, researcher or project.researcher
    project.evidence.filter(key__in=shown).update(by_user=True)
    _analyse_again_if_papers_were_added(project)
    _start(project, Project.Goal.PLAN if project.mode == Project.Mode.QUICK else Project.Goal.OUTLINE)


@transaction.atomic
def accept_outline(
    project: Project,
    design: StudyDesign,
    briefs: Sequence[Brief],
    edits: str,
    optional: Collection[str],
    ticks: Mapping[str, bool],
) -> None:
    project = locked(project)
    if not project.outline_is_open:
        return
    project.outline_edits = f"{project.outline_edits}\n{edits}".strip()
    set_design(project, design)
    outline.set_sections(project, optional)
    for brief in briefs:
        project.sections.filter(slug=brief.id).update(
            word_target=brief.word_target, description=brief.description, key_points=brief.key_points
        )
    papers.set_ticks(project, ticks)
    _start(project, Project.Goal.PLAN)


@transaction.atomic
def retry(project: Project) -> Project:
    """Do what is still missing. A plan that is already being worked on is left alone."""
    project = locked(project)
    if project.is_busy:
        return project
    if project.status not in ("failed", "cancelled"):
        if not Document(project).unchecked:
            raise Problem("nothing_to_retry", _("This plan has nothing that failed or was cancelled."), status=409)
        if not current.model():
            raise BadInput(Cause.NOT_CONFIGURED, *EXPLANATIONS[Cause.NOT_CONFIGURED])
        if jobs.active(project).exists():
            raise still_running(_("The plan is being worked on."))
    return _start(project, project.goal)


def cancel(project: Project) -> None:
    if project.run:
        leases.cancel(project.run)


@transaction.atomic
def delete(project: Project) -> None:
    project = locked(project)
    cancel(project)
    jobs.cancel_all(project)
    _release_search(project)
    project.delete()


def _repeated(user: User, request: PlanRequest, submission: UUID | None) -> Project | None:
    """The plan that this same form has already made. A form that is sent again with changes is a new request."""
    locks.hold(User.objects.filter(pk=user.pk))
    sent = access.plans_of(user).filter(submission=submission, submission__isnull=False)
    asked = {name: value for name in (*CHOICES, "mode") if (value := getattr(request, name)) is not None}
    if not (same := sent.filter(**asked).first()):
        sent.update(submission=None)
    return same


def _start(project: Project, goal: str) -> Project:
    if project.mode != Project.Mode.EVIDENCE:
        jobs.refuse_if_evidence_only()
    project.goal = goal
    project.revision += 1
    project.save()
    project.sections.update(draft="")
    jobs.cancel_all(project)
    project.run = Run.objects.create(user_id=project.owner_id, kind="plan", arguments={"project": project.pk})
    project.save(update_fields=["run"])
    return project


def _apply(project: Project, request: PlanRequest) -> None:
    searched_for = project.title, project.sources
    _take_template(project, request)
    for name in CHOICES:
        if (value := getattr(request, name)) is not None:
            setattr(project, name, value)
    if project.pk and searched_for != (project.title, project.sources):
        _forget_research(project)
    if not request.language and searched_for[0] != project.title:
        project.language = text.language_of(project.title)
    project.mode = _mode(request, project.mode)
    project.warnings = []
    if request.use_agent is not None and not request.mode and project.mode == Project.Mode.EVIDENCE:
        project.warn(Notice("evidence_only" if current.model() else "no_model"))
    if project.mode == Project.Mode.EVIDENCE and project.has_queries_by_model:
        # The outline's label promises that no chat model took part, even in choosing the papers.
        _forget_research(project)


def _take_template(project: Project, request: PlanRequest) -> None:
    """Another template brings its own length and style. One that is no longer offered lives on in the plan's copy."""
    name = request.template or project.template
    if template := offered_templates().get(name):
        if name != project.template:
            project.words, project.style, project.optional_sections = template.words, template.style, []
        project.template_copy = template
    template = template or project.plan_template
    cover.check(template, request.cover or {})
    optional = [section.id for section in template.optional]
    if not set(request.optional_sections or ()) <= set(optional):
        message = _("This template's optional sections are: %(names)s.")
        raise BadInput("invalid_input", message % {"names": ", ".join(optional) or "—"})


def _mode(request: PlanRequest, earlier: str) -> str:
    if Policy.forbids_models():
        if request.mode not in (None, Project.Mode.EVIDENCE):
            jobs.refuse_if_evidence_only()
        return Project.Mode.EVIDENCE
    if not current.model():
        if request.mode not in (None, Project.Mode.EVIDENCE):
            raise BadInput(Cause.NOT_CONFIGURED, *EXPLANATIONS[Cause.NOT_CONFIGURED])
        return Project.Mode.EVIDENCE
    by_switch = {True: Project.Mode.AGENTS, False: Project.Mode.QUICK, None: earlier}[request.use_agent]
    return request.mode or by_switch or Project.Mode.AGENTS


def _analyse_again_if_papers_were_added(project: Project) -> None:
    """The briefs know the papers only through the analysis."""
    if project.analysis is not None and project.design is None:
        analysed = {key for finding in project.analysis for key in finding.keys}
        if any(study.added and study.key not in analysed for study in project.studies()):
            project.analysis = None


def _forget_research(project: Project) -> None:
    _release_search(project)
    project.search_plan = project.search = project.analysis = None
    project.summary = ""
    project.gap_test = None
    # What the user added stays, and the unticked papers tell the next search what was unticked.
    project.evidence.filter(included=True, relevance__isnull=False).delete()
    project.evidence.filter(included=False).update(by_user=False)


def _release_search(project: Project) -> None:
    """A plan that was generated from another's research shares its search."""
    release_search(project.search_id, Project.objects.filter(search=project.search_id).exclude(pk=project.pk).exists)


def _forget_outline(project: Project) -> None:
    project.design, project.gap_test, project.outline_edits = None, None, ""
    project.evidence.update(closest=False, difference="")
    project.warnings = [notice for notice in project.warnings if notice.code not in ("narrowed", "standard_briefs")]
    project.sections.all().delete()


def _copy_research(earlier: Project, origin: str) -> Project:
    names = (*CHOICES, *RESEARCH_FIELDS, "template_copy", "mode", "questions", "summary")
    kept = {name: getattr(earlier, name) for name in names}
    project = Project.objects.create(owner_id=earlier.owner_id, origin=origin, **kept)
    copied = "key", "record", "corrections", "relevance", "included", "by_user", "reason"
    Evidence.objects.bulk_create(Evidence(project=project, **paper) for paper in earlier.evidence.values(*copied))
    return project
