import csv
import io
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Group, User
from django.utils import timezone

from shamra.runs import budgets
from shamra.runs.models import Budget, UsageLog

pytestmark = pytest.mark.database

PAGE = "/admin/runs/usagelog/dashboard/"


@pytest.fixture(autouse=True)
def calls(user):
    other = User.objects.create_user("-other")
    user.groups.set([Group.objects.create(name="التمريض"), Group.objects.create(name="Staff")])
    shared = {"tokens_input": 10, "tokens_output": 1, "success": True, "operation": "write"}
    for latency in range(1, 101):
        UsageLog.objects.create(user=user, model="a", project_id=7, cost="0.00001", latency_ms=latency, **shared)
    UsageLog.objects.create(user=other, model="b", project_id=8, latency_ms=5, **shared)
    failed = UsageLog.objects.create(user=other, model="b", operation="design", latency_ms=9999, success=False)
    UsageLog.objects.filter(pk=failed.pk).update(created_at=timezone.now() - timedelta(days=3))


def rows(reply):
    return [(r.name, r.calls, r.failures, r.tokens, r.cost, r.p50, r.p95) for r, *_ in reply.context["rows"]]


def test_totals_by_each_dimension(admin_client):
    own, other = (100, 0, 1100, Decimal("0.001"), 50, 95), (2, 1, 11, None, 5, 5)
    assert rows(page := admin_client.get(PAGE)) == [("student", *own), ("-other", *other)] and "Unknown" in page.text
    assert rows(admin_client.get(PAGE, {"by": "model"})) == [("a", *own), ("b", *other)]
    assert set(rows(admin_client.get(PAGE, {"by": "group"}))) == {("التمريض", *own), ("Staff", *own), (None, *other)}
    assert [row[1:3] for row in rows(admin_client.get(PAGE, {"by": "day"}))] == [(1, 1), (101, 0)]
    assert (page.context["total"].calls, page.context["total"].unpriced) == (102, 2)
    assert [(bar.series, bar.value) for bar in page.context["charts"][0].bars] == [(0, 1), (0, 101), (1, 1)]


def test_rows_and_the_period_are_named(admin_client):
    page = admin_client.get(PAGE, {"by": "operation"})
    assert "Writing sections (write)" in page.text and f'value="{timezone.localdate()}"' in page.text
    User.objects.get(username="-other").delete()
    assert "Deleted accounts" in admin_client.get(PAGE).text


def test_the_budget_for_each_user_shows_who_is_nearest_to_it(admin_client, user):
    other = User.objects.get(username="-other")
    Budget.objects.bulk_create([Budget(scope="each_user", tokens=900), Budget(scope="user", user=other, tokens=9000)])
    budgets.charge(user.pk, budgets.Amount(800)), budgets.charge(other.pk, budgets.Amount(5000))
    assert "Top user student" in admin_client.get("/admin/runs/budget/").text
    assert "Cost a month (USD)" in admin_client.get("/admin/runs/budget/add/").text


def test_rows_lead_down_to_a_plans_calls(admin_client):
    page, seen = admin_client.get(PAGE, {"by": "group", "group": "Staff"}), []
    for _ in range(3):
        page = admin_client.get(f"{PAGE}?{page.context['rows'][0][-1]}")
        seen.append(rows(page)[0][:2])
    assert seen == [("student", 100), (7, 100), ("write", 100)] and "?project_id=7" in page.text
    assert admin_client.get("/admin/runs/usagelog/?project_id=7").context["cl"].result_count == 100


def test_csv_keeps_names_as_text_and_unknown_costs_empty(admin_client):
    def read(**query):
        return list(csv.DictReader(io.StringIO(admin_client.get(PAGE, query).getvalue().decode("utf-8-sig"))))

    assert [(row["user"], row["cost"]) for row in read(export="totals")] == [("student", "0.001"), ("'-other", "")]
    assert [row["cost"] for row in read(export="calls", model="a")] == ["0.00001"] * 100


@pytest.mark.parametrize(
    "query", ["since=x", "since=2030-01-01&until=2020-01-01", "since=1990-01-01", "plan=-1", "by=x"]
)
def test_a_bad_filter_is_explained(admin_client, query):
    reply = admin_client.get(f"{PAGE}?{query}")
    assert reply.status_code == 400 and "errorlist" in reply.text


def test_staff_need_the_permission_to_see_calls(pages, user):
    User.objects.filter(pk=user.pk).update(is_staff=True)
    assert pages.get(PAGE).status_code == 403
