"""Starts a plan on what a search found, instead of searching again."""

from collections.abc import Collection
from dataclasses import replace

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from discovery.services import searches_of, subject_of, summary_of
from research_plans import limits
from research_plans.agents import queries
from research_plans.agents.choosing import Chooser
from research_plans.editing import evidence
from research_plans.models import Project
from research_plans.outlines.templates import DEFAULT_WORDS
from research_plans.values import Choice
from shamra import text

MOST_WEIGHED = 200
LONGEST_TITLE = 300


class ChosenPapers:
    """The papers that a search gives a new plan.

    They are those that the user chose, or else a gap's papers, then those that passed screening or rank highest.
    """

    def __init__(
        self, user: User, search_id: int, hit_ids: Collection[int] = (), gap_number: int | None = None
    ) -> None:
        self.search = search = get_object_or_404(searches_of(user), pk=search_id)
        title, self.description, on_the_gap = subject_of(search, gap_number)
        self.title = text.shorten(title, LONGEST_TITLE)
        kept = search.results.exclude(screening="exclude").exclude(full_text__in=("exclude", "not_retrieved"))
        if hit_ids:
            hits = list(search.chosen(hit_ids))
        else:
            passed = kept.filter(screening="include").order_by("-full_text", "rank")
            rest = passed[:MOST_WEIGHED] or kept.filter(on_topic=True)[:MOST_WEIGHED]
            hits = [
                *kept.filter(pk__in=on_the_gap),
                *sorted(rest, key=lambda hit: (hit.full_text != "include", not hit.record.abstract)),
            ]
        usable = [hit for hit in dict.fromkeys(hits) if hit.record.is_citable and not hit.record.retracted]
        self.hits, self.by_hand = usable[: limits.MOST_PAPERS], bool(hit_ids)
        self.left_out = len(hits) - len(self.hits) if hit_ids else 0

    @property
    def are_all_taken(self) -> bool:
        """By a plan of the usual length."""
        return self.by_hand or len(self.hits) <= limits.papers_for(DEFAULT_WORDS)

    def apply_to(self, project: Project) -> None:
        """Stores the results of the plan's first two steps, so that its run skips them."""
        hits = self.hits if self.by_hand else self.hits[: project.papers_wanted]
        search = summary_of(self.search, by_meaning=sum(bool(hit.found.nearness) for hit in hits))
        plan = replace(queries.by_statistics(project.topic), papers=project.papers_wanted, from_a_search=True)
        papers = {hit.record: hit.scores["relevance"] for hit in hits}
        chooser = Chooser(project.topic, plan, papers)
        chosen = [Choice(hit.record, papers[hit.record], chooser.reason(hit.record, hit.why)) for hit in hits]
        evidence.set_papers(project, chosen)
        project.evidence.update(by_user=True)
        project.store(search_plan=queries.with_enough_keywords(plan, project.topic, list(papers)), search=search)
