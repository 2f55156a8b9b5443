"""Stores the papers that a search gave a plan, and gives each the handle by which the editor cites it."""

from collections.abc import Sequence

from django.db import transaction

from discovery.values import Record, is_one_study
from research_plans import limits
from research_plans.agents import retrieval
from research_plans.citations import editor_text
from research_plans.editing.locks import locked
from research_plans.models import Evidence, Project
from research_plans.values import Choice


def handles(project: Project) -> dict[str, str]:
    """The handles by key. Each is stored when first needed, since unsaved text in an editor may then use it."""
    named = dict(project.evidence.values_list("key", "handle"))
    if all(named.values()):
        return named
    with transaction.atomic():
        held = list(locked(project).evidence.all())
        named = editor_text.handles([paper.study for paper in held], {p.key: p.handle for p in held if p.handle})
        new = [Evidence(pk=paper.pk, handle=named[paper.key]) for paper in held if not paper.handle]
        Evidence.objects.bulk_update(new, ["handle"])
    return named


def set_papers(project: Project, chosen: Sequence[Choice], *, is_final: bool = True) -> None:
    """Before the writing, replaces the papers that the user has not settled. One that is unticked stays unticked."""
    replaced = [paper for paper in project.evidence.all() if not paper.by_user and (is_final or paper.included)]
    project.evidence.filter(pk__in=[paper.pk for paper in replaced]).delete()
    for paper in replaced:
        paper.pk = None  # It is stored again in its new place.
    add_papers(project, chosen, replaced)


def add_papers(project: Project, chosen: Sequence[Choice], earlier: Sequence[Evidence] = ()) -> list[Evidence]:
    """Adds those that the plan lacks, while it has room, and returns them. Any that `earlier` had keep their keys."""
    held, new = list(project.evidence.all()), list[Evidence]()
    for choice in chosen:
        if (paper := holder_of(choice.record, held)) and choice.closest:
            project.evidence.filter(pk=paper.pk).update(closest=True, difference=choice.difference)
        elif not paper and len(held) + len(new) < limits.MOST_EVIDENCE:
            [key] = retrieval.keys_for([choice.record], [other.key for other in (*held, *earlier, *new)])
            paper = holder_of(choice.record, earlier) or Evidence(project=project, key=key)
            # A later round may have found the abstract, or the article of a preprint.
            paper.record, paper.relevance, paper.reason = choice.record, choice.relevance, choice.reason
            paper.closest, paper.difference = choice.closest, choice.difference
            paper.included &= choice.included
            if all(paper is not other for other in new):
                new.append(paper)
    return Evidence.objects.bulk_create(new)


def holder_of(record: Record, papers: Sequence[Evidence]) -> Evidence | None:
    return next((paper for paper in papers if is_one_study(paper.record, record)), None)
