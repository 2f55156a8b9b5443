import re

import pytest
from django.test import Client

from research_plans import urls
from tests.conftest import Api
from tests.fakes import prose
from tests.research_plans.conftest import FALSE

METHODS = ("get", "post", "put", "patch", "delete")


@pytest.fixture
def addresses(plan):
    section = plan.settled(f"{prose(280)} {FALSE} [@{plan.song}].")
    plan.replies["repair"] = {"sentence_1": {"action": "delete", "text": ""}}
    job = plan.job("review")
    values = {
        "key": plan.song,
        "slug": "introduction",
        "version": section["version"],
        "citation": section["citations"][0]["id"],
        "job": job["id"],
        "proposal": job["proposals"][0],
    }
    return lambda routes: [re.sub(r"<\w+:(\w+)>", lambda part: str(values[part[1]]), str(r.pattern)) for r in routes]


def test_a_plans_pages_are_its_owners_alone(plan, addresses, pages, admin_client):
    for address in (plan.page + route for route in addresses(urls.plan_pages)):
        assert admin_client.post(address).status_code == 404, address
        assert Client().post(address).url.startswith("/sign-in/"), address
        assert pages.get(address).status_code in (200, 204, 286, 302, 405), address


def test_and_so_are_its_routes_in_the_api(plan, addresses):
    stranger = Api("stranger")
    for address in (plan.url + route for route in addresses(urls.plan_api)):
        assert {getattr(stranger, method)(address).status_code for method in METHODS} - {405} == {404}, address
        assert plan.api.get(address).status_code in (200, 405), address


def test_another_plans_rows_are_not_reached_through_ones_own(plan, addresses):
    theirs = [route for route in addresses(urls.plan_api) if re.search(r"/\d+/", route)]
    stranger = Api("stranger")
    own = f"/api/v1/plans/{stranger.generate('Whale song', mode='evidence').json()['id']}/"
    for route in theirs:
        assert {getattr(stranger, method)(own + route).status_code for method in METHODS} - {405} == {404}, route
