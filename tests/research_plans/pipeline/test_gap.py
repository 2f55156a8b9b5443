"""The gap is tested before a plan claims it."""

import json
import re
import threading

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from discovery.models import Search
from discovery.searches.steps import Steps
from research_plans.models import Project
from tests.conftest import add_papers, codes
from tests.examples import paper, papers
from tests.fakes import Raw, delta, error, events, prose, work
from tests.research_plans.pipeline.test_rounds import CALVES, NARROWING, TITLE, answer, as_work, titles
from tests.research_plans.pipeline.test_stored_search import listed, searched
from tests.research_plans.test_pages import finish, keys, start

QUESTION = "Do mothers stop nursing calves in lagoons?"
DIFFERENCE = "It asked the same of another coast."
SEALS = paper(0, "Harbour seals fleeing pile driving", "Ship noise and whale song grew as seals fled pile driving.")


def designed(question):
    aim = {"question": question, "objective": "To find out", "instrument": "Recorders", "analysis": "Counts"}
    return {"title": TITLE, "aims": [aim], "queries": ["nursing calves"], "approach": "Listening"}


@pytest.fixture
def examiner(model, db):
    """Designs a study of calves, and finds it answered by any paper on them. Tests may replace any of its replies."""
    add_papers(*papers(9, TITLE), CALVES, SEALS)

    def examine(request):
        subject = "seals" if "seals" in request.message.partition("</study>")[0] else "calves"
        same = re.findall(rf"Paper (\d+): .*{subject}", request.message)
        closest = [{"paper": (same or [1])[0], "difference": DIFFERENCE}]
        return {"closest": closest, "gap": "answered" if same else "open", "useful": []}

    replies = {"design": lambda request: designed(QUESTION), "gap": examine, "briefs": lambda request: error(401)}
    model.rule = lambda request: replies.get(request.task, lambda request: None)(request)
    return replies


def retry(api):
    return api.finish(api.post(f"/api/v1/plans/{Project.objects.get().pk}/retry/"))


def test_a_study_that_only_a_research_question_finds_is_shown_before_anything_is_written(examiner, model, pages, api):
    del examiner["briefs"]
    address = start(pages, TITLE, papers=5)
    assert CALVES["title"] not in titles()
    answer(pages, address)
    page = pages.get(f"{address}outline/").text
    closest = page.partition("The closest existing studies")[2].partition("</section>")[0]
    assert CALVES["title"] in closest and DIFFERENCE in closest and "seems to have been done already" in page
    assert not any("Your section" in request.message for request in model.requests)
    listing = api.get(f"/api/v1{address}evidence/").json()["results"]
    [key] = (one["key"] for one in listing if one["closest"] and one["reason"] and one["difference"] == DIFFERENCE)

    examiner["Problem Statement"] = lambda request: prose(200)
    finish(pages, address)
    [request] = model.asked_for("Problem Statement")
    assert f"- [@{key}] {DIFFERENCE}" in request.message and key in request.keys and "never as new" in request.message
    assert len(model.asked_for("gap")) == 1 and codes(api.get(f"/api/v1{address}").json())[0] == "already_studied"

    def raised():
        return set(re.findall("closest_uncited|already_studied", api.get(f"/api/v1{address}readiness/").text))

    assert raised() == {"closest_uncited", "already_studied"}
    section = f"/api/v1{address}sections/problem_statement/"
    edit = {"markdown": f"Whale song was faint [@{key}].", "version": api.get(section).json()["version"]}
    api.put(section, edit, "application/json")
    assert raised() == {"already_studied"}


def test_no_writer_begins_before_the_test_and_its_find_takes_the_last_place(examiner, model, api):
    examiner["briefs"] = lambda request: None
    examiner["gap"], examine = lambda request: error(401), examiner["gap"]
    assert api.generate(TITLE, papers=5).json()["error_code"] == "model_bad_key"
    assert not any("Your section" in request.message for request in model.requests)
    examiner["gap"] = examine
    assert retry(api)["sources_used"] == 5 and titles(closest=True) == [CALVES["title"]]
    assert len(model.asked_for("design")) == len(model.asked_for("relevance")) == 1


def test_a_design_that_is_edited_on_the_outline_is_tested_again_and_loses_no_paper(examiner, model, pages):
    del examiner["briefs"]
    address = start(pages, TITLE, papers=5)
    answer(pages, address)
    shown = set(keys())
    examiner["Introduction"] = lambda request: error(401)
    finish(pages, address, title=f"{TITLE}: harbour seals fleeing pile driving")
    assert titles(closest=True) == [SEALS["title"]] and shown < set(keys())


