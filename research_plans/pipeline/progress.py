"""How far each agent has come, read from what it has stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from research_plans.models import Project, Section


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
    check = _("Checking and repairing the claims")
    briefed = bool(sections) and all(section.briefed for section in sections)
    asking, writing = project.goal == Project.Goal.QUESTIONS, project.goal == Project.Goal.PLAN
    write = _("Assembling the outline") if project.mode == Project.Mode.EVIDENCE else _("Writing the sections")
    tasks = [  # Whether it applies, whose it is, what it is, whether it is done.
        (with_agents, _("Retrieval"), _("Choosing keywords"), project.search_plan is not None),
        (True, _("Retrieval"), _("Searching the literature"), bool(project.search_id)),
        (with_agents, _("Retrieval"), analyse, project.analysis is not None),
        (asking, _("Clarifier"), _("Preparing your questions"), project.questions is not None),
        (with_agents and not asking, _("Planner"), _("Designing the study"), project.design is not None),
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
            overlaps = {analyse: not asking, outline: any(s.briefed for s in to_write), write: written > 0}
            upcoming = upcoming if done or overlaps.get(task) else "pending"
    return steps
