import threading

import pytest
from django.core.management import call_command
from django.test import Client
from rest_framework.throttling import UserRateThrottle

from research_plans.api import playground
from research_plans.models import Project
from shamra import text
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC, Api, section, work_off

pytestmark = [pytest.mark.usefixtures("library"), pytest.mark.database]
GENERATE = "/api/playground/research-plan/generate"
ERROR = {"success", "error_code", "message", "remediation"}


def test_the_two_routes_keep_their_shapes_and_share_their_research(api, model):
    first = api.initiate(description="For a master's").json()
    assert first["success"] and first["context_summary"].startswith("Found 10 related papers")
    assert [(q["id"], q["type"], q["options"] is None) for q in first["clarifications"]] == [
        ("q1", "text", True),
        ("q2", "select", False),
        ("q3", "text", True),
    ]
    plan = api.generate(clarifications=[{"id": "q1", "answer": "Nurses"}, {"id": "q2", "answer": None}]).json()
    assert plan["project"] == {
        "id": first["project_id"],
        "title": ENGLISH_TOPIC,
        "keywords": plan["metadata"]["keywords_used"],
        "content": plan["research_plan"],
    }
    assert plan["metadata"]["total_words"] == sum(s["words"] for s in plan["sections"][:-1])
    assert (plan["metadata"]["section_count"], plan["metadata"]["papers_referenced"]) == (13, len(plan["references"]))
    assert len(model.asked_for("analysis")) == 1 and "Nurses" in model.asked_for("keywords")[1].message
    assert f"{first['clarifications'][0]['question']} Nurses" in model.asked_for("design")[0].message


def test_the_summary_names_a_part_of_the_topic_that_no_paper_covers(api):
    assert "None of them" not in api.initiate().json()["context_summary"]
    assert "words: refugee camps." in api.initiate(f"{ENGLISH_TOPIC} in refugee camps").json()["context_summary"]


def test_a_caller_may_bring_a_question_of_its_own(api, model):
    api.generate(
        clarifications=[{"id": "q1", "question": "Which year?", "answer": "Third"}, {"id": "x", "answer": "Note"}]
    )
    assert "<answers>\n- Which year? Third\n-  Note\n</answers>" in model.asked_for("design")[0].message


def test_a_second_generate_makes_a_new_plan(api):
    project_id = api.initiate().json()["project_id"]
    first = api.post(GENERATE, {"project_id": project_id, "clarifications": [{"id": "q1", "answer": "Nurses"}]}).json()
    second = api.generate(project_id=project_id, words=800).json()
    assert first["id"] == project_id != second["id"] and "Nurses" not in second["research_plan"]
    assert api.get(f"/api/v1/plans/{project_id}/").json() == first
    assert {paper["key"] for paper in second["references"]} < {paper["key"] for paper in first["references"]}
    assert second["sources_used"] == 8 and section(second, "introduction")["word_target"] == 96


def test_a_plan_can_be_started_followed_exported_and_deleted(api, model):
    started = api.post(GENERATE, {"title": ARABIC_TOPIC}, headers={"Prefer": "respond-async"})
    address = started["Location"]
    assert (started.status_code, started.json()["status"]) == (202, "waiting")
    assert api.post(f"{address}cancel/").json()["status"] == "cancelled"
    work_off()
    assert model.requests == []
    api.post(f"{address}retry/")
    work_off()
    assert api.post(f"{address}retry/").status_code == 409
    export = api.get(f"{address}export.md", headers={"Accept": "text/markdown"})
    assert (
        export.text == api.get(address).json()["research_plan"]
        and "filename*=utf-8''%D8" in export["Content-Disposition"]
    )
    assert api.get(f"{address}sections/?limit=2").json()["count"] == 13
    assert api.delete(address).status_code == 204 and api.get("/api/v1/plans/").json()["count"] == 0
    usage = api.get("/api/v1/usage/?limit=1").json()
    assert usage["count"] == len(model.requests) and usage["next"]
    assert (
        usage["results"][0].items() >= {"model": "stand-in", "tokens_input": 100, "success": True, "cost": None}.items()
    )
    assert Api("stranger").get("/api/v1/usage/").json()["count"] == 0


