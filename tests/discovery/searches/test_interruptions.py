"""A search that is stopped, asked again, or sent twice."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from discovery.models import Acquisition, Hit, Search, SourceQuery
from discovery.searches import results, services
from research_plans.models import Project
from tests.conftest import add_papers, work_off
from tests.fakes import Raw, work

pytestmark = pytest.mark.database

PROTOCOL = {"question": "Does shade help?"}


def titles(search):
    return sorted(paper["title"] for paper in search["papers"])


def listed(*works, **meta):
    return Raw({"meta": {"count": len(works), **meta}, "results": list(works)})


@contextmanager
def hanging(server):
    """Works off the waiting runs, until the server has been asked and the others have answered."""
    asked, earlier = threading.Event(), server.rule
    server.released.clear()
    server.rule = lambda request: asked.set() or server.hold()
    worker = threading.Thread(target=lambda: (work_off(), connection.close()))
    worker.start()
    try:
        assert asked.wait(60)
        while SourceQuery.objects.filter(status="running", source="library").exists():
            time.sleep(0.02)
        yield
    finally:
        server.rule = earlier
        server.released.set()
        worker.join()


@pytest.mark.parametrize("at_once", [2000, 0])
def test_stop_shows_what_the_other_sources_gave(api, pages, openalex, monkeypatch, at_once):
    monkeypatch.setattr(services, "RANKED_AT_ONCE", at_once)
    add_papers({"title": "Shade sails"})
    openalex.works = [work(1, "Shade trees")]
    address = api.post("/api/v1/searches/", {"query": "shade"})["Location"]
    with hanging(openalex):
        assert {api.post(f"{address}cancel/").json()["status"] for _ in range(2)} == {"cancelled" if at_once else "waiting"}  # fmt: skip
    work_off()
    search = api.get(address).json()
    assert (search["status"], titles(search), search["sources"][1]["error_code"]) == ("cancelled", ["Shade sails"], "stopped")  # fmt: skip
    assert "Shade sails" in pages.get(f"/searches/{search['id']}/").text and len(openalex.requests) == 1
    assert titles(api.finish(api.post(f"{address}retry/"))) == ["Shade sails", "Shade trees"]


def test_a_finished_search_stays_in_view_while_a_source_is_asked_again(api, pages, openalex):
    add_papers({"title": "Shade sails"})
    openalex.rule = lambda request: Raw({}, 401)
    address = f"/searches/{api.search('shade')['id']}/"
    pages.post(f"{address}act/", {"action": "retry"})
    with hanging(openalex):
        assert "Shade sails" in pages.get(address).text
        assert "Shade sails" in pages.post(f"{address}act/", {"action": "cancel"}, follow=True).text


def test_a_partly_failed_source_is_asked_again_after_screening_has_begun(api, openalex):
    first, second = work(1, "Shade sails"), work(2, "Shade trees")
    openalex.script = [listed(first, count=2, next_cursor="more"), Raw({}, 401)]
    search = api.search("shade", protocol=PROTOCOL, sources=["openalex"])
    address = f"/api/v1/searches/{search['id']}/"
    api.post(f"{address}hits/{search['papers'][0]['hit_id']}/decision/", {"decision": "include"})
    for reply, status, count in ((Raw({}, 401), "failed", 1), (listed(second, first), "complete", 2)):
        openalex.script = [reply]
        search = api.finish(api.post(f"{address}retry/"))
        [source] = search["sources"]
        assert (source["status"], source["retrieved"], search["flow"]["databases"]["identified"]) == (status, count, count)  # fmt: skip
        assert [paper["title"] for paper in search["papers"] if paper["screening"]] == ["Shade sails"]


def test_links_that_are_followed_twice_count_once(api, openalex):
    openalex.works = [work(1, "Shade sails")]
    address = f"/api/v1/searches/{api.search('shade', sources=['openalex'])['id']}/"
    assert api.post(f"{address}chain/").status_code == 202
    assert [api.finish(api.post(f"{address}chain/"))["flow"]["citations"]["identified"] for _ in range(2)] == [2, 2]


def test_a_decision_taken_during_ranking_is_not_merged_away(api, openalex, monkeypatch):
    openalex.script = [listed(work(1, "Shade"), work(2, "Shade sails and more"), count=3, next_cursor="more"), Raw({}, 401)]  # fmt: skip
    search = api.search("shade sails", sources=["openalex"], limit=1)
    [chosen], work_out = search["papers"], results.work_out

    def screened_meanwhile(search):
        ranking = work_out(search)
        Hit.objects.filter(pk=chosen["hit_id"]).update(screening="include")
        return ranking

    monkeypatch.setattr(results, "work_out", screened_meanwhile)
    openalex.works = [work(3, "Shade sails", "Shade sails, shade sails.")]
    assert titles(api.finish(api.post(f"/api/v1/searches/{search['id']}/retry/"))) == ["Shade sails", chosen["title"]]


def twice_at_once(user, address, fields):
    """Where each of two clicks leads. `fields` is called for each."""
    clients, ready = [Client(), Client()], threading.Barrier(2)
    for client in clients:
        client.force_login(user)

    def click(client):
        ready.wait()
        try:
            return client.post(address, fields()).url
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return set(pool.map(click, clients))


def test_a_double_click_acts_once(pages, user):
    def submission(address):
        return {"submission": pages.get(address).text.partition('name="submission" value="')[2][:36]}

    def protocol():
        rows = "".join(f"Shade {n}\n" for n in range(30))
        return form | {"file": SimpleUploadedFile("export.csv", f"title\n{rows}".encode())}

    form = submission("/searches/systematic/") | PROTOCOL | {"query": "shade"}
    [address] = twice_at_once(user, "/searches/systematic/", protocol)
    assert pages.post("/searches/systematic/", protocol()).url == address and Hit.objects.count() == 30
    work_off()
    again = submission(address) | {"action": "again"}
    plain = submission("/searches/") | {"query": "shade"}
    assert len(twice_at_once(user, f"{address}act/", lambda: again) | twice_at_once(user, "/searches/", lambda: plain)) == 2  # fmt: skip
    assert pages.post("/searches/", plain | {"query": "shelter"}).url and Search.objects.count() == 4

    twice_at_once(user, f"{address}act/", lambda: {"action": "queue", "hit": Hit.objects.first().pk})
    new_plan = pages.post(f"{address}act/", {"action": "plan"}).url
    topic = submission(new_plan) | {"title": "Shade in school yards", "mode": "evidence"}
    twice_at_once(user, new_plan, lambda: topic)
    assert (Acquisition.objects.count(), Project.objects.count()) == (1, 1)
