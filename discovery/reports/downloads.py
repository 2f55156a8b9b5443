"""The files that a search and the acquisition queue can be downloaded as."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from typing import Any

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from discovery.formats import ris
from discovery.models import Acquisition, Search
from discovery.reports import diagram, documents
from discovery.reports.flow import flow_of
from discovery.reports.replies import AcquisitionSerializer, HitSerializer, whole
from shamra import text

COLUMNS = (
    *("source_id", "title", "authors", "year", "hijri_year", "type", "venue", "volume", "issue", "pages", "doi", "url"),
    *("open_access_url", "citations", "venue_tier", "relevance_score", "retracted", "found_in", "only_by_chaining"),
    *("screening", "full_text", "reason", "abstract"),
)
TYPES = {"json": "application/json", "ris": "application/x-research-info-systems", "csv": "text/csv"}
TYPES |= {"md": "text/markdown", "svg": "image/svg+xml"}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _table(search: Search) -> str:
    writer = csv.writer(content := io.StringIO(), quoting=csv.QUOTE_ALL)
    for paper in map(HitSerializer.of, search.results):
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
    offered = {"protocol.md": search.is_systematic, "gaps.md": search.ranked_at and not search.for_plan}
    return [name for name in DOWNLOADS if offered.get(name, search.ranked_at)]


def download(search: Search, name: str) -> HttpResponse:
    if name not in downloads_of(search):
        raise Http404
    return _file(f"search-{search.pk}-{name}", DOWNLOADS[name](search))


def download_queue(queue: Iterable[Acquisition], extension: str) -> HttpResponse:
    if extension not in ("json", "ris"):
        raise Http404
    content = _json(AcquisitionSerializer.of_each(queue)) if extension == "json" else "".join(map(_queued, queue))
    return _file(f"acquisition-queue.{extension}", content)


def _queued(item: Acquisition) -> str:
    record = next(ris.write([item.record])).removesuffix("ER  - \r\n\r\n")
    link = f"L1  - {item.found.open_url}\r\n" if item.found.open_url else ""
    return f"{record}{link}N1  - Acquisition: {item.status}\r\nER  - \r\n\r\n"


def _file(name: str, content: str) -> HttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return HttpResponse(content, content_type=f"{TYPES[name.rpartition('.')[2]]}; charset=utf-8", headers=headers)
