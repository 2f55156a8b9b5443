"""The agents' work on a plan: repairs, rewrites, reviews, DOIs and the reports."""

import pytest
from django.db import connection

from discovery.sources import doi_check
from research_plans.models import Project
from shamra import text
from tests import fakes
from tests.conftest import codes, work_off
from tests.fakes import Raw, error, prose
from tests.research_plans.conftest import FALSE, PAPERS, SONG, TRUE, song_key


def replacing(sentence):
    return lambda request: {"sentence_1": {"action": "replace", "text": sentence.replace("KEY", song_key(request))}}


def spoiled(sentence=f"{FALSE} [@KEY]."):
    return lambda request: f"{prose(140)} {sentence.replace('KEY', song_key(request))} {prose(140, seed='rest')}"


@pytest.mark.parametrize(
    "fault", [f"{FALSE} [@KEY].", "Cargo ships cut whale singing by 75% [@KEY].", f"{SONG[:-1]} [@KEY]."]
)
def test_a_faulty_sentence_is_repaired_while_other_sections_are_still_written(unwritten, fault, monkeypatch):
    monkeypatch.setattr("research_plans.pipeline.sections.GATHER_SECONDS", 0.2)

    def repair(request):
        unwritten.model.released.set()
        return replacing(f"{TRUE} [@KEY].")(request)

    def slow(request):
        assert unwritten.model.released.wait(20)
        return prose(400, seed="slow")

    unwritten.replies = {"Introduction": spoiled(fault), "repair": repair, "Methodology": slow}
    plan = unwritten.generate()
    assert [(found["claim"], found["verdict"]) for found in plan["citations"]] == [(f"{TRUE}.", "supported")]
    assert unwritten.section()["markdown"] == f"{prose(140)} {TRUE} [@{unwritten.song}]. {prose(140, seed='rest')}"
    assert [v["action"] for v in unwritten.listed("versions", section="introduction")] == ["repaired", "written"]
    assert FALSE not in unwritten.model.asked_for("Abstract")[0].message and codes(plan) == ["few_papers"]


@pytest.mark.parametrize(
    "repair", [replacing("Lemon tea mends broken bones [@KEY]."), replacing(f"{FALSE}."), error(500)]
)
def test_a_repair_is_tried_once_and_a_bad_one_leaves_the_flag(unwritten, repair):
    unwritten.replies = {"Introduction": spoiled(), "repair": repair}
    plan = unwritten.generate()
    assert (plan["status"], plan["citations"][0]["claim"], codes(plan)[-1]) == (
        "done",
        f"{FALSE}.",
        "claim_unsupported",
    )
    assert len({request.message for request in unwritten.model.asked_for("repair")}) == 1


def test_a_judge_that_fails_leaves_claims_unchecked_until_they_are_checked_again(unwritten):
    unwritten.replies = {"Introduction": spoiled(f"{TRUE} [@KEY]."), "check_citations": error(500)}
    plan = unwritten.generate()
    assert (plan["status"], plan["citations"][0]["verdict"], codes(plan)[-1]) == ("done", "unchecked", "check_failed")
    failed = unwritten.job("check")
    assert (failed["error_code"], unwritten.get()["status"]) == ("model_server_error", "done")
    unwritten.replies = {}
    unwritten.job(f"jobs/{failed['id']}/retry")
    assert unwritten.get()["citations"][0]["verdict"] == "supported"


def test_a_rewrite_changes_one_section_and_is_checked(plan):
    plan.settled("My own objectives.", "objectives")
    before = {section["id"]: section["markdown"] for section in plan.listed("sections")}
    plan.replies["Introduction"] = lambda request: f"{prose(200)} {TRUE} [@{song_key(request)}]."
    job = plan.job("sections/introduction/rewrite", instruction="shorter")
    assert job["version"] == plan.section()["version"]
    assert [s["id"] for s in plan.listed("sections") if s["markdown"] != before[s["id"]]] == ["introduction"]
    assert plan.section()["citations"][0]["verdict"] == "supported"
    [request] = plan.model.asked_for("Introduction")
    assert before["introduction"] in request.message and "instruction: shorter" in request.message
    assert request.message.endswith(f"about {round(0.7 * text.count_words(before['introduction']))} words.")


