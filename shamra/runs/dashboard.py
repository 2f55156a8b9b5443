"""The administrator's view of usage, and its CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra import text
from shamra.runs import charts, reports
from shamra.runs.models import UsageLog

DAYS = 30
MOST_DAYS = 400  # Enough for a year. Every call in the period is read.
MOST_ROWS = 200
DRILLS_DOWN_TO = {"day": "user", "group": "user", "user": "plan", "model": "operation", "operation": "plan"}
CALL_COLUMNS = (
    *("id", "created_at", "user__username", "project_id", "operation", "model"),
    *("tokens_input", "tokens_output", "tokens_cached", "cost", "latency_ms", "success", "error"),
    *("estimated_input", "estimated_output", "estimated_cost"),
)
TOTAL_COLUMNS = ("calls", "failures", "input", "output", "cost", "unpriced", "p50", "p95", "estimated")


class Filters(forms.Form):
    since = forms.DateField(label=gettext_lazy("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=gettext_lazy("To"), required=False, widget=forms.DateInput({"type": "date"}))
    user = forms.CharField(label=reports.LABELS["user"], required=False)
    group = forms.CharField(label=reports.LABELS["group"], required=False)
    model = forms.CharField(label=reports.LABELS["model"], required=False)
    operation = forms.CharField(label=reports.LABELS["operation"], required=False)
    plan = forms.IntegerField(label=reports.LABELS["plan"], required=False, min_value=1, max_value=2**62)
    by = forms.ChoiceField(choices=reports.LABELS, required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        until = max(self.cleaned_data.get("until") or timezone.localdate(), date(2000, 1, 1))
        since = self.cleaned_data.get("since") or until - timedelta(DAYS - 1)
        if not 0 <= (until - since).days < MOST_DAYS:
            raise forms.ValidationError(_("The period must start before it ends, and last at most 400 days."))
        self.days = [since + timedelta(offset) for offset in range((until - since).days + 1)]

    def calls(self) -> QuerySet[UsageLog]:
        given = {field: value for name, field in reports.FIELDS.items() if (value := self.cleaned_data[name])}
        return UsageLog.objects.filter(created_at__date__range=(self.days[0], self.days[-1]), **given)


def page(request: HttpRequest, context: dict[str, Any]) -> HttpResponseBase:
    filters = Filters(request.GET)
    context |= {"title": _("Usage"), "filters": filters}
    if not filters.is_valid():
        return render(request, "admin/runs/dashboard.html", context, status=400)
    calls, by = filters.calls(), filters.cleaned_data["by"] or "user"
    if request.GET.get("export") == "calls":
        header = [column.partition("__")[0] for column in CALL_COLUMNS]
        return _csv("model-calls", header, calls.order_by("pk").values_list(*CALL_COLUMNS).iterator())
    rows = reports.by(by, calls)
    if request.GET.get("export") == "totals":
        values = ([row.name, *(getattr(row, column) for column in TOTAL_COLUMNS)] for row in rows)
        return _csv(f"usage-by-{by}", [by, *TOTAL_COLUMNS], values)
    shown = rows[: MOST_DAYS if by == "day" else MOST_ROWS]
    filters.data = {**request.GET.dict(), "since": filters.days[0].isoformat(), "until": filters.days[-1].isoformat()}
    context |= {
        "total": reports.in_all(calls),
        "charts": _charts(filters.days, rows if by == "day" else reports.by("day", calls)),
        "dimensions": reports.LABELS,
        "by": by,
        "by_label": reports.LABELS[by],
        "rows": [(row, reports.label_of(by, row.name), _drill_down(request, by, row.name)) for row in shown],
        "row_count": len(rows),
    }
    return render(request, "admin/runs/dashboard.html", context)


def _drill_down(request: HttpRequest, by: str, name: Any) -> str:
    """The query string that breaks one row down further."""
    query = request.GET.copy()
    for key, value in ({"since": name, "until": name} if by == "day" else {by: name}).items():
        query[key] = str(value)
    query["by"] = DRILLS_DOWN_TO.get(by, "operation")
    return "" if name is None else query.urlencode()


def _charts(days: list[date], rows: list[reports.Totals]) -> list[charts.Chart]:
    def of(measure: str) -> dict[date, float]:
        return {row.name: float(getattr(row, measure) or 0) for row in rows}

    return [
        charts.chart(_("Calls"), days, {_("Calls"): of("calls"), _("Failures"): of("failures")}),
        charts.chart(_("Tokens"), days, {_("All tokens"): of("tokens"), _("Output"): of("output")}),
        charts.chart(_("Cost"), days, {_("Known cost"): of("cost")}),
        charts.chart(_("Latency (ms)"), days, {"p95": of("p95"), "p50": of("p50")}),
    ]


def _csv(name: str, header: list[str], rows: Iterable[Iterable[Any]]) -> StreamingHttpResponse:
    def cell(value: Any) -> Any:
        if isinstance(value, Decimal):
            return f"{value.normalize():f}"
        return text.as_cell(value) if isinstance(value, str) else value

    def lines() -> Iterator[str]:
        yield "\ufeff"  # Without a byte order mark, Excel misreads Arabic names.
        for row in chain([header], rows):
            csv.writer(line := io.StringIO()).writerow(map(cell, row))
            yield line.getvalue()

    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return StreamingHttpResponse(lines(), content_type="text/csv; charset=utf-8", headers=headers)
