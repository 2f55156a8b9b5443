"""The steps of a plan overlap. Each test holds one call until another has begun, and so would fail without that."""

import json
import threading
import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_plans.agents import judge
from research_plans.models import Project
from research_plans.pipeline import sections
from shamra.llm import replies
from tests.conftest import codes, section, work_off
from tests.fakes import Raw, delta, error, events
from tests.research_plans.test_pages import start

pytestmark = pytest.mark.slow  # Whole plans, many times over.


@pytest.fixture
def api(api, library):
    return api


def holding(model, held, until):
    began, outcomes = threading.Event(), []

    def rule(request):
        if until(request):
            began.set()
        elif request.task == held:
            outcomes.append(began.wait(30))

    model.rule = rule
    return outcomes


@pytest.mark.parametrize(
    ("held", "until"), [("keywords", "design"), ("relevance", "design"), ("analysis", "Objectives"), ("gap", "briefs")]
)
def test_a_plan_that_is_written_straight_away_does_not_wait(api, model, held, until):
    outcomes = holding(model, held, lambda request: request.task == until)
    plan = api.generate().json()
    assert plan["status"] == "done" and plan["analysis"] and outcomes == [True]


def test_briefs_that_come_before_the_analysis_get_the_gist_of_each_paper(api, model):
    holding(model, "analysis", lambda request: request.task == "Literature Review")
    used = api.generate().json()["sources_used"]
    assert max(len(request.keys) for request in model.asked_for("briefs")) == used


@pytest.mark.parametrize("status", ["failed", "done"])
def test_an_analysis_that_failed_after_its_design_is_shown_and_alone_made_again(api, model, pages, status):
    """The key is refused either before the abstract, which is written last, or after it."""
    abstract_begun = threading.Event()

    def rule(request):
        if request.task == "Abstract":
            abstract_begun.set()
            return error(401, "No") if status == "failed" else None
        if request.task == "analysis":
            assert abstract_begun.wait(30)
            return error(401, "No")

    model.rule = rule
    api.generate()
    address = f"/api/v1/plans/{Project.objects.get().pk}/"
    plan = api.get(address).json()
    assert (plan["status"], plan["analysis"]) == (status, [])
    if status == "done":
        assert (plan["unchecked"]["analysis"], plan["unchecked"]["error_code"]) == (True, "model_bad_key")
        assert "The analysis of the papers was not made." in pages.get(f"/plans/{plan['id']}/").text

    model.rule = lambda request: None
    model.requests.clear()
    assert api.post(f"{address}retry/").status_code == 202
    work_off()
    plan = api.get(address).json()
    assert plan["analysis"] and plan["unchecked"] is None
    assert len(model.asked_for("analysis")) == 1 and not model.asked_for("design")


def test_answers_that_narrow_nothing_repeat_none_of_the_research(api, model):
    api.initiate()
    api.generate(clarifications=[{"id": "q2", "answer": "Mixed Methods"}])
    assert [len(model.asked_for(task)) for task in ("keywords", "relevance", "analysis")] == [1, 1, 1]
    assert any("<analysis>" in request.message for request in model.asked_for("briefs"))


def test_no_design_begins_while_another_number_of_papers_is_being_chosen(api, model):
    """It would settle the earlier ones, and the writers would cite papers that the search then takes away."""
    api.initiate(papers=8)
    designed, overtaken = threading.Event(), []

    def rule(request):
        if request.task == "design":
            designed.set()
        elif request.task == "relevance":
            overtaken.append(designed.wait(1))

    model.rule = rule
    assert api.generate(papers=5).json()["sources_used"] == 5 and overtaken == [False]


def streaming(model, task, first_field, awaited, breaks_off, **values):
    """A call's first field arrives, and the rest only once the `awaited` section has been asked for."""
    began = threading.Event()

    def rule(request):
        if request.task == awaited:
            began.set()
        if request.task == task and first_field in request.schema["properties"] and not began.is_set():
            reply = model.default(request)
            reply[first_field] |= values
            whole, end = json.dumps(reply), len(json.dumps({first_field: reply[first_field]}))

            def pieces():
                yield events(delta(whole[:end]), done=False).body
                assert began.wait(30)
                yield "" if breaks_off else events(delta(whole[end:]), delta(finish="stop")).body

            return Raw(pieces(), content_type="text/event-stream")

    model.rule = rule


