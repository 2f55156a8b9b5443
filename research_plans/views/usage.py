"""The page that shows a user's own model calls this month."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from research_plans import access
from shamra.access import user_of
from shamra.runs import budgets, reports
from shamra.runs.models import UsageLog


@login_required
def own_usage(request: HttpRequest) -> HttpResponse:
    user, month = user_of(request), budgets.month_of()
    calls = UsageLog.objects.filter(user=user, created_at__date__gte=month)
    rows = reports.by("plan", calls)
    numbers = [row.name for row in rows if row.name]
    plans = access.plans_of(user).in_bulk(numbers) | access.shared_with(user).in_bulk(numbers)
    context = {
        "month": month,
        "total": reports.in_all(calls),
        "rows": [(row, plans.get(row.name)) for row in rows],
        "standings": [standing for standing in budgets.standings(user.pk) if not standing.is_installations],
    }
    return render(request, "research_plans/usage.html", context)
