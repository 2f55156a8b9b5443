"""Totals of model calls, in all and by day, user, group, model, operation or plan."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from math import ceil
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.utils.translation import gettext_lazy as _

from shamra.runs.models import UsageLog

LABELS = {
    "day": _("Day"),
    "user": _("User"),
    "group": _("Group"),
    "model": _("Model"),
    "operation": _("Operation"),
    "plan": _("Plan"),
}
FIELDS = {
    "user": "user__username",
    "group": "user__groups__name",
    "model": "model",
    "operation": "operation",
    "plan": "project_id",
}
NAMELESS = {"user": _("Deleted accounts"), "group": _("No group"), "plan": _("Searches and the library")}
OPERATIONS = {
    "keywords": _("Choosing keywords"),
    "relevance": _("Judging relevance"),
    "gap": _("Testing the gap"),
    "analysis": _("Analysing the papers"),
    "clarify": _("Asking questions"),
    "design": _("Designing the study"),
    "design_and_analysis": _("Designing and analysing"),
    "briefs": _("Outlining"),
    "write": _("Writing sections"),
    "quick_plan": _("Writing a quick plan"),
    "expand": _("Expanding a short section"),
    "rewrite_language": _("Correcting the language"),
    "rewrite": _("Rewriting on request"),
    "check_citations": _("Checking citations"),
    "translate_claims": _("Translating claims"),
    "repair": _("Repairing sentences"),
    "review": _("Reviewing the plan"),
    "contradictions": _("Finding contradictions"),
    "embed_papers": _("Embedding papers"),
    "embed_query": _("Embedding a query"),
    "doctor": _("Testing the connection"),
}


def label_of(dimension: str, name: Any) -> Any:
    """An operation's label includes its code, which the filter, the CSV files and the API use."""
    if name is None:
        return NAMELESS[dimension]
    return f"{OPERATIONS[name]} ({name})" if dimension == "operation" and name in OPERATIONS else name


@dataclass
class Totals:
    name: Any = None
    calls: int = 0
    failures: int = 0
    input: int = 0
    output: int = 0
    estimated: int = 0  # Of those tokens, the ones that no server reported.
    known_cost: Decimal = Decimal(0)
    unpriced: int = 0  # Calls whose cost is unknown.
    latencies: list[int] = field(default_factory=list)  # Only of successful calls, since errors return quickly.

    def add(self, sent: int, received: int, estimated: int, cost: Decimal | None, latency: int, success: bool) -> None:
        self.calls += 1
        self.input += sent
        self.output += received
        self.estimated += estimated
        self.known_cost += cost or 0
        self.unpriced += cost is None
        if success:
            self.latencies.append(latency)
        else:
            self.failures += 1

    @property
    def tokens(self) -> int:
        return self.input + self.output

    @property
    def cost(self) -> Decimal | None:
        """The total of the known costs. It is None, not zero, if all are unknown."""
        return None if self.unpriced and not self.known_cost else self.known_cost

    @property
    def p50(self) -> int | None:
        return self._latency(0.5)

    @property
    def p95(self) -> int | None:
        return self._latency(0.95)

    def _latency(self, share: float) -> int | None:
        self.latencies.sort()
        return self.latencies[ceil(share * len(self.latencies)) - 1] if self.latencies else None


# Tokens include estimates, as they do in budgets.
INPUT = Coalesce("tokens_input", 0) + F("estimated_input")
OUTPUT = Coalesce("tokens_output", 0) + F("estimated_output")
ESTIMATED = F("estimated_input") + F("estimated_output")
_MEASURES = (INPUT, OUTPUT, ESTIMATED, Coalesce("cost", "estimated_cost"), "latency_ms", "success")


def in_all(calls: QuerySet[UsageLog]) -> Totals:
    totals = Totals()
    for row in calls.order_by().values_list(*_MEASURES).iterator():
        totals.add(*row)
    return totals


def by(dimension: str, calls: QuerySet[UsageLog]) -> list[Totals]:
    """Days in order, and the others by their tokens. A user in two groups counts in both."""
    found: defaultdict[Any, Totals] = defaultdict(Totals)
    rows: Iterable[Any] = calls.order_by().values_list(FIELDS.get(dimension) or TruncDate("created_at"), *_MEASURES)
    for name, *measures in rows:
        found[name].name = name
        found[name].add(*measures)
    return sorted(found.values(), key=lambda totals: totals.name if dimension == "day" else -totals.tokens)
