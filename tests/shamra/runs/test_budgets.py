import re
import threading
import time
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection, transaction
from django.utils import timezone

from shamra.llm.failures import ModelError
from shamra.llm.meter import Attempt, Tokens
from shamra.llm.prompts import Prompt
from shamra.runs import admission, budgets, parallel, usage
from shamra.runs.admission import Caller
from shamra.runs.models import Budget, Price, Reservation, Spending, Throttle, UsageLog
from tests.conftest import ENGLISH_TOPIC, Api, section, work_off
from tests.fakes import Raw, delta, error, events

pytestmark = pytest.mark.database


def using(sent, received, cached=0):
    figures = {"prompt_tokens": sent, "completion_tokens": received, "prompt_tokens_details": {"cached_tokens": cached}}
    return events(delta("Yes."), delta(finish="stop"), {"choices": [], "usage": figures})


@pytest.fixture
def ask(settings, model, user):
    """One call, through a gateway of its own, as another process would have."""

    def call(payer=user):
        gateway = usage.metered(settings.SHAMRA_MODEL, Caller(payer.pk), threading.Event())
        try:
            return gateway.write(Prompt("write", "", "", request="Write in about 10 words."), 10, str).text
        except ModelError as refusal:
            return refusal.cause

    return call


def test_a_call_costs_what_its_days_price_says_and_an_unknown_price_is_not_zero(ask, model, api, admin_client):
    model.rule = lambda request: using(1000, 100, cached=400)
    ask()
    assert api.get("/api/v1/usage/").json()["results"][0]["cost"] is None
    admin_client.post("/admin/runs/price/add/", {"model": "stand-in", "input": 2, "output": 10, "cached": "0.5"})
    admin_client.post(
        f"/admin/runs/price/{Price.objects.get().pk}/change/", {"model": "stand-in", "input": 4, "output": 0}
    )
    ask()
    assert [row["cost"] for row in api.get("/api/v1/usage/").json()["results"]] == [0.004, 0.0024]
    assert budgets.spent(None) == budgets.Amount(2200, Decimal("0.0064"))


@pytest.mark.parametrize(
    ("scope", "cause"), [("each_user", "budget_exceeded"), ("installation", "installation_budget_exceeded")]
)
def test_calls_made_together_cannot_overshoot(ask, model, scope, cause):
    Price.objects.create(model="stand-in", input=0, output=1000)
    Budget.objects.create(scope=scope, cost=13)
    model.rule = lambda request: time.sleep(0.2) or using(1, request.body["max_tokens"])  # About 4 each.
    assert sorted(parallel.together([ask] * 10)) == ["Yes."] * 3 + [cause] * 7
    assert len(model.requests) == 3 and 12 < budgets.spent(None).cost <= 13 and not Reservation.objects.exists()


def test_calls_wait_for_what_others_hold_but_will_not_use(ask, model):
    Budget.objects.create(scope="each_user", tokens=5000)
    model.rule = lambda request: using(10, 10)
    assert parallel.together([ask] * 6) == ["Yes."] * 6


def test_ones_own_budget_replaces_everyones_and_a_new_month_starts_afresh(ask, user, admin_user):
    Budget.objects.create(scope="each_user", tokens=0)
    Budget.objects.create(scope="user", user=user, tokens=4100)
    assert [ask(admin_user), ask() != "budget_exceeded", ask()] == ["budget_exceeded", True, "budget_exceeded"]
    Spending.objects.update(month=budgets.month_of(timezone.now() - timedelta(days=40)))
    assert ask() != "budget_exceeded"


def test_a_limit_on_cost_is_not_bypassed_by_an_unknown_price(ask, model):
    Budget.objects.create(scope="installation", cost=100)
    assert ask() == "price_unknown" and not model.requests


def test_tokens_that_a_server_does_not_report_still_count(ask, model):
    Price.objects.create(model="stand-in", input=1, output=1)
    model.script = [error(429, "Slow down"), events(delta("word " * 400), delta(finish="stop"))]
    ask()
    assert list(UsageLog.objects.values_list("tokens_output", "cost")) == [(None, None), (None, 0)]
    assert 400 < budgets.spent(None).tokens < 600


def test_a_dead_processs_reservation_lapses(ask, user, settings):
    settings.SHAMRA_TOTAL_CONCURRENCY = 1
    admission.reserve(Caller(user.pk), "write", "stand-in", Tokens(650, 5000), is_chat=True)
    assert not admission.has_room()
    Reservation.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    ask()
    assert budgets.spent(user.pk).tokens == 120  # It may yet report.
    Reservation.objects.update(lease_until=timezone.now() - timedelta(minutes=2))
    ask()
    assert [row.error for row in UsageLog.objects.all()] == ["", "stopped", ""] and budgets.spent(user.pk).tokens == 740


def test_a_long_call_keeps_its_reservation(ask, model, monkeypatch):
    monkeypatch.setattr(usage, "RENEW_SECONDS", 0.05)
    ends = set()

    def watch(request):
        while len(ends) < 3:
            ends.add(Reservation.objects.get().lease_until)
        connection.close()

    model.rule = watch
    assert not ask().startswith("model_") and len(ends) == 3


def test_the_cap_holds_across_callers(ask, model, settings):
    settings.SHAMRA_TOTAL_CONCURRENCY, together, now, most = 3, threading.Barrier(3), [], []

    def count(request):
        now.append(request)
        together.wait(30)
        time.sleep(0.3)
        most.append(len(now))
        now.pop()

    model.rule = count
    parallel.together([ask] * 9)
    assert max(most) == 3 and len(most) == 9