@pytest.mark.parametrize("breaks_off", [False, True])
def test_it_begins_on_the_designs_first_part_and_again_if_the_designer_starts_anew(examiner, model, api, breaks_off):
    began, examine = threading.Event(), examiner["gap"]

    def pieces():
        first, rest = json.dumps(designed(QUESTION)).split('"approach"')
        yield events(delta(first), done=False).body
        assert began.wait(30)
        yield "" if breaks_off else events(delta(f'"approach"{rest}'), delta(finish="stop")).body

    designs = [Raw(pieces(), content_type="text/event-stream"), designed("Do harbour seals flee pile driving?")]
    examiner["design"] = lambda request: designs.pop(0)
    examiner["gap"] = lambda request: began.set() or examine(request)
    examiner["briefs"], examiner["Introduction"] = lambda request: None, lambda request: error(401)
    api.generate(TITLE, papers=5)
    assert titles(closest=True) == [(SEALS if breaks_off else CALVES)["title"]]
    assert len(model.asked_for("gap")) == 1 + breaks_off


@pytest.mark.parametrize("reply", [error(500), {"closest": [{"paper": 99, "difference": "None."}], "gap": "answered"}])
def test_if_the_model_fails_at_it_words_are_compared(examiner, pages, reply):
    examiner["gap"] = lambda request: reply
    answer(pages, start(pages, TITLE))
    project = Project.objects.get()
    assert (project.gap_test.verdict, project.gap_test.by_model) == ("open", False)
    assert CALVES["title"] in titles(closest=True) and all(one.difference for one in project.closest())


def test_with_no_model_a_study_of_what_the_answers_describe_is_named(api):
    add_papers(*papers(9, TITLE), CALVES)
    assert "already_studied" not in codes(api.generate(TITLE).json())
    warning = api.generate(TITLE, clarifications=[{"id": "q1", "answer": NARROWING}]).json()["warnings"][0]
    assert warning["code"] == "already_studied" and CALVES["title"] in warning["message"]


def test_what_was_found_just_before_a_cancellation_is_ranked_on_resuming(examiner, api, openalex, monkeypatch):
    outside, rank = paper(1, "Whale song and noise by mothers nursing calves in lagoons"), Steps.rank
    openalex.rule = lambda request: listed(*[as_work(1, outside)] * ("calves" in request.query.get("search", "")))

    def interrupted(steps):
        if any("calves" in query for query in searched(openalex)):
            api.post(f"/api/v1/plans/{Project.objects.get().pk}/cancel/")
        rank(steps)

    examiner["briefs"], examiner["Introduction"] = lambda request: None, lambda request: error(401)
    with monkeypatch.context() as patch:
        patch.setattr(Steps, "rank", interrupted)
        api.generate(TITLE, papers=5)
    assert Project.objects.get().status == "cancelled" and not titles(closest=True)
    asked = searched(openalex)
    retry(api)
    assert outside["title"] in [hit.record.title for hit in Search.objects.get().results] and searched(openalex) == asked  # fmt: skip


@pytest.mark.parametrize("fails", [False, True])
def test_papers_chosen_in_a_search_get_the_closest_only_unticked_and_no_source_is_asked(examiner, api, openalex, fails):
    openalex.works = [work(1, TITLE, "Whale song fell.")]
    search = api.search(TITLE, sources=["openalex"])
    project = api.post(f"/api/v1/searches/{search['id']}/plan/", {"hit_ids": [search["papers"][0]["hit_id"]]}).json()
    examiner["briefs"], examiner["Introduction"] = lambda request: None, lambda request: error(401)
    examiner |= {"gap": lambda request: error(401)} if fails else {}
    api.generate(TITLE, project_id=project["project_id"], clarifications=[{"id": "q1", "answer": NARROWING}])
    assert titles(included=True) == [TITLE] and titles(included=False, closest=True) == [CALVES["title"]] * (not fails)
    assert len(openalex.requests) == 1 and sorted(Search.objects.values_list("hidden", flat=True)) == ["", "summary"]


@pytest.mark.database
def test_a_search_holds_no_connection_while_the_model_judges(examiner, model, pages, settings):
    settings.SHAMRA_MODEL_CONCURRENCY = 1  # So that no other step has one.
    opened, held, rule, own = [], [], model.rule, connection.connection

    def note(connection, **_):
        opened.append(connection)

    def watching(request):
        if request.task in ("relevance", "gap"):
            held.append([one for one in opened if one.connection not in (None, own) and is_a_steps(one)])
        return rule(request)

    def is_a_steps(one):
        return any(t.ident == one._thread_ident and t.name.endswith("(work)") for t in threading.enumerate())

    model.rule = watching
    connection_created.connect(note)
    answer(pages, start(pages, TITLE))
    assert opened and held == [[], []]
