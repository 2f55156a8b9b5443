import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from tests import snapshots
from tests.conftest import FIXTURES_SO_FAR, Api, add_papers, work_off
from tests.fakes import prose

TOPIC = "Whale song and shipping noise"
SONG = "Humpback whales sang 40% less when cargo ships passed."
PAPERS = [
    {
        "title": "Whale song under shipping noise",
        "abstract": f"We moored recorders near a harbour for two winters. {SONG} Singing resumed within an hour.",
        "authors": ["Sample, A."],
        "year": 2020,
        "doi": "10.5555/song",
    },
    {
        "title": "Shipping noise masks whale song in fjords",
        "abstract": "Propeller noise halved the range at which fin whales could be heard by hydrophones in deep fjords.",
        "authors": ["Mock, B."],
        "year": 2022,
    },
]
TRUE = "Passing cargo vessels cut the singing of humpback whales by 40%"
FALSE = "Cheddar cheese cures insomnia among astronauts"


def judging(request):
    """A fair judge of these papers: it names the passage about song, or else the first."""
    numbers = re.findall(r"\((\d+)\) Humpback", request.message) or [2]
    return {key: {"passages": [int(numbers[0])], "verdict": "supported"} for key in request.schema["properties"]}


class Written:
    """A finished plan on two papers, worked on through the API."""

    def __init__(self, api, model):
        self.api, self.model, self.replies = api, model, {}
        model.rule = self.answer

    def answer(self, request):
        if (reply := self.replies.get(request.task)) is not None:
            return reply(request) if callable(reply) else reply
        if request.task == "check_citations":
            return judging(request)
        if request.task == "review":
            return {"aligned": "yes", "defects": []}
        if not request.schema:
            words = int(re.findall(r"about (\d+) words", request.message)[-1])
            # Not seeded by the instructions, or rewording one could make two sections share a sentence by chance.
            return prose(words, request.language, seed=request.task + request.message.rpartition("</brief>")[2])

    def generate(self, title=TOPIC, **fields):
        plan = self.api.generate(title, **fields).json()
        self.url, self.page = f"/api/v1/plans/{plan['id']}/", f"/plans/{plan['id']}/"
        keys = {paper["authors"][0]: paper["key"] for paper in self.listed("evidence")}
        self.song, self.fjords = keys.get("Sample, A."), keys.get("Mock, B.")
        return plan

    def get(self, route="", **query):
        return self.api.get(self.url + (route and f"{route}/"), query).json()

    def listed(self, route, **query):
        return self.get(route, limit=500, **query)["results"]

    def post(self, route, **body):
        return self.api.post(f"{self.url}{route}/", body)

    def send(self, method, route, **body):
        return getattr(self.api, method)(self.url + (route and f"{route}/"), body, "application/json")

    def section(self, slug="introduction"):
        return self.get(f"sections/{slug}")

    def edit(self, markdown, slug="introduction", **more):
        body = {"markdown": markdown, "version": self.section(slug)["version"], **more}
        return self.send("put", f"sections/{slug}", **body)

    def settled(self, markdown, slug="introduction"):
        assert self.edit(markdown, slug).status_code == 200
        work_off()
        return self.section(slug)

    def job(self, route, **body):
        return self.api.finish(self.post(route, **body))


def song_key(request):
    return re.search(r"\[@(\w+)\] Whale song under", request.message)[1]


@pytest.fixture
def unwritten(api, model):
    add_papers(*PAPERS)
    return Written(api, model)


@pytest.fixture(scope="session")
def stored_plans():
    return {}


def nothing_else_came_first(test):
    usual = {f"tests.conftest.{name}" for name in "_django_db_helper api isolated model no_stragglers user".split()}
    others = test.stash[FIXTURES_SO_FAR] - usual - {f"{__name__}.unwritten", f"{__name__}.plan"}
    return not any(name.startswith("tests.") or name.endswith(".admin_user") for name in others)


@pytest.fixture
def plan(request, unwritten, user, stored_plans):
    """Written once and then restored, unless an earlier fixture may have changed how it is written, or stored rows."""
    is_usual = nothing_else_came_first(request.node)
    if is_usual and stored_plans:
        snapshot, token, learnt = stored_plans[TOPIC]
        snapshot.restore()
        user.refresh_from_db()
        unwritten.api.defaults.update(token)
        vars(unwritten).update(learnt)
        return unwritten
    unwritten.generate()
    unwritten.model.requests.clear()
    if is_usual:
        learnt = {name: value for name, value in vars(unwritten).items() if name not in ("api", "model", "replies")}
        stored_plans[TOPIC] = snapshots.take(), dict(unwritten.api.defaults), learnt
    return unwritten


@pytest.fixture
def join(plan):
    """The same plan, as a new member sees it."""

    def member(role, name="supervisor"):
        theirs = Written(Api(name), plan.model)
        theirs.url, theirs.replies = plan.url, plan.replies
        if role:
            assert plan.post("members", user=name, role=role).status_code == 201
        return theirs

    return member


def browser_of(name):
    (browser := Client()).force_login(User.objects.get(username=name))
    return browser


def sent_at_once(*requests):
    """Each is a browser, an address and a form. Returns the replies."""
    start = threading.Barrier(len(requests))

    def send(browser, address, form):
        try:
            start.wait()
            return browser.post(address, form)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, *zip(*requests, strict=True)))


def double_click(name, address, form=None):
    """Two requests at once, and one more after they are answered."""
    first, second = browser_of(name), browser_of(name)
    return [*sent_at_once((first, address, form), (second, address, form)), first.post(address, form)]


def hidden_fields(page, after):
    """Of the form in which `after` stands."""
    form = page.text.partition(after)[2].partition("</form>")[0]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))
