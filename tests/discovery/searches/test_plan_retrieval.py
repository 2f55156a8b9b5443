import json

import pytest

from discovery.queries.query import Query
from discovery.ranking import phrases, relevance, selection
from discovery.records.record import Record
from discovery.sources import registry
from discovery.sources.answers import ask
from discovery.sources.openalex import to_record
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC, codes
from tests.fakes import Raw, work


def record(number, title, language="en", **fields):
    abstract = " ".join(f"word{number}x{at}" for at in range(9))
    return Record(**{"title": f"{title} n{number} m{number}", "abstract": abstract, "language": language, **fields})


def select(pool, wordings, limit):
    scored = sorted(zip(pool, relevance.by_words(pool, *wordings), strict=True), key=lambda pair: -pair[1])
    return selection.distinct((paper for paper, score in scored if score), limit, [p for p in pool if p.retracted])


def test_sharing_a_method_is_not_being_on_the_topic():
    pool = [record(number, "Machine learning for diagnosis") for number in range(20)]
    assert select(pool, ["Machine learning for translating Sumerian cuneiform"], 15) == []
    assert len(select(pool, ["The role of machine learning in diagnosis"], 15)) == 15


@pytest.mark.parametrize(
    ("title", "topic"),
    [
        ("Teacher burnout", "Teacher burnout in Saudi Arabia"),
        ("احتراق المعلمين", "احتراق المعلمين في مدينة جدة بالسعودية"),
    ],
)
def test_naming_a_place_does_not_rule_out_studies_from_elsewhere(title, topic):
    assert len(select([record(number, title) for number in range(20)], [topic], 15)) == 15


def test_a_preprint_and_its_article_count_once_and_a_retraction_strikes_out_every_copy():
    pool = [record(1, "Whale song", doi="10.5555/a"), record(1, "Whale song", doi="10.5555/preprint")]
    pool += [record(2, "Whale song"), record(2, "RETRACTED: Whale song", retracted=True)]
    assert [paper.doi for paper in select(pool, ["Whale song"], 15)] == ["10.5555/a"]


def test_a_topic_falls_into_its_concepts():
    found = phrases.topic_phrases("دور التشريعات في حماية البيئة وتحقيق التنمية المستدامة")
    assert [phrase.words for phrase in found] == ["التشريعات", "حماية البيئة", "التنمية المستدامة"]


def search(query):
    return ask(registry.build("openalex", 0), Query(query, 50, wants="best"))


def test_openalex_gets_bare_words_and_its_key_in_a_header(openalex):
    search('Does "AI" help? Whales* OR fire | !x ' + "كلمة" * 400)
    [request] = openalex.requests
    assert request.query["search"] == "ai help whales fire x"
    assert request.headers["Authorization"] == "Bearer secret-source-key" and "secret" not in request.path


def test_a_sparse_work_is_read_and_its_language_judged_by_script():
    paper = to_record(work(1, "أثر القصص", "b a b", language="en", primary_location=None, biblio=None, authorships=[]))
    assert (paper.language, paper.abstract, paper.authors, paper.citations, paper.doi) == ("ar", "b a b", (), None, "")


@pytest.mark.parametrize(
    ("reply", "code", "attempts"),
    [
        (Raw({"message": "Insufficient budget."}, 429), "budget_spent", 1),
        (Raw({"message": "Slow down"}, 429, headers={"Retry-After": "0"}), "rate_limited", 3),
        (Raw({}, 429, headers={"Retry-After": "3600"}), "rate_limited", 1),
        (Raw("<html>", 503), "server_error", 3),
        (Raw({"message": "Bad key"}, 401), "bad_key", 1),
        (Raw({"message": "Odd secret-source-key"}, 400), "rejected", 1),
        (Raw("<html>"), "bad_reply", 1),
        (Raw({"results": None}), "bad_reply", 1),
    ],
)
def test_openalex_failures_are_named(openalex, reply, code, attempts):
    openalex.rule = lambda request: reply
    answer = search("whales")
    assert (answer.error, len(openalex.requests)) == (code, attempts)
    assert "secret" not in answer.detail


def test_recorded_works(openalex, shared_data):
    folder = shared_data / "api-replies/openalex"
    openalex.script = [Raw((folder / name).read_text()) for name in ("list-sparse.json", "list-empty.json")]
    sparse = [found.record for found in search("whales").found.values()]
    assert any(not paper.doi for paper in sparse) and any(not paper.abstract for paper in sparse)
    assert search("fire").found == {}
    full = to_record(json.loads((folder / "work.json").read_text()))
    assert (full.doi, full.venue, full.volume, full.year) == ("10.3390/publications6020015", "Publications", "6", 2018)
    assert to_record(json.loads((folder / "work-retracted.json").read_text())).retracted


@pytest.mark.database
def test_a_plan_draws_on_both_sources_and_on_nothing_retracted_or_off_topic(api, library, openalex):
    about = "The flipped classroom raised critical thinking among university students in"
    openalex.works = [
        work(1, "Flipped classroom and critical thinking in nursing", f"{about} nursing wards and clinics."),
        work(2, "Flipped classroom and critical thinking in law", f"{about} law moots.", is_retracted=True),
        work(3, "Whale song", "Recorded at sea by university students."),
    ]
    plan = api.generate().json()
    assert [paper["source_id"] for paper in plan["references"] if paper["source"] == "openalex"] == ["W1"]
    assert plan["sources_used"] == 11 and len(openalex.requests) > 1


def test_a_failed_source_is_shown_as_failed_and_the_plan_goes_on(api, library, openalex):
    openalex.rule = lambda request: Raw({"message": "Insufficient budget"}, 429)
    plan = api.generate(ARABIC_TOPIC).json()
    assert plan["status"] == "done" and plan["sources_used"] == 10 and len(openalex.requests) == 1
    assert "OpenAlex" in plan["warnings"][0]["message"] and "allowance" in plan["warnings"][0]["message"]
    alone = api.generate(ENGLISH_TOPIC, sources=["openalex"]).json()
    assert codes(alone) == ["source_failed", "no_evidence"]
    assert "No source could be searched" in alone["warnings"][1]["message"]


def test_a_source_that_is_not_enabled_is_never_called(api, library, openalex, settings):
    settings.SHAMRA_SOURCES = ["library"]
    assert api.generate().status_code == 200
    assert api.generate(sources=["openalex"]).status_code == 400
    assert openalex.requests == []