@pytest.mark.parametrize("name", ["stranger", "admin"])
def test_anyone_elses_plan_does_not_exist(api, admin_user, name):
    address = api.post("/api/v1/plans/", {"title": ENGLISH_TOPIC})["Location"]
    other = Api(name)
    attempts = [other.get(address + tail) for tail in ("", "sections/", "export.md")] + [other.delete(address)]
    attempts += [other.post(address + tail) for tail in ("cancel/", "retry/")]
    attempts += [other.generate(project_id=Project.objects.get().pk)]
    assert [(reply.status_code, set(reply.json())) for reply in attempts] == [(404, ERROR)] * 7
    assert other.get("/api/v1/plans/").json()["results"] == []


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"title": "ab"}, "title"),
        ({"title": "x" * 301}, "title"),
        ({"title": " \u200b\u200b\u200b "}, "title"),
        ({"title": "?!?!"}, "title"),
        ({"title": 12345}, "title"),
        ({"title": None}, "title"),
        ({"title": "nul \0 byte"}, "title"),
        ({"title": "half \ud800 a pair"}, "title"),
        ({"description": "x" * 5001}, "description"),
        ({"clarifications": [{"id": "q1", "answer": "x" * 2001}]}, "clarifications.0.answer"),
        ({"clarifications": [{"answer": "x"}]}, "clarifications.0.id"),
        ({"clarifications": ["x"]}, "clarifications.0"),
        ({"clarifications": "x"}, "clarifications"),
        ({"clarifications": [{"id": "q1", "answer": "a"}, {"id": "q1", "answer": "b"}]}, "clarifications"),
        ({"words": 799}, "words"),
        ({"words": 10_001}, "words"),
        ({"use_agent": "perhaps"}, "use_agent"),
        ({"language": "fr"}, "language"),
        ({"mode": ["agents"]}, "mode"),
        ({"template": "../x"}, "template"),
        ({"style": "no-such-style"}, "style"),
        ({"project_id": 10**30}, "project_id"),
    ],
)
def test_bad_input_names_its_field_in_the_callers_language(api, fields, named):
    for language in ("en", "ar"):
        reply = api.post(GENERATE, {"title": ENGLISH_TOPIC, **fields}, headers={"Accept-Language": language})
        assert (reply.status_code, set(reply.json())) == (400, ERROR)
        field, _, reason = reply.json()["message"].partition(": ")
        assert field == named and text.is_arabic(reason) == (language == "ar")
    assert not Project.objects.exists()


def test_the_limits_themselves_are_allowed(api):
    reply = api.generate(
        "ع" * 300, description="x" * 5000, clarifications=[{"id": "q1", "answer": "x" * 2000}], words=10_000
    )
    assert reply.json()["status"] == "done"


@pytest.mark.parametrize("body", ["{", "[1]", "null", '"x"', "[" * 9999, b"\xff"], ids=range(6))
def test_a_malformed_body_is_a_400(api, body):
    reply = api.post(GENERATE, body)
    assert (reply.status_code, set(reply.json())) == (400, ERROR)


def test_every_error_has_one_shape(api, pages):
    attempts = {
        401: Client(headers={"Authorization": "Token wrong"}).get("/api/v1/plans/"),
        400: api.get("/api/v1/papers/", {"q": "x" * 1001}),
        404: api.get("/api/v1/nothing/"),
        405: api.get(GENERATE),
        415: api.post(GENERATE, "title=x", content_type="text/plain"),
    }
    assert [(reply.status_code, set(reply.json())) for reply in attempts.values()] == [(s, ERROR) for s in attempts]
    assert api.get(f"/api/v1/plans/{10**30}/").status_code == 404
    assert api.get(f"/api/v1/papers/?offset={10**30}").json()["results"] == []


def test_a_signed_in_browser_may_use_the_api_with_its_csrf_token(user):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(user)
    assert browser.get("/api/v1/plans/").status_code == 200
    assert browser.post(GENERATE, {"title": ENGLISH_TOPIC}, "application/json").status_code == 403


def test_too_many_requests_or_waiting_callers_are_told_when_to_return(api, monkeypatch):
    monkeypatch.setattr(playground, "waiting_room", threading.Semaphore(0))
    monkeypatch.setattr(UserRateThrottle, "THROTTLE_RATES", {"user": "1/min"})
    for status in (503, 429):
        reply = api.generate()
        assert reply.status_code == status and reply.json()["retry_after_seconds"] == int(reply["Retry-After"])
    assert not Project.objects.exists()


def test_the_schema_is_valid_and_only_health_needs_no_sign_in(api, pages, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "schema.yml"))
    assert GENERATE in api.get("/api/v1/schema/", headers={"Accept": "application/json"}).json()["paths"]
    assert "https://" not in pages.get("/api/v1/docs/").text
    routes = ["/healthz", "/api/v1/schema/", "/api/v1/papers/", "/api/v1/usage/"]
    assert [Client().get(route).status_code for route in routes] == [200, 401, 401, 401]


def test_an_estimate_can_name_an_earlier_plan_in_place_of_a_title(plan):
    before = plan.get()
    short, long = (
        plan.api.post("/api/v1/estimate/", {"project_id": before["id"], "words": words, "title": "Another"}).json()
        for words in (1000, 5000)
    )
    assert 0 < short["tokens_output"] < long["tokens_output"] and plan.get() == before
    assert plan.api.post("/api/v1/estimate/", {"project_id": before["id"]}).status_code == 200
    assert plan.api.post("/api/v1/estimate/", {"project_id": before["id"] + 1}).status_code == 404
