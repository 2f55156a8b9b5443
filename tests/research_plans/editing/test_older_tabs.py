"""The forms before the writing, sent late or twice; and what tells the browser that a form was saved."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from research_plans.models import Project
from shamra.runs.models import Budget, Run
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC, Api, work_off
from tests.research_plans.test_pages import finish, keys, start, to_outline


def hidden(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page.text)[1]


def test_answers_to_questions_that_a_new_search_replaced_are_handed_back(library, pages):
    address = start(pages)
    older = {"asked": hidden(pages.get(f"{address}questions/"), "asked"), "papers": keys(), "kept_as": "k"}
    pages.post(f"{address}topic/", {"title": ARABIC_TOPIC})
    work_off()
    papers = keys()
    reply = pages.post(f"{address}questions/", older | {"q1": "Night <nurses>"})
    assert reply.status_code == 409 and "Night &lt;nurses&gt;" in reply.text and "saved:k" not in reply.cookies
    assert keys() == papers and not Project.objects.get().asked[0].answer


def test_an_outline_sent_after_the_writing_is_handed_back_unless_it_is_the_same(library, pages):
    address = to_outline(pages)
    page = pages.get(f"{address}outline/")
    sent = {"shown": hidden(page, "shown"), "title": "My own title", "setting": "Two  wards\r\n"}
    finish(pages, address, **sent)
    assert pages.post(f"{address}outline/", sent).url == address
    reply = pages.post(f"{address}outline/", sent | {"title": ENGLISH_TOPIC, "population": "Midwives"})
    assert reply.status_code == 409 and re.findall(r">([^<>]*)</textarea>", reply.text) == ["Midwives"]


def test_repeated_answers_go_on_to_the_plan(library, pages):
    address = start(pages)
    sent = {"papers": keys(), "q1": "Nurses", "q5": "A year", "q5-option": "6 months"}
    assert [pages.post(f"{address}questions/", sent).url for _ in range(2)] == [address] * 2


@pytest.mark.parametrize(
    ("sent", "signed_in", "saved"),
    [
        ({"title": ENGLISH_TOPIC}, True, ["saved:1:topic"]),
        ({"title": ""}, True, []),
        ({"title": ENGLISH_TOPIC}, False, []),
        ({"title": ENGLISH_TOPIC, "kept_as": "a;b=\n"}, True, []),
    ],
)
def test_the_browser_is_told_only_of_a_form_that_was_taken(pages, sent, signed_in, saved):
    reply = (pages if signed_in else Client()).post("/plans/new/", {"kept_as": "1:topic"} | sent)
    assert [name for name in reply.cookies if name.startswith("saved:")] == saved


def test_a_redirect_with_an_error_is_no_save(plan, pages, settings):
    refused = pages.post(f"{plan.page}retry/", {"kept_as": "k"})
    assert "saved:k" in refused.cookies  # Nothing to retry, and no error.
    Project.objects.get().sections.get(slug="abstract").versions.update(repair_failure="model_timeout")
    settings.SHAMRA_MODEL = None
    refused = pages.post(f"{plan.page}retry/", {"kept_as": "k"})
    assert refused.status_code == 302 and "saved:k" not in refused.cookies


def test_no_page_is_served_from_the_browsers_cache(plan, pages):
    assert pages.get(plan.page)["Cache-Control"] == "no-store"


def test_a_collaborator_is_told_whose_budget_is_spent(plan, user):
    theirs = Api("supervisor")
    plan.post("members", user="supervisor", role="editor")
    Project.objects.get().sections.filter(slug="abstract").update(current=None)
    Budget.objects.create(scope="each_user", tokens=0)
    Run.objects.update(status="cancelled")
    plan.post("retry")
    work_off()
    assert "your monthly budget" in plan.get()["message"]
    (browser := Client()).force_login(User.objects.get(username="supervisor"))
    for told in (theirs.get(plan.url).json()["message"], browser.get(plan.page).text):
        assert "the monthly budget of student" in told and "your monthly budget" not in told
