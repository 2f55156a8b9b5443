from dataclasses import replace

import pytest
from django.core.management import call_command

from discovery.indexes import upkeep, vectors
from discovery.library import services
from discovery.models import Paper
from shamra.llm.config import ModelConfig
from shamra.llm.embeddings import PROBE
from shamra.runs.models import Run, UsageLog
from tests.conftest import Api, add_papers, codes, real_server, work_off
from tests.fakes import Raw, error

pytestmark = pytest.mark.database

PAPERS = [
    {"title": "Whale song", "abstract": "We found that whales sing at night."},
    {"title": "Forest fire", "abstract": "We found that fire spreads uphill."},
    {"title": "حرائق الغابات", "abstract": "أظهرت النتائج أن الحرائق تنتشر صيفا."},
]


def warnings(api, query):
    return [warning["code"] for warning in api.get("/api/v1/papers/", {"q": query}).json().get("warnings", [])]


def test_an_arabic_query_finds_english_papers(api, embedder, engine):
    add_papers(*PAPERS)
    assert api.titles("الحيتان") == [] and warnings(api, "الحيتان") == ["meaning_behind"]
    work_off()
    assert api.titles("الحيتان") == api.titles("cetaceans") == ["Whale song"] and warnings(api, "الحيتان") == []
    assert api.titles("حرائق") == ["حرائق الغابات", "Forest fire"]
    assert api.titles("حرائق", language="en") == ["Forest fire"]


def test_meaning_keeps_to_the_users_own_library_and_usage_is_theirs(api, user, embedder):
    add_papers(*PAPERS, owner=user)
    work_off()
    assert Api("stranger").titles("الحيتان") == [] and api.titles("الحيتان") == api.titles("الحيتان") == ["Whale song"]
    usage = [(row["operation"], row["tokens_input"]) for row in api.get("/api/v1/usage/").json()["results"]]
    assert usage == [("embed_query", 10), ("embed_papers", 20)]  # Each with the probe.


def test_an_arabic_plan_cites_english_papers_and_says_how_they_were_found(api, embedder):
    add_papers(*PAPERS)
    work_off()
    plan = api.generate("غناء الحيتان").json()
    assert [paper["title"] for paper in plan["references"]] == ["Whale song"]
    assert "نموذج للبحث بالمعنى" in plan["research_plan"]
    assert UsageLog.objects.get(operation="embed_query").project_id == plan["project"]["id"]


def test_embedding_resumes_after_a_failure_and_pays_for_nothing_twice(api, embedder, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 1)
    add_papers(*PAPERS)
    embedder.rule = lambda request: error(401, "secret-embedding-key") if "Forest" in str(request.body) else None
    work_off()
    assert vectors.waiting().count() == 2 and warnings(api, "whale") == ["meaning_stalled"]
    assert "secret" not in Run.objects.get().error_detail
    embedder.rule, embedder.requests = lambda request: None, []
    upkeep.request()
    assert not Run.objects.filter(status="waiting")  # It rests first.
    call_command("reindex")
    assert [text.split("\n")[0] for text in embedder.texts if text != PROBE] == ["Forest fire", "Whale song"]


def test_a_long_job_gives_its_worker_back(transactional_db, embedder, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 1)
    monkeypatch.setattr(upkeep, "TURN_SECONDS", 0)
    add_papers(*PAPERS)
    work_off()
    assert (vectors.waiting().count(), Run.objects.get().status) == (2, "waiting")


def test_a_correction_or_another_model_is_embedded_anew(api, embedder, settings):
    add_papers(*PAPERS[:1])
    work_off()
    assert api.titles("الحيتان") == ["Whale song"]
    services.correct(Paper.objects.get(), {"title": "Schools", "abstract": ""})
    work_off()
    assert (api.titles("الحيتان"), api.titles("المدارس")) == ([], ["Schools"])
    settings.SHAMRA_EMBEDDER = replace(settings.SHAMRA_EMBEDDER, name="another")
    assert vectors.waiting().count() == 1


def test_texts_are_cut_to_fit_and_one_refusal_stops_no_other(api, embedder):
    def rule(request):
        if any(len(item) > 300 for item in request.body["input"]):
            return error(500, "input (902 tokens) is too large to process")
        return error(400, "Invalid input") if any("Forest" in item for item in request.body["input"]) else None

    embedder.rule = rule
    add_papers(*PAPERS[1:], {"title": "Whale song", "abstract": "Long. " * 900})
    work_off()
    assert not vectors.waiting() and api.titles("الحيتان") == ["Whale song"]
    assert api.titles("forest")[0] == "Forest fire"


def test_a_refusal_alone_in_its_batch_stops_no_other_library(user, embedder):
    embedder.rule = lambda request: error(400, "Invalid input") if "Forest" in str(request.body) else None
    add_papers(PAPERS[0])
    add_papers(PAPERS[1], owner=user)
    work_off()
    assert not vectors.waiting()


@pytest.mark.parametrize("reply", [error(503), Raw({"data": []}), Raw({"data": [{"embedding": ["x"]}]}), Raw("<html>")])
def test_words_still_match_when_the_model_fails(api, embedder, reply):
    add_papers(*PAPERS)
    work_off()
    embedder.rule = lambda request: reply
    assert api.titles("whale") == ["Whale song"] and warnings(api, "whale") == ["meaning_failed"]
    plan = api.generate("Whale song").json()
    assert plan["sources_used"] == 1 and "meaning_failed" in codes(plan)


def test_a_real_multilingual_model(api, settings):
    settings.SHAMRA_EMBEDDER = ModelConfig("multilingual", real_server("SHAMRA_TEST_EMBEDDINGS"))
    add_papers(*PAPERS, {"title": "Teachers' pay", "abstract": "1+2=3; " * 900})
    work_off()
    assert not vectors.waiting()
    assert [api.titles(query)[0] for query in ("غناء الحيتان في الليل", "رواتب المعلمين")] == [
        "Whale song",
        "Teachers' pay",
    ]