def test_a_call_that_is_being_settled_holds_up_no_other(user):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer")

    def another():
        connection.cursor().execute("SET lock_timeout = '5s'")
        admission.renew([ticket := admission.reserve(Caller(user.pk), "write", "m", Tokens(5), is_chat=True)])
        return ticket

    Budget.objects.create(scope="installation", tokens=1000)
    with transaction.atomic():
        admission.settle(Caller(user.pk), Attempt("write", "m", 10, 10, 0, 1, ""))
        [ticket] = parallel.together([another])
    assert Reservation.objects.get().pk == ticket


def test_when_the_provider_throttles_one_caller_all_wait_and_return_by_degrees(ask, model, user):
    model.script = [error(429, "Slow down", {"retry-after": "1"})]
    arrivals = []
    model.rule = lambda request: arrivals.append(timezone.now())

    def later():
        while not UsageLog.objects.exists():
            time.sleep(0.01)
        return ask()

    parallel.together([ask, later])
    assert len(arrivals) == 2 and min(arrivals) >= Throttle.objects.get().paused_until

    def admitted(seconds_since):
        Reservation.objects.all().delete()
        Throttle.objects.update(paused_until=timezone.now() - timedelta(seconds=seconds_since))
        return sum(bool(admission.reserve(Caller(user.pk), "write", "m", Tokens(), is_chat=True)) for _ in range(10))

    assert admitted(-60) == 0 < admitted(0) < admitted(60) == 10


@pytest.mark.parametrize("calls", [5, 14, 18])
def test_a_plan_that_runs_out_keeps_its_sections_and_goes_on_with_every_check(api, model, library, settings, calls):
    settings.SHAMRA_MODEL_CONCURRENCY = 1
    model.rule = lambda request: (
        Budget.objects.create(scope="each_user", tokens=1) and connection.close()
        if len(model.requests) == calls
        else None
    )
    stopped = api.generate()
    assert (stopped.status_code, stopped.json()["error_code"]) == (402, "budget_exceeded")
    written = [s["title"] for s in api.get(stopped["Location"]).json()["sections"] if s["status"] == "done"]
    assert bool(written) == (calls > 6)
    Budget.objects.all().delete()
    api.post(stopped["Location"] + "retry/")
    work_off()
    plan = api.get(stopped["Location"]).json()
    assert plan["status"] == "done" and section(plan, "abstract")["content"]
    assert all(len(model.asked_for(title)) == 1 for title in written)
    assert not {citation["reason"] for citation in plan["citations"]} & {"not_judged", "check_failed"}


def test_verdicts_that_were_paid_for_outlive_the_budget(api, model, library, settings, monkeypatch):
    settings.SHAMRA_MODEL_CONCURRENCY = 1
    monkeypatch.setattr("research_plans.pipeline.sections.GATHER_SECONDS", 600)

    def spend_it_all(request):
        if request.task == "check_citations" and len(model.asked_for(request.task)) == 1:
            Budget.objects.create(scope="each_user", tokens=1)
            connection.close()

    model.rule = spend_it_all
    address = api.generate()["Location"]
    Budget.objects.all().delete()
    api.post(f"{address}retry/"), work_off()
    paid, *later = [
        set(re.findall(r"on paper (.*)", request.message)) for request in model.asked_for("check_citations")
    ]
    assert later and not paid & set().union(*later) and api.get(address).json()["status"] == "done"


def test_the_estimate_follows_the_choices_and_the_budget(api, pages, model, user):
    def estimate(**choices):
        return api.post("/api/v1/estimate/", {"title": ENGLISH_TOPIC, **choices}).json()

    assert estimate()["cost"] is None and "Cost: Unknown" in pages.get("/plans/new/").text
    Price.objects.create(model="stand-in", input=1, output=0)
    Budget.objects.create(scope="each_user", tokens=20_000)
    choices = [{"mode": "evidence"}, {"mode": "quick"}, {}, {"language": "ar"}, {"language": "ar", "words": 8000}]
    found = [estimate(**choice) for choice in choices]
    assert 0 == found[0]["cost"] < found[1]["cost"] < found[2]["cost"] < found[3]["cost"] < found[4]["cost"]
    assert [one["within_budget"] for one in found] == [True, True, False, False, False] and not model.requests
    assert "may not cover" in pages.post("/plans/estimate/", {"mode": "agents", "words": "x"}).text
    assert (
        "20,000 of 20,000" in (quick := pages.post("/plans/estimate/", {"mode": "quick"}).text)
        and "may not" not in quick
    )
    Budget.objects.update(tokens=found[2]["tokens_input"] + found[2]["tokens_output"] + 1000)
    assert not estimate()["within_budget"]  # Its last calls could not reserve their caps.


def test_users_see_their_own_usage_alone(api, pages, model, library):
    own, other = api.generate(mode="quick").json()["id"], Api("other").generate(mode="quick").json()["id"]
    page = pages.get("/usage/")
    assert page.context["total"].tokens == 120 and f"/plans/{own}/" in page.text and f"/plans/{other}/" not in page.text
    assert ENGLISH_TOPIC[:40] in page.text
    pages.post(f"/plans/{own}/delete/")
    assert "no longer have" in (page := pages.get("/usage/")).text and page.context["total"].tokens == 120


def test_no_plan_text_reaches_usage_data_or_logs(api, model, library, admin_client, caplog):
    model.script = [Raw({"error": {"message": f"Could not take: {ENGLISH_TOPIC}"}}, 500)] * 3
    api.generate(), api.generate()
    exported = admin_client.get("/admin/runs/usagelog/dashboard/?export=calls").getvalue().decode()
    assert exported.count("\n") > 20 and "flipped" not in (exported + caplog.text).lower()
