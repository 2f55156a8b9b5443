"""How far each agent has come, read from what it has stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from research_plans.models import Project, Section
from research_plans.pipeline.steps import Result, stored


@dataclass(frozen=True)
class Stage:
    agent: str
    task: str
    state: str  # done, active, stopped or pending
    count: str = ""


def stages_of(project: Project, sections: Sequence[Section], unjudged: Collection[Section] = ()) -> list[Stage]:
    """`unjudged` are the sections in which a check failed."""
    with_agents = project.mode == Project.Mode.AGENTS
    to_write = [section for section in sections if section.form != "references"]
    written = sum(section.current_id is not None for section in to_write)
    reviewed = sum(bool(s.current and s.current.reviewed) and s not in unjudged for s in to_write)
    analyse, outline = _("Reading the abstracts"), _("Outlining the sections")
    keywords, gap, has = _("Choosing keywords"), _("Looking for the closest existing studies"), stored(project)
    search = _("Searching the literature, and judging what is found") if with_agents else _("Searching the literature")
    check = _("Checking and repairing the claims")
    briefed = bool(sections) and all(section.briefed for section in sections)
    asking, writing = project.goal == Project.Goal.QUESTIONS, project.goal == Project.Goal.PLAN
    write = _("Assembling the outline") if project.mode == Project.Mode.EVIDENCE else _("Writing the sections")
    tasks = [  # Whether it applies, whose it is, what it is, whether it is done.
        (with_agents, _("Retrieval"), keywords, Result.QUERIES in has),
        (True, _("Retrieval"), search, Result.PAPERS in has),
        (with_agents, _("Retrieval"), analyse, {Result.PAPERS, Result.ANALYSIS} <= has),
        (asking, _("Clarifier"), _("Preparing your questions"), project.questions is not None),
        (with_agents and not asking, _("Planner"), _("Designing the study"), project.design is not None),
        (not asking, _("Retrieval"), gap, Result.GAP in has),
        (with_agents and not asking, _("Planner"), outline, briefed),
        (writing, _("Writer"), write, bool(to_write) and written == len(to_write)),
        (writing and with_agents, _("Citation Agent"), check, bool(to_write) and reviewed == len(to_write)),
    ]
    upcoming = {"running": "active", "waiting": "pending"}.get(project.status, "stopped")
    steps = []
    for applies, agent, task, done in tasks:
        if applies:
            counted = {write: written, check: reviewed}
            count = f"{counted[task]}/{len(to_write)}" if task in counted and to_write else ""
            steps.append(Stage(agent, task, "done" if done else upcoming, count))
            # Steps overlap: the design is made beside the analysis, and sections are written as their briefs arrive.
            overlaps = {
                keywords: True,
                analyse: not asking,
                outline: any(s.briefed for s in to_write),
                write: written > 0,
            }
            upcoming = upcoming if done or overlaps.get(task) else "pending"
    return steps
