"""Many pages watching plans that are being written."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db.models import F
from django.http import HttpResponse
from django.test import Client

from research_plans import middleware, services
from research_plans.models import Project
from research_plans.views import page_cache
from shamra.runs.models import Run
from tests.conftest import work_off


@pytest.fixture
def plan(api, model):
    page_cache._entries.clear()
    made = api.generate().json()["id"]
    Run.objects.update(status="running")
    return made


@pytest.fixture
def crowd(monkeypatch):
    """Throttles the cache from its first entry, to one rendering in ten minutes."""
    for name, value in {"UNTHROTTLED_ENTRIES": 0, "SECONDS_PER_ENTRY": 600, "EXPIRY_SECONDS": 601}.items():
        monkeypatch.setattr(page_cache, name, value)


def poll_after_news(pages, plan):
    since = pages.get(f"/plans/{plan}/").context["rendering"].position
    Project.objects.update(revision=F("revision") + 1)
    return f"/plans/{plan}/live/?since={since}"


def test_watchers_share_a_rendering_but_not_each_others_tokens(plan, pages, user):
    other = Client(enforce_csrf_checks=True)
    other.force_login(user)
    first, second = pages.get(f"/plans/{plan}/"), other.get(f"/plans/{plan}/live/?since=0")
    assert first.context["rendering"].parts[0].section in second.text and not second.templates
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', second.text)[1]
    assert other.post(f"/plans/{plan}/cancel/", {"csrfmiddlewaretoken": token}).status_code == 302
    assert f'data-draft="{user.pk}:' in other.get(f"/plans/{plan}/live/?since=0").text


def test_with_no_crowd_news_comes_at_once(plan, pages):
    reply = pages.get(poll_after_news(pages, plan))
    assert reply.status_code == 200 and "Retry-After" not in reply


def test_in_a_crowd_a_poll_between_renderings_makes_no_query_and_is_told_when_to_return(
    plan, pages, crowd, monkeypatch, django_assert_num_queries
):
    poll = poll_after_news(pages, plan)
    with django_assert_num_queries(0):
        reply = pages.get(poll)
    assert reply.status_code == 204 and 0 < int(reply["Retry-After"]) < 600

    monkeypatch.setattr(page_cache, "SECONDS_PER_ENTRY", 0)
    assert pages.get(poll).status_code == 200


def test_in_a_crowd_a_stranger_is_still_refused_and_the_end_is_not_held_back(plan, pages, crowd, django_user_model):
    poll_after_news(pages, plan)
    (stranger := Client()).force_login(django_user_model.objects.create_user("stranger"))
    refused = stranger.get(f"/plans/{plan}/live/?since=0")
    assert refused.status_code == 404 and "Retry-After" not in refused

    Run.objects.update(status="done")
    assert pages.get(f"/plans/{plan}/live/?since=0").status_code == 286


def test_a_poll_that_cannot_get_the_lock_gets_204_until_its_holder_is_stuck(rf, monkeypatch):
    entered, released = threading.Event(), threading.Event()

    def view(request):
        if request.path == "/plans/1/live/":
            entered.set()
            released.wait(60)
        return HttpResponse()

    serve = middleware.throttle_polls(view)
    monkeypatch.setattr(middleware, "STUCK_AFTER", 600)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(serve, rf.get("/plans/1/live/"))
        assert entered.wait(60)
        replies = [serve(rf.get(path)) for path in ("/plans/2/live/", "/plans/2/")]
        monkeypatch.setattr(middleware, "STUCK_AFTER", 0)
        replies.append(serve(rf.get("/plans/2/live/")))
        released.set()
    assert [reply.status_code for reply in (*replies, slow.result())] == [204, 200, 200, 200]
    assert replies[0]["Retry-After"] == "1"


@pytest.mark.parametrize("page", ["", "live/"])
def test_a_run_that_ends_during_a_request_still_leads_to_the_questions(user, pages, library, monkeypatch, page):
    project = services.initiate(user, services.PlanRequest("Whale song", mode="evidence"), "page")
    render = page_cache.get_or_render
    monkeypatch.setattr(page_cache, "get_or_render", lambda seen: work_off() or render(seen))
    reply = pages.get(f"/plans/{project.pk}/{page}")
    assert reply.get("HX-Refresh") == "true" if page else reply.get("Location") == f"/plans/{project.pk}/questions/"
