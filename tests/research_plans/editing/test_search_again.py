"""Searching again for a plan that is written."""

import pytest

from discovery.models import Search, SourceQuery
from research_plans.models import Evidence, Job, Project
from tests.conftest import add_papers, codes, work_off
from tests.examples import paper, papers
from tests.fakes import Raw, error, work
from tests.research_plans.conftest import SONG, TOPIC, browser_of, double_click

NEW = paper(0, TOPIC)
CALVES = paper(0, "Mothers nursing calves in lagoons", "Whale song and shipping noise met mothers nursing calves.")


def found_by(plan, **sent):
    job = plan.job("search", **sent)
    assert job["status"] == "done", job
    return [one["title"] for one in plan.listed("evidence") if one["key"] in job["found"]]


@pytest.mark.database
def test_it_only_adds_and_leaves_the_text_and_the_ticks(plan, pages):
    before = plan.settled(f"{SONG[:-1]} [@{plan.song}].")
    plan.send("patch", f"evidence/{plan.fjords}", included=False)
    Project.objects.update(papers=5)
    assert found_by(plan) == []
    add_papers(*papers(9, TOPIC))
    assert len(new := found_by(plan)) >= 3 and new[0] in pages.get(f"{plan.page}search-again/").text
    ticks = {one["key"]: one["included"] for one in plan.listed("evidence")}
    assert (ticks[plan.song], ticks[plan.fjords], len(ticks)) == (True, False, 2 + len(new))
    assert plan.section() == before and Search.objects.count() == 1


def test_words_say_what_to_look_for_and_do_not_decide_which_studies_are_closest(api, unwritten):
    add_papers(*papers(9, TOPIC), CALVES)
    unwritten.generate(mode="evidence", papers=5)
    closest = [one["key"] for one in unwritten.listed("evidence") if one["closest"]]
    assert CALVES["title"] in found_by(unwritten, query="mothers nursing calves") and not unwritten.model.requests
    assert [one["key"] for one in unwritten.listed("evidence") if one["closest"]] == closest
    assert unwritten.post("search", query="x" * 301).status_code == 400


def test_it_is_for_the_owner_whose_library_it_searches(plan, join, user):
    add_papers(NEW, owner=user)
    editor = join("editor")
    assert editor.post("search").status_code == browser_of("supervisor").post(f"{plan.page}search-again/").status_code == 403  # fmt: skip
    job = plan.post("search").json()["id"]
    plan.post(f"jobs/{job}/cancel")
    assert editor.post(f"jobs/{job}/retry").status_code == 403
    work_off()
    assert len(editor.listed("evidence")) == 2


@pytest.mark.database
def test_a_double_click_or_a_retry_never_makes_two_searches_at_once(plan):
    double_click("student", f"{plan.page}search-again/", {"words": "calves"})
    first = Job.objects.get(kind="search")
    assert plan.post("search", query="seals").status_code == 409
    plan.post(f"jobs/{first.pk}/cancel")
    assert plan.post("search", query="seals").status_code == 202
    assert plan.post(f"jobs/{first.pk}/retry").status_code == 409


def test_one_that_failed_changes_no_paper_and_can_be_retried(plan):
    add_papers(NEW)
    before = plan.listed("evidence")
    plan.replies["gap"] = error(401)
    job = plan.job("search")
    assert job["error_code"] == "model_bad_key" and plan.listed("evidence") == before
    plan.replies.clear()
    assert len(plan.job(f"jobs/{job['id']}/retry")["found"]) == 1


def test_a_source_that_failed_is_tried_again_at_once(openalex, unwritten):
    openalex.rule = lambda request: Raw({"message": "Insufficient budget"}, 429)
    assert "source_failed" in codes(unwritten.generate(mode="evidence"))
    openalex.rule, openalex.works = (lambda request: None), [work(1, NEW["title"], NEW["abstract"])]
    assert found_by(unwritten) == [NEW["title"]] and "source_failed" not in codes(unwritten.get())


@pytest.mark.database
def test_a_plan_from_before_stored_searches_gets_one_and_keeps_its_queries(plan, pages):
    Search.objects.get().hits.all().delete()
    Search.objects.update(hidden="summary", wordings=[], ranked_at=None)
    SourceQuery.objects.update(asked="an earlier query")
    Project.objects.update(gap_test=None)
    Evidence.objects.update(closest=False)
    add_papers(NEW)
    assert found_by(plan) == [NEW["title"]] and Evidence.objects.filter(closest=True).exists()
    [search] = Search.objects.all()
    assert search.results.count() == 3 and search.source_queries.filter(role="earlier", asked="an earlier query")
    assert pages.get(f"{plan.page}search/").url == search.get_absolute_url()


def test_a_retry_never_takes_away_a_paper_that_was_cited_in_a_stopped_plan(unwritten, api):
    add_papers(*papers(9, TOPIC))
    unwritten.replies["relevance"] = error(401)
    api.generate(TOPIC)
    project = Project.objects.get()
    unwritten.url, unwritten.replies["relevance"] = f"/api/v1/plans/{project.pk}/", None
    assert project.design and not project.search_plan.papers and found_by(unwritten) == []
    held = {one["key"] for one in unwritten.listed("evidence")}
    unwritten.settled(f"Whale song was heard [{'; '.join(f'@{key}' for key in held)}].")
    unwritten.replies["relevance"] = {"grades": dict.fromkeys("123456789", 4)}
    assert unwritten.job("retry")["status"] == "done" and held == {one["key"] for one in unwritten.listed("evidence")}


def test_words_find_a_theory_that_is_not_on_the_topic(unwritten):
    add_papers(theory := paper(0, "Optimal foraging theory revisited"), paper(1, "A theory of tides"))
    unwritten.generate(mode="evidence")
    assert found_by(unwritten, query="optimal foraging theory") == [theory["title"]]
