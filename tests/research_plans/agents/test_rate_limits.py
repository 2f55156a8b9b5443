"""A plan at a free key's pace. The minute is shortened, and the pauses with it."""

import pytest

from shamra.llm import backoff
from shamra.llm.config import ModelConfig
from shamra.runs import admission
from shamra.runs.models import Run
from tests.conftest import ENGLISH_TOPIC, codes, work_off
from tests.fakes import gemini_quota

FASTER = 60


@pytest.fixture
def free_key(gemini, settings, monkeypatch, library):
    settings.SHAMRA_MODEL, gemini.minute = ModelConfig(gemini.MODELS[0], gemini.url, gemini.KEY), 60 / FASTER
    monkeypatch.setattr(backoff, "FIRST_BACKOFF", 1 / FASTER)
    monkeypatch.setattr(backoff, "LONGEST_WAIT", backoff.LONGEST_WAIT / FASTER)
    monkeypatch.setattr(admission, "DOUBLING_SECONDS", admission.DOUBLING_SECONDS / FASTER)
    return gemini


@pytest.mark.slow
@pytest.mark.parametrize(("quota", "at_once"), [(15, None), (5, None), (5, 1)])
def test_a_plan_slows_down_says_so_and_finishes(api, free_key, settings, quota, at_once):
    free_key.quota, settings.SHAMRA_MODEL_CONCURRENCY = quota, at_once
    free_key.script = [gemini_quota()]  # On a slow machine the calls might keep within the quota by themselves.
    plan = api.generate().json()
    assert plan["status"] == "done" and plan["unchecked"] is None and "model_slowed" in codes(plan)
    assert plan["citations"] and not {found["reason"] for found in plan["citations"]} & {"not_judged", "check_failed"}


def test_the_live_page_says_that_it_is_waiting(api, pages, free_key):
    plan = api.post("/api/v1/plans/", {"title": ENGLISH_TOPIC}).json()
    before = pages.get(f"/plans/{plan['id']}/").text
    Run.objects.update(slowed=True)
    assert "slows down" not in before and "slows down" in pages.get(f"/plans/{plan['id']}/").text


def test_a_daily_quota_is_named_and_the_plan_goes_on_the_next_day(api, free_key):
    spent = gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", 20, delay=30)
    free_key.rule = lambda request: spent if len(free_key.requests) > 8 else None
    stopped = api.generate()
    assert stopped.json()["error_code"] == "model_daily_quota"
    assert "daily quota" in stopped.json()["message"] and "You exceeded" in stopped.json()["message"]
    free_key.rule = lambda request: None
    api.post(f"{stopped['Location']}retry/"), work_off()
    assert (plan := api.get(stopped["Location"]).json())["status"] == "done" and plan["unchecked"] is None
