"""The context of a plan's pages. Costly values are functions, which a template calls only if it uses them."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from django.db.models import Max

from research_plans import access
from research_plans.collaboration import threads
from research_plans.document import html, markdown, notices
from research_plans.document.plan import Document, Part
from research_plans.document.suggestions import Suggestion
from research_plans.editing import blanks, jobs, proposals
from research_plans.models import Job, Project, Proposal
from research_plans.outlines.design_labels import PART_LABELS
from research_plans.pipeline import progress
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import problem_of
from shamra.runs.models import Run


def frame(document: Document, tab: str) -> dict[str, Any]:
    """What every page of a written plan shows."""
    project, is_own = document.project, partial(access.is_reader, document.project)
    shown: Iterable[Job] = ()
    if not project.is_busy:
        shown = project.jobs.filter(dismissed=False).exclude(run__status=Run.Status.DONE).select_related("run")
    waiting = proposals.waiting(project) if project.is_editable or tab == "suggestions" else Proposal.objects.none()
    return {
        "project": project,
        "document": document,
        "tab": tab,
        "suggestions": [Suggestion(document, proposal) for proposal in waiting],
        "blanks": cache(lambda: len(blanks.in_sections(part.section for part in document.parts))),
        "jobs": [{"job": job, "problem": problem_of(job.run, is_own=is_own(job.run.user_id))} for job in shown],
        "open_threads": cache(lambda: threads.of_plan(project, resolved_at=None).count()),
        "lacks_a_worker": _lacks_a_worker(project),
        "slowed": notices.MESSAGES["model_slowed"],
    }


def stale_labels(part: Part) -> list[str]:
    return [str(PART_LABELS[name]) for name in part.stale]


def is_changing(project: Project) -> bool:
    return project.is_busy or jobs.active(project).exists()


def layout(project: Project) -> str:
    """Names the page's layout. A page with another layout must reload, since it lacks the swaps' targets."""
    return f"{project.goal}-{'outlined' if project.design else 'bare'}"


def position(project: Project) -> str:
    """A string that changes whenever the page would. Each poll sends back the last one as `since`."""
    working = ""
    if not project.is_busy:
        slowed = list(jobs.active(project).values_list("run__slowed", flat=True))
        working = f"{len(slowed)}-{sum(slowed)}-{project.jobs.aggregate(last=Max('run', default=0))['last']}"
    held_up = f"{_lacks_a_worker(project):d}{bool(project.run and project.run.slowed):d}"
    return f"{project.revision}:{layout(project)}:{project.status}:{held_up}:{working}"


def _lacks_a_worker(project: Project) -> bool:
    waits = project.status == "waiting" if project.is_busy else jobs.active(project).exists()
    return waits and not workers_are_alive()


def plan_context(project: Project) -> dict[str, Any]:
    document = Document(project)
    context = frame(document, "plan")
    rewrites = [one for one in context["suggestions"] if one.proposal.job.kind == Job.Kind.REWRITE]

    def shown(part: Part) -> dict[str, Any]:
        return {
            "part": part,
            "html": cache(lambda: html.content(document, part)),
            "stale": cache(lambda: stale_labels(part)),
            "jobs": [item for item in context["jobs"] if item["job"].section_id == part.section.pk],
            "rewrites": [one for one in rewrites if one.proposal.section_id == part.section.pk],
        }

    unjudged = [part.section for part in document.parts if any(found.failure for found in part.citations)]
    return context | {
        "problem": project.problem,
        "steps": progress.stages_of(project, [part.section for part in document.parts], unjudged),
        "outcomes": lambda: threads.latest_outcomes(project) if project.is_editable else [],
        "parts": list(map(shown, document.parts)),
        "references": cache(lambda: html.references(document)),
        "cautions": [caution for caution in document.general_cautions if caution.code != "fictional_records"],
        "unwritten": [p.section.title for p in document.parts if p.state != "done" and p.section.word_target],
        "words": cache(lambda: markdown.total_words(document)),
        "marks": sum(len(part.marks) for part in document.parts),
        "doubtful": sum(citation.is_doubtful for part in document.parts for citation in part.citations),
    }
