"""Starts a plan on what a search found, instead of searching again."""

from collections.abc import Collection
from dataclasses import asdict

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from discovery import access
from discovery.reports.gaps import GapView
from discovery.searches import services as searches
from discovery.searches import storage
from discovery.sources.answers import SourceReport
from research_plans.agents import retrieval
from research_plans.models import Evidence, Project
from shamra import text

MOST_CHOSEN, MOST_WEIGHED = 30, 200
LONGEST_TITLE = 300


class Groundwork:
    """The chosen results; or else a gap's papers, those that passed screening, or the best, in that order."""

    def __init__(
        self, user: User, search_id: int, hit_ids: Collection[int] = (), gap_number: int | None = None
    ) -> None:
        self.search = search = get_object_or_404(access.searches_of(user), pk=search_id)
        if not search.ranked_at:
            raise storage.unfinished()
        gap = None if gap_number is None else searches.gap_of(search, gap_number)
        self.title = text.shorten(searches.topic_of(search, gap), LONGEST_TITLE)
        self.description = GapView(search).gaps[gap_number].statement if gap_number is not None else ""
        kept = search.results.exclude(screening="exclude").exclude(full_text__in=("exclude", "not_retrieved"))
        if hit_ids:
            hits = list(search.chosen(hit_ids))
        else:
            passed = kept.filter(screening="include").order_by("-full_text", "rank")
            rest = passed[:MOST_WEIGHED] or kept.filter(on_topic=True)[:MOST_WEIGHED]
            hits = [
                *kept.filter(pk__in=gap.papers if gap else ()),
                *sorted(rest, key=lambda hit: (hit.full_text != "include", not hit.record.abstract)),
            ]
        usable = [hit for hit in dict.fromkeys(hits) if retrieval.citable([hit.record]) and not hit.record.retracted]
        self.hits = usable[: MOST_CHOSEN if hit_ids else retrieval.PAPERS]
        self.left_out = len(hits) - len(self.hits) if hit_ids else 0

    def hand_to(self, project: Project) -> None:
        """Stores the result of the plan's search step, so that its run skips it."""
        records = [hit.record for hit in self.hits]
        Evidence.objects.bulk_create(
            Evidence(project=project, key=key, record=record.to_stored(), relevance=hit.scores["relevance"])
            for key, record, hit in zip(retrieval.keys_for(records), records, self.hits, strict=True)
        )
        asked = self.search.source_queries.all()
        reports = [
            SourceReport(row.source, [row.query] if row.query else [], row.retrieved, row.error, row.detail)
            for row in asked
        ]
        if reports:
            reports[0].by_meaning = sum(bool(hit.found.nearness) for hit in self.hits)
        plan = retrieval.with_enough_keywords(
            retrieval.plan_search_by_statistics(project.topic), project.topic, records
        )
        project.store(search_plan=asdict(plan), source_reports=[asdict(report) for report in reports])
