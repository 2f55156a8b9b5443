"""The checks, repairs and analysis that a plan's run left undone, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from research_plans.models import Project, Section
from research_plans.values import Check
from shamra.errors import Problem
from shamra.runs.failures import of_stored, problem_of


@dataclass(frozen=True)
class Unchecked:
    claims: int
    all_claims: int
    sentences: int  # Sentences without a citation.
    unrepaired: int  # Sections whose faults were not repaired.
    analysis: bool  # It is made beside the writing, so a run can stop with every section written and no analysis.
    problem: Problem | None  # None where only the failure was stored, and not its cause.

    @property
    def counts(self) -> str:
        counted = [
            (self.claims, _("Cited claims that were not checked: %(claims)s of %(all_claims)s.")),
            (self.sentences, _("Sentences without a citation that were not read: %(sentences)s.")),
            (self.unrepaired and not self.claims, _("Sections whose faults were not repaired: %(unrepaired)s.")),
            (self.analysis, _("The analysis of the papers was not made.")),
        ]
        return " ".join(wording % vars(self) for count, wording in counted if count)

    @property
    def why(self) -> str:
        return str(self.problem or _("The model that judges claims did not answer."))

    @property
    def message(self) -> str:
        return f"{self.counts} {self.why}"


def of(project: Project, checked: Sequence[tuple[Section, Sequence[Check]]]) -> Unchecked | None:
    """Returns None if nothing is left undone, or if the run is still going."""
    if project.is_busy or not project.run:
        return None
    written = [(section.current, checks) for section, checks in checked if section.current]
    # A stopped run never reached the drafts that are not reviewed, so their open checks count too.
    left = [c for version, checks in written for c in checks if c.has_failed or (c.is_open and not version.reviewed)]
    unrepaired = [
        version.repair_failure
        for version, checks in written
        if version.repair_failure or (not version.reviewed and any(check.is_faulty for check in checks))
    ]
    analysis = project.mode == Project.Mode.AGENTS and project.analysis is None and project.status == "done"
    if not left and not unrepaired and not analysis:
        return None
    failure = next(filter(None, [*(check.failure for check in left), *unrepaired]), "")
    problem = problem_of(project.run, is_own=project.is_own) or of_stored(failure)
    claims, every = (sum(bool(c.key) for c in some) for some in (left, [c for _, checks in written for c in checks]))
    return Unchecked(claims, every, len(left) - claims, len(unrepaired), analysis, problem)
