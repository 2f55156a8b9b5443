"""A search's gap report, and its PRISMA report."""

import math

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from discovery.reports import diagram
from discovery.reports.flow import flow_of
from discovery.reports.gaps import GapView
from discovery.searches.protocol import FIELDS
from discovery.views.searches import frame, own_search

MOST_YEARS = 30
SHADES = 4


@login_required
def gaps(request: HttpRequest, pk: int) -> HttpResponse:
    view = GapView(search := own_search(request, pk))
    report, by_year = view.report, dict(view.report.years)
    years = range(max(min(by_year), max(by_year) - MOST_YEARS + 1), max(by_year) + 1) if by_year else range(0)
    tallest = max(by_year.values(), default=1)
    most_joint = max([1, *(count for at, row in enumerate(report.joint) for count in row[:at])])
    missing = {frozenset(item.gap.topics): item.number for item in view.gaps if item.gap.kind == "missing_integration"}
    names = [cluster["name"] for cluster in report.clusters]
    topic_map = []
    for at, (name, row) in enumerate(zip(names, report.joint, strict=True)):
        cells = [
            (count, math.ceil(SHADES * count / most_joint), missing.get(frozenset((name, other)), ""))
            for other, count in zip(names[:at], row, strict=False)
        ]
        topic_map.append((name, row[at], cells))
    context = {
        "view": view,
        "bars": [(year, by_year.get(year, 0), round(100 * by_year.get(year, 0) / tallest)) for year in years],
        "earlier": sum(count for year, count in by_year.items() if year not in years),
        "topic_map": topic_map,
    }
    return render(request, "discovery/search/gaps.html", frame(search, "gaps") | context)


@login_required
def prisma(request: HttpRequest, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    stated = search.protocol or {}
    context = {
        "diagram": diagram.svg(flow_of(search)) if search.ranked_at else "",
        "protocol": [(label, stated[name]) for name, label in FIELDS.items() if name in stated],
    }
    return render(request, "discovery/search/prisma.html", frame(search, "prisma") | context)