def test_a_rewrite_keeps_a_persons_sentences_and_typed_citation_or_else_asks(plan):
    own = "Fishers told me so (Nobody, 2019)."
    plan.settled(f"{plan.section()['markdown']} {own}")
    plan.replies["Introduction"] = f"{prose(200)} {own}"
    assert plan.job("sections/introduction/rewrite", instruction="shorter")["version"]
    assert own in plan.section()["content"] and codes(plan.section()) == ["unlinked_citation"]
    plan.replies["Introduction"] = prose(150)
    [proposal] = plan.job("sections/introduction/rewrite", instruction="shorter")["proposals"]
    assert own in plan.section()["content"]
    plan.post(f"proposals/{proposal}/accept")
    assert plan.section()["markdown"] == prose(150)


@pytest.mark.database
def test_an_edit_made_during_a_rewrite_stands(plan):
    def meanwhile(request):
        plan.edit("Typed meanwhile.")
        connection.close()
        return prose(200)

    plan.replies["Introduction"] = meanwhile
    [proposal] = plan.job("sections/introduction/rewrite", instruction="shorter")["proposals"]
    assert plan.section()["markdown"] == "Typed meanwhile."
    assert plan.post(f"proposals/{proposal}/accept").status_code == 409
    assert plan.post(f"proposals/{proposal}/accept", version=plan.section()["version"]).json()["status"] == "accepted"


def test_a_failed_rewrite_says_why_and_leaves_the_plan_as_it_was(plan, pages):
    before = plan.get()
    plan.replies["Introduction"] = error(429, type="insufficient_quota")
    assert plan.job("sections/introduction/rewrite", instruction="be bolder")["error_code"] == "model_no_credit"
    assert (plan.get()["status"], plan.get()["research_plan"]) == ("done", before["research_plan"])
    page = pages.get(plan.page).text
    assert "out of credit" in page and "be bolder" in page


@pytest.mark.database
def test_a_review_proposes_and_changes_nothing_until_it_is_accepted(plan):
    plan.send("patch", "design", sample="30 participants")
    plan.settled(f"{prose(280)} {FALSE} [@{plan.song}]. This study will record 50 participants.")
    before = plan.get()["research_plan"]
    plan.replies = {
        "repair": {
            "sentence_1": {"action": "replace", "text": f"{TRUE} [@{plan.song}]."},
            "sentence_2": {"action": "replace", "text": "This study will record 30 participants."},
        },
        "review": {"aligned": "no", "defects": [{"sentence": 1, "problem": "Not in the sections.", "replacement": ""}]},
    }
    plan.job("review")
    abstract, claim, sample = plan.listed("proposals")
    assert [p["code"] for p in (abstract, claim, sample)] == ["misaligned", "claim_unsupported", "sample_differs"]
    assert plan.get()["research_plan"] == before
    assert [(p["kind"], p["text"]) for p in sample["diff"] if p["kind"] != "same"] == [
        ("removed", "50 "),
        ("added", "30 "),
    ]

    plan.model.requests.clear()
    for proposal in (claim, claim, sample):
        assert plan.post(f"proposals/{proposal['id']}/accept").json()["status"] == "accepted"
    plan.post(f"proposals/{abstract['id']}/reject")
    assert plan.section()["markdown"] == f"{prose(280)} {TRUE} [@{plan.song}]. This study will record 30 participants."
    assert plan.section()["citations"][0]["verdict"] == "supported" and not plan.model.requests
    assert plan.job("review")["proposals"] == []


def test_a_proposal_for_a_sentence_that_has_since_changed_is_outdated(plan):
    plan.settled(f"{prose(280)} {FALSE} [@{plan.song}].")
    plan.replies["repair"] = {"sentence_1": {"action": "delete", "text": ""}}
    [proposal] = plan.job("review")["proposals"]
    plan.settled(f"{prose(280)} I mended it myself.")
    assert plan.listed("proposals")[0]["status"] == "outdated"
    assert plan.post(f"proposals/{proposal}/accept").json()["error_code"] == "proposal_outdated"


