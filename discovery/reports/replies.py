"""A search, its results and the acquisition queue as JSON, for the API, the downloads and the command."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.urls import reverse
from rest_framework import serializers as s

from discovery.models import Acquisition, Hit, Search
from discovery.reports.flow import flow_of
from discovery.reports.gaps import GapView, WordedGap, on_gap
from discovery.searches import notices
from discovery.searches.suggestions import suggestions_for
from discovery.serializers import PaperSerializer
from shamra.api.shapes import Fallible, Json, field
from shamra.runs.failures import problem_of

IN_DETAIL = 100  # Clients poll a search, so its reply holds only this many papers.
GAP_KINDS = {
    "under_researched": "under_researched_topics",
    "contradiction": "contradictory_findings",
    "missing_integration": "missing_integrations",
}


class HitSerializer(PaperSerializer):
    hit_id = field(int, "pk")
    venue_tier = field(str | None, "tier")
    scores = field(
        dict[str, float | None], lambda hit: {name: score for name, score in hit.scores.items() if name != "total"}
    )
    on_topic = field(bool)
    relevance_reason = field(str | None)
    preprint = field(bool, lambda hit: hit.record.type == "preprint")
    open_access_url = field(str | None, "found.open_url")
    found_in = field(list[str])
    only_by_chaining = field(bool)
    new = field(bool | None, "is_new")
    screening = field(str | None)
    full_text = field(str | None)
    reason = field(str | None)
    study = field(str | None)

    @staticmethod
    def first_fields(hit: Hit, /) -> Json:
        return hit.record.as_json(hit.scores.get("total"))


class AcquisitionSerializer(PaperSerializer):
    id = field(int)
    status = s.ChoiceField(Acquisition.STATUSES)
    open_access_url = field(str | None, "found.open_url")


def _filters(search: Search) -> Json:
    return {"year_range": search.years or None, "venue": search.venue, "limit": search.limit}


def _sources(search: Search) -> list[Json]:
    return [
        {
            "name": query.source,
            "role": query.role,
            "round": query.round,
            "query": query.query,
            "status": "failed" if query.status == "running" and not search.is_busy else query.status,
            "reported": query.reported,
            "retrieved": query.retrieved,
            "repeated": query.repeated,
            "error": notices.failure(query) or None,
            "error_code": query.error or None,
            "translation": query.translation or None,
            "warnings": notices.warnings(query),
        }
        for query in search.source_queries.all()
    ]


class SearchSummarySerializer(Fallible):
    id = field(int, "search.pk")
    search_id = field(int, "search.pk")
    status = field(str, "search.status")
    query = field(str, "search.query")
    timestamp = field(datetime, lambda it: it.search.created_at.replace(microsecond=0))
    api_version = field(str, lambda it: "shamra-v1")
    total_results = field(int)
    filters_applied = field(dict, lambda it: _filters(it.search))
    systematic = field(bool, "search.is_systematic")
    refined_from = field(int | None, "search.parent_id")
    sources = field(list[dict], lambda it: _sources(it.search))


def _tested_gap(search: Search) -> Json | None:
    return {"topics": search.gap_topics, "hit_ids": on_gap(search)} if search.gap_topics else None


def _by_kind(view: GapView, show: Callable[[WordedGap], Any]) -> Json:
    return {name: [show(item) for item in view.gaps if item.gap.kind == kind] for kind, name in GAP_KINDS.items()}


def _gap(item: WordedGap) -> Json:
    return {
        "id": item.number,
        "topics": item.gap.topics,
        "statement": item.statement,
        "papers": [hit.record.as_json() | {"hit_id": hit.pk} for hit, _passage in item.papers],
        "passages": item.gap.passages,
    }


def _gap_report(view: GapView) -> Json:
    return {
        "records": view.report.size,
        "clusters": [{"name": cluster["name"], "hit_ids": cluster["papers"]} for cluster in view.report.clusters],
        "papers_by_year": {str(year): count for year, count in view.report.years},
        "contradictions_assessed": not view.unassessed,
        "out_of_date": bool(view.newer_papers),
        "notes": [*view.cautions, *filter(None, [view.unassessed])],
    }


class SearchSerializer(SearchSummarySerializer):
    weights = field(dict[str, float], "search.weights")
    protocol = field(dict | None, "search.protocol")
    papers = field(list[HitSerializer], about="The best 100.")
    next = s.URLField(allow_null=True, help_text="The page of `hits/` that follows them.")
    tested_gap = field(
        dict | None, lambda it: _tested_gap(it.search), "Its `topics`, and the `hit_ids` that are on it."
    )
    suggestions = field(list[str], lambda it: [suggestion.text for suggestion in suggestions_for(it.search)])
    gap_analysis = field(dict[str, list[str]], lambda it: _by_kind(it.gaps, lambda gap: gap.title))
    gaps = field(dict[str, list[dict]], lambda it: _by_kind(it.gaps, _gap))
    gap_report = field(dict, lambda it: _gap_report(it.gaps))
    flow = field(dict | None, lambda it: it.search.ranked_at and asdict(flow_of(it.search)))


def _subject(search: Search, total: int | None = None) -> Json:
    total = (search.results.count() if total is None else total) if search.ranked_at else 0
    return {"search": search, "total_results": total, "problem": search.run and problem_of(search.run)}


def summary(search: Search, total: int | None = None) -> Json:
    """`total` spares a query where the results are already counted."""
    return SearchSummarySerializer.of(_subject(search, total))


def whole(search: Search, most: int | None = None) -> Json:
    rest = {"papers": search.shown_results[:most], "next": None, "gaps": GapView(search)}
    return SearchSerializer.of(_subject(search) | rest)


def detail(search: Search, address_of: Callable[[str], str]) -> Json:
    body = whole(search, IN_DETAIL)
    rest = f"{reverse('api-search-hits', args=[search.pk])}?limit=500&offset={IN_DETAIL}"
    return body | {"next": address_of(rest) if body["total_results"] > IN_DETAIL else None}
