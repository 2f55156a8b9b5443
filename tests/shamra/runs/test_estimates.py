"""What a budget is charged is what the usage pages show."""

import csv
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from shamra.llm.failures import Cause
from shamra.llm.meter import Attempt, Tokens
from shamra.runs import admission, budgets, reports
from shamra.runs.admission import Caller
from shamra.runs.models import Budget, Price, UsageLog

pytestmark = pytest.mark.database


@pytest.fixture
def call(user):
    def settle():
        for sent, received, error in [(300, 25, ""), (None, None, Cause.STOPPED), (None, None, Cause.RATE_LIMITED)]:
            attempt = Attempt("write", "stand-in", sent, received, None, 5, error, guess=Tokens(27_000, 675))
            admission.settle(Caller(user.pk), attempt)

    return settle


@pytest.mark.parametrize("priced_first", [True, False])
def test_a_cancelled_call_is_shown_as_an_estimate_and_the_figures_add_up(
    call, user, pages, api, admin_client, priced_first
):
    Budget.objects.create(scope="each_user", tokens=100_000)
    if not priced_first:
        call()
    budgets.price_earlier_calls(Price.objects.create(model="stand-in", input=Decimal(100), output=Decimal(100)))
    if priced_first:
        call()
    assert budgets.spent(user.pk) == budgets.spent(None) == budgets.Amount(28_000, Decimal("2.8"))
    own = pages.get("/usage/").text
    assert "72,000 of 100,000" in own
    for page in (own, admin_client.get("/admin/runs/usagelog/dashboard/").text):
        assert "≈\u00a028,000" in page and "≈\u00a0\u20662.80 USD" in page and "in all: 27,675" in page
    assert "27675" in admin_client.get("/admin/runs/usagelog/").text
    lines = admin_client.get("/admin/runs/usagelog/dashboard/?export=totals").getvalue().decode().splitlines()
    [row] = csv.DictReader(lines)
    assert [row[name] for name in ("input", "output", "estimated", "cost")] == ["27300", "700", "27675", "2.8"]
    names = "tokens_input", "estimated_input", "estimated_output", "cost", "estimated_cost"
    assert [[row[name] for name in names] for row in api.get("/api/v1/usage/").json()["results"]] == [
        [None, 0, 0, 0, None],
        [None, 27_000, 675, None, 2.7675],
        [300, 0, 0, 0.0325, None],
    ]


def test_what_an_earlier_release_estimated_is_spread_over_its_calls(call, user):
    Price.objects.create(model="stand-in", input=100, output=100)
    call()
    call()
    UsageLog.objects.update(estimated_input=0, estimated_output=0, estimated_cost=None)
    import_module("shamra.runs.migrations.0006_spread_earlier_estimates").spread(apps, None)
    total = reports.in_all(UsageLog.objects.all())
    assert budgets.Amount(total.tokens, total.cost) == budgets.spent(user.pk) and total.estimated == 2 * 27_675
    assert not UsageLog.objects.filter(error=Cause.RATE_LIMITED, estimated_input__gt=0).exists()