def registered(title=PAPERS[0]["title"], **fields):
    work = {"DOI": "10.5555/song", "title": [title], "author": [{"family": "Sample"}], "type": "journal-article"}
    return Raw({"message": {**work, "issued": {"date-parts": [[2020]]}, **fields}})


@pytest.fixture
def crossref(settings):
    server = fakes.Catalogue()
    settings.SHAMRA_SOURCES, settings.SHAMRA_CROSSREF_URL = ["library", "crossref"], server.url
    yield server
    server.close()


@pytest.mark.parametrize(
    ("reply", "status", "warning"),
    [
        (registered(), "confirmed", None),
        (registered(**{"updated-by": [{"type": "retraction"}]}), "retracted", "retracted_source"),
        (registered("Salt in canteen meals"), "mismatch", "doi_mismatch"),
        (Raw("Resource not found.", 404), "not_found", "doi_not_found"),
        (Raw("Down", 503), "unchecked", None),
    ],
)
def test_each_cited_doi_is_looked_up(unwritten, crossref, reply, status, warning):
    crossref.rule = lambda request: reply
    unwritten.replies["Introduction"] = spoiled(f"{TRUE} [@KEY].")
    plan = unwritten.generate(sources=["library"])
    [reference], [citation] = plan["references"], plan["citations"]
    assert (reference["doi_check"], codes(plan)[1:]) == (status, [warning] if warning else [])
    assert reference["retracted"] == ("[Retracted]" in reference["formatted_plain"]) == (status == "retracted")
    assert citation["doubtful"] == (status in ("retracted", "mismatch"))
    assert (unwritten.get("readiness")["status"] == "not_ready") == citation["doubtful"]


def test_a_silent_registry_holds_no_plan_up_and_is_asked_again_later(plan, crossref):
    crossref.rule = lambda request: crossref.hold()
    [song] = (study for study in Project.objects.get().studies() if study.record.doi)
    assert doi_check.check({song.key: song.record}, patience=0.1)[song.key].status == "unchecked"
    crossref.rule = lambda request: registered()
    plan.settled(f"{TRUE} [@{plan.song}].")
    assert plan.get()["references"][0]["doi_check"] == "confirmed"


def test_openalex_alone_can_report_a_retraction(plan, openalex):
    openalex.rule = lambda request: Raw(fakes.work(1, PAPERS[0]["title"], is_retracted=True, authorships=[]))
    assert plan.settled(f"{TRUE} [@{plan.song}].")["citations"][0]["doubtful"]


def test_the_readiness_report_links_each_finding_to_its_place(plan, pages):
    plan.send("patch", "design", population="Pupils in primary schools")
    plan.settled(f"{FALSE} [@{plan.song}]. It is so (Nobody, 2019) at [[the harbour]]. {SONG}")
    report = plan.get("readiness")
    found = {point["number"]: {item["code"] for item in point["findings"]} for point in report["points"]}
    assert found[1] >= {"section_short"} and "section_stale" in found[4] and "no_guardian" in found[8]
    assert found[9] == {"unlinked_citation"} and not found[7]
    assert found[10] == {"doubtful", "blanks", "copied_text", "needs_source"}
    assert report["status"] == "not_ready" and "not a committee's approval" in report["disclaimer"]
    assert len(report["doubtful_citations"]) == 1
    for item in [
        *report["blanks"],
        *report["doubtful_citations"],
        *(i for p in report["points"] for i in p["findings"]),
    ]:
        address, _, anchor = item["url"].partition("#")
        page = pages.get(address)
        assert page.status_code == 200 and (not anchor or f'id="{anchor}"' in page.text)


@pytest.mark.database
def test_the_statement_of_ai_use_tells_what_happened(plan):
    def statement(language="en"):
        return plan.get("ai-statement", language=language)["statement"]

    assert "stand-in" in statement() and "the model 100.0%" in statement() and "rewrote" not in statement()
    assert "The author" not in statement()
    plan.job("sections/objectives/rewrite", instruction="shorter")
    plan.settled(" ".join(f"own{number}" for number in range(300)))
    work_off()
    assert "rewrote: Objectives." in statement() and "The author wrote in: Introduction." in statement()
    assert "typed or pasted by hand 12." in statement() and text.language_of(statement("ar")) == "ar"