@pytest.mark.parametrize("breaks_off", [False, True])
def test_a_section_starts_as_soon_as_its_brief_exists_and_keeps_that_brief(api, model, breaks_off):
    streaming(
        model, "briefs", "literature_review", "Literature Review", breaks_off, key_points=["The early point", "Another"]
    )
    plan = api.generate().json()
    assert codes(plan) == ["fictional_records"] and len(model.asked_for("briefs")) == 3 + breaks_off
    [request] = model.asked_for("Literature Review")
    assert (
        "The early point" in request.message
        and section(plan, "literature_review")["key_points"][0] == "The early point"
    )


def test_a_server_that_streams_only_prose_still_streams_prose(api, model):
    model.rule = lambda r: (
        error(400, "response_format does not support streaming") if r.schema and r.body.get("stream") else None
    )
    assert codes(api.generate().json()) == ["fictional_records"] and model.asked_for("Abstract")[0].body["stream"]


def test_sections_are_judged_together_and_each_paper_is_sent_once(api, model, monkeypatch):
    monkeypatch.setattr(sections, "GATHER_SECONDS", 600)
    plan = api.generate().json()
    sent = Counter(key for request in model.asked_for("check_citations") for key in request.keys)
    claims = Counter(citation["key"] for citation in plan["citations"])
    assert sent and all(sent[key] == 1 for key in sent if claims[key] <= judge.CLAIMS_PER_CALL)
    assert "not_judged" not in {citation["reason"] for citation in plan["citations"]}


def test_a_slow_section_does_not_keep_the_others_from_their_checks(api, model, monkeypatch):
    monkeypatch.setattr(sections, "GATHER_SECONDS", 0.2)
    outcomes = holding(model, "Methodology", lambda request: request.task == "check_citations")
    assert api.generate().json()["status"] == "done" and outcomes == [True]


values = st.recursive(
    st.text(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3), max_leaves=6
)


@given(
    st.dictionaries(st.from_regex(r"[a-z_-]{1,8}", fullmatch=True), values, max_size=4),
    st.integers(0, 200),
    st.none() | st.just(2),
)
def test_a_field_is_handed_on_whole_or_not_at_all(fields, cut, indent):
    written = f"```json\n{json.dumps(fields, indent=indent, ensure_ascii=False)}"
    early = replies.finished_fields(written[:cut])
    assert list(early.items()) == list(fields.items())[: len(early)] and replies.finished_fields(written) == fields


def test_a_repeated_sentence_is_taken_from_the_later_section_whichever_lands_first(api, model):
    repeated = "A clinician will check a random sample of the labels against the original records."

    def rule(request):
        if request.task in ("Methodology", "Limitations"):
            request.task == "Limitations" or time.sleep(0.5)
            return f"{model.default(request)} {repeated}"
        if request.task == "repair":
            return {name: {"action": "delete", "text": ""} for name in request.schema["properties"]}

    model.rule = rule
    plan = api.generate().json()
    assert [s["id"] for s in plan["sections"] if repeated in s["content"]] == ["methodology"]


def test_the_briefs_of_an_outline_that_is_to_be_read_wait_for_the_analysis_and_the_gap(library, pages, model):
    briefed, overtaken = threading.Event(), []
    address = start(pages)
    Project.objects.update(analysis=None)

    def rule(request):
        if request.task == "briefs":
            briefed.set()
        elif request.task in ("analysis", "gap"):
            overtaken.append(briefed.wait(0.5))

    model.rule = rule
    pages.post(f"{address}questions/")
    work_off()
    assert overtaken == [False, False] and any("<closest>" in r.message for r in model.asked_for("briefs"))
