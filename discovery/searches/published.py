"""A search as the API and the command publish it, and its downloads."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from discovery.formats import ris
from discovery.models import Acquisition, Search
from discovery.prisma import diagram, documents
from discovery.prisma.flow import flow_of
from discovery.searches import wording
from discovery.searches.gaps import GapView, on_gap
from discovery.searches.suggestions import suggestions_for
from shamra import text
from shamra.runs.failures import problem_of

COLUMNS = (
    *("source_id", "title", "authors", "year", "hijri_year", "type", "venue", "volume", "issue", "pages", "doi", "url"),
    *("open_access_url", "citations", "venue_tier", "relevance_score", "retracted", "found_in", "only_by_chaining"),
    *("screening", "full_text", "reason", "abstract"),
)
IN_DETAIL = 100  # Papers. Clients poll it.
TYPES = {"json": "application/json", "ris": "application/x-research-info-systems", "csv": "text/csv"}
TYPES |= {"md": "text/markdown", "svg": "image/svg+xml"}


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
                "error": wording.failure(query) or None,
                "error_code": query.error or None,
                "translation": query.translation or None,
                "warnings": wording.warnings(query),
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


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _table(search: Search) -> str:
    writer = csv.writer(content := io.StringIO(), quoting=csv.QUOTE_ALL)
    for paper in (hit.as_json() for hit in search.results):
        cells = ("; ".join(value) if isinstance(value := paper[name], list) else value for name in COLUMNS)
        writer.writerow(text.as_cell("" if cell is None else str(cell)) for cell in cells)
    return "\ufeff" + ",".join(COLUMNS) + "\r\n" + content.getvalue()


DOWNLOADS: dict[str, Callable[[Search], str]] = {
    "results.json": lambda search: _json(whole(search)),
    "results.ris": lambda search: "".join(ris.write(hit.record for hit in search.results)),
    "results.csv": _table,
    "gaps.md": documents.gap_report,
    "strategy.md": documents.strategy,
    "protocol.md": documents.protocol,
    "flow.svg": lambda search: diagram.svg(flow_of(search)),
}


def downloads_of(search: Search) -> list[str]:
    """The protocol is there from the start, and the rest once there are results."""
    return [name for name in DOWNLOADS if (search.is_systematic if name == "protocol.md" else search.ranked_at)]


def download(search: Search, name: str) -> HttpResponse:
    if name not in downloads_of(search):
        raise Http404
    return _file(f"search-{search.pk}-{name}", DOWNLOADS[name](search))


def download_queue(queue: Iterable[Acquisition], extension: str) -> HttpResponse:
    if extension not in ("json", "ris"):
        raise Http404
    content = _json([item.as_json() for item in queue]) if extension == "json" else "".join(map(_queued, queue))
    return _file(f"acquisition-queue.{extension}", content)


def _queued(item: Acquisition) -> str:
    record = next(ris.write([item.record])).removesuffix("ER  - \r\n\r\n")
    link = f"L1  - {item.found['open_url']}\r\n" if item.found["open_url"] else ""
    return f"{record}{link}N1  - Acquisition: {item.status}\r\nER  - \r\n\r\n"


def _file(name: str, content: str) -> HttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return HttpResponse(content, content_type=f"{TYPES[name.rpartition('.')[2]]}; charset=utf-8", headers=headers)
