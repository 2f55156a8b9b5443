"""A search as the API and the command publish it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.urls import reverse

from discovery.models import Search
from discovery.reports.flow import flow_of
from discovery.reports.gaps import GapView, on_gap
from discovery.searches import notices
from discovery.searches.suggestions import suggestions_for
from shamra.runs.failures import problem_of

IN_DETAIL = 100  # Papers. Clients poll it.


def summary(search: Search, total: int | None = None) -> dict[str, Any]:
    failure = problem_of(search.run) if search.run else None
    return (failure.as_json() if failure else {}) | {
        "id": search.pk,
        "search_id": search.pk,
        "status": search.status,
        "query": search.query,
        "timestamp": search.created_at.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "api_version": "shamra-v1",
        "total_results": (search.results.count() if total is None else total) if search.ranked_at else 0,
        "filters_applied": {"year_range": search.years or None, "venue": search.venue, "limit": search.limit},
        "systematic": search.is_systematic,
        "refined_from": search.parent_id,
        "sources": [
            {
                "name": query.source,
                "role": query.role,
                "query": query.query,
                "status": "failed" if query.status == "running" and not search.is_busy else query.status,
                "reported": query.reported,
                "retrieved": query.retrieved,
                "error": notices.failure(query) or None,
                "error_code": query.error or None,
                "translation": query.translation or None,
                "warnings": notices.warnings(query),
            }
            for query in search.source_queries.all()
        ],
    }


def detail(search: Search, address_of: Callable[[str], str]) -> dict[str, Any]:
    body = whole(search, IN_DETAIL)
    rest = f"{reverse('api-search-hits', args=[search.pk])}?limit=500&offset={IN_DETAIL}"
    return body | {"next": address_of(rest) if body["total_results"] > IN_DETAIL else None}


def whole(search: Search, most: int | None = None) -> dict[str, Any]:
    return summary(search) | {
        "weights": search.weights,
        "protocol": search.protocol,
        "papers": [hit.as_json() for hit in search.shown_results[:most]],
        "next": None,
        "tested_gap": {"topics": search.gap_topics, "hit_ids": on_gap(search)} if search.gap_topics else None,
        "suggestions": [suggestion.text for suggestion in suggestions_for(search)],
        **GapView(search).as_json(),
        "flow": asdict(flow_of(search)) if search.ranked_at else None,
    }
