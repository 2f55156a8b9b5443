from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shamra.accounts.access import user_of
from shamra.runs import budgets, reports
from shamra.runs.models import UsageLog


@login_required
def own_usage(request: HttpRequest) -> HttpResponse:
    user, month = user_of(request), budgets.month_of()
    calls = UsageLog.objects.filter(user=user, created_at__date__gte=month)
    context = {
        "month": month,
        "total": reports.in_all(calls),
        "plans": reports.by("plan", calls),
        "standings": [standing for standing in budgets.standings(user.pk) if not standing.is_installations],
    }
    return render(request, "runs/usage.html", context)
