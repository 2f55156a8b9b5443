"""Which of a plan's cited DOIs are due for a check, and storing the results."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from discovery.services import can_check_dois
from discovery.values import DoiCheck, Record
from research_plans.models import Evidence, Project

FRESH_FOR = timedelta(days=1)


def due(project: Project, cited: Sequence[str]) -> dict[str, Record]:
    def is_due(evidence: Evidence) -> bool:
        if evidence.doi_status == "no_doi" or evidence.record.fictional:
            return False
        checked = date.fromisoformat(evidence.doi_check.date) if evidence.doi_check else date.min
        return evidence.doi_status == "unchecked" or date.today() - checked >= FRESH_FOR

    papers = project.evidence.filter(key__in=cited) if can_check_dois() else ()
    return {paper.key: paper.study.record for paper in papers if is_due(paper)}


def store(project: Project, results: Mapping[str, DoiCheck]) -> None:
    for key, result in results.items():
        evidence = project.evidence.filter(key=key)
        # A check that failed does not overwrite an earlier result.
        (evidence.filter(doi_check__isnull=True) if result.status == "unchecked" else evidence).update(doi_check=result)
    project.touch()
