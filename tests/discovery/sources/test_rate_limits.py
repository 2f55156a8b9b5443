"""A source that refuses one of a plan's queries is still asked the others."""

import threading
import time

import pytest

from discovery.queries.query import Query
from discovery.sources import answers, registry
from tests.fakes import Catalogue, Raw, work

QUERIES = ["whales", "seals", "otters"]


@pytest.fixture
def waits(monkeypatch):
    waited, sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: waited.append(seconds) if seconds >= 1 else sleep(seconds))
    return waited


def refusing(openalex, times, status=429, **headers):
    def rule(request):
        word = request.query["search"]
        if word == "whales" and asked(openalex).count(word) <= times:
            return Raw({"message": "Slow down"}, status, headers=headers)
        return Raw({"results": [work(QUERIES.index(word), word)]})

    openalex.rule = rule
    filled = [answers.Answer("openalex") for _query in QUERIES]
    answers.ask_in_turn(registry.build("openalex", 0), [Query(query, wants="best") for query in QUERIES], filled)
    return sorted(title for answer in filled for title in titles(answer)), [answer.error for answer in filled]


def titles(answer):
    return [found.record.title for found in answer.found.values()]


def asked(openalex):
    return [request.query["search"] for request in openalex.requests]


@pytest.mark.parametrize("status", [429, 503])
def test_one_query_that_stays_throttled_drops_no_other(openalex, status):
    found, errors = refusing(openalex, 99, status)
    assert found == ["otters", "seals"] and errors[0] and errors[1:] == ["", ""]


def test_the_rest_follow_the_wait_that_the_source_asks_for_and_the_refused_query_comes_last(openalex, waits):
    found, errors = refusing(openalex, 1, **{"Retry-After": "5"})
    assert (asked(openalex), waits, len(found), any(errors)) == ([*QUERIES, "whales"], [5], 3, False)


def test_a_long_wait_holds_no_plan_up_and_the_next_search_has_the_replies(openalex, monkeypatch):
    waiting, over, sleep = [], threading.Event(), time.sleep

    def hold(seconds):
        if seconds != 40:
            return sleep(seconds)
        waiting.append(threading.current_thread())
        over.wait(60)

    monkeypatch.setattr(time, "sleep", hold)
    found, errors = refusing(openalex, 1, **{"Retry-After": "40"})
    assert (found, errors[0], asked(openalex)) == ([], "rate_limited", ["whales"])
    over.set()
    while not waiting:
        sleep(0.01)
    waiting[0].join()
    assert len(refusing(openalex, 99)[0]) == 3 and len(openalex.requests) == 4


def test_a_plan_says_that_some_queries_went_unanswered(api, library, openalex):
    openalex.script = [Raw({}, 429)] * 3
    [warning] = (warning for warning in api.generate().json()["warnings"] if warning["code"] == "source_failed")
    assert "only some" in warning["message"] and len(set(asked(openalex))) > 1


@pytest.mark.parametrize("kind", ["libguides", "software", "other", "book-review", "reference-entry"])
def test_what_is_no_study_is_left_out(openalex, kind):
    openalex.works = [work(1, "Whales", type=kind), work(2, "Seals")]
    assert titles(answers.ask(registry.build("openalex", 0), Query("whales"))) == ["Seals"]


@pytest.mark.parametrize(("limit", "sort"), [(2000, "relevance"), (20, None)])
def test_crossrefs_cursor_is_sorted_by_relevance(world, limit, sort):
    answers.ask(registry.build("crossref", 0), Query("whales", limit))
    assert world.crossref.requests[0].query.get("sort") == sort


def test_a_redirect_does_not_take_a_sources_key_along(world):
    elsewhere = Catalogue()
    world.semantic_scholar.rule = lambda request: Raw("", 302, headers={"location": elsewhere.url})
    answers.ask(registry.build("semantic_scholar", 0), Query("whales"))
    elsewhere.close()
    assert "secret" in str(world.semantic_scholar.requests[0].headers) and "secret" not in str(
        elsewhere.requests[0].headers
    )
