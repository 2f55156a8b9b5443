"""A check that failed is shown with its count and its cause, and one retry does exactly what is left."""

import io
import re

import pytest
from django.core.management import call_command

from research_plans.models import Citation, SectionVersion
from shamra.runs.models import Run
from tests.conftest import codes, work_off
from tests.fakes import error, prose
from tests.research_plans.conftest import FALSE, TOPIC, TRUE, judging, song_key

NO_CREDIT = error(429, "You exceeded your current quota.", type="insufficient_quota")
MENDED = "Humpback whales resumed singing soon after ships passed"


@pytest.fixture
def failing(unwritten):
    """Two sections cite: one a true claim, one a true and a false one."""
    unwritten.replies = {
        "Introduction": lambda request: f"{prose(280)} {TRUE} [@{song_key(request)}]. {FALSE} [@{song_key(request)}].",
        "Literature Review": lambda request: (
            f"{prose(480, seed='r')} Whales sang less near ships [@{song_key(request)}]."
        ),
        "repair": lambda request: {"sentence_1": {"action": "replace", "text": f"{MENDED} [@{song_key(request)}]."}},
        "check_citations": NO_CREDIT,
    }
    return unwritten


def retry(plan):
    del plan.replies["check_citations"]
    plan.model.requests.clear()
    assert plan.post("retry").status_code == 202
    work_off()
    return plan.get()


def judged(model):
    return sorted(
        c for request in model.asked_for("check_citations") for c in re.findall(r"on paper \w+: (\w+)", request.message)
    )


@pytest.mark.database
def test_a_finished_plan_says_what_was_not_checked_and_one_retry_judges_and_repairs_it(failing, pages):
    plan = failing.generate()
    assert (plan["status"], plan["unchecked"]["claims"], plan["unchecked"]["error_code"]) == (
        "done",
        3,
        "model_no_credit",
    )
    [warning] = (warning["message"] for warning in plan["warnings"] if warning["code"] == "check_failed")
    page = pages.get(failing.page).text
    assert all(said in shown for said in ("3 of 3", "out of credit", "You exceeded") for shown in (warning, page))
    assert 'id="retry"' in page and "claims are checked" not in page and FALSE in plan["research_plan"]

    plan = retry(failing)
    assert plan["unchecked"] is None and "check_failed" not in codes(plan) and MENDED in plan["research_plan"]
    assert [found["verdict"] for found in plan["citations"]] == ["supported"] * 3
    assert {request.task for request in failing.model.requests} == {"check_citations", "read_again", "repair"}
    assert 'id="retry"' not in pages.get(failing.page).text and failing.post("retry").status_code == 409


def test_after_a_failed_run_try_again_skips_no_check(failing, pages):
    failing.replies["Abstract"] = NO_CREDIT
    stopped = failing.api.generate(TOPIC)
    failing.url = stopped["Location"]
    assert failing.get()["status"] == "failed" and failing.get()["unchecked"]["claims"] == 3
    assert "3 of 3" in pages.get(f"/plans/{stopped.json()['project_id']}/").text
    del failing.replies["Abstract"]
    plan = retry(failing)
    assert [found["verdict"] for found in plan["citations"]] == ["supported"] * 3 and plan["unchecked"] is None


def test_only_what_a_reply_left_out_is_asked_again_and_nothing_else_is_repaired(failing):
    def forgetful(request):
        claims = dict(re.findall(r"(claim_\d+), on paper \w+: (\w+)", request.message))
        return {
            name: {"passages": [3], "verdict": "unsupported"} for name, word in claims.items() if word != "Cheddar"
        } | {"faults": []}

    mend, failing.replies["check_citations"] = failing.replies["repair"], forgetful
    failing.replies["repair"] = {"sentence_1": {"action": "keep", "text": ""}}
    assert failing.generate()["unchecked"]["claims"] == 1
    failing.replies["repair"] = mend
    plan = retry(failing)
    [repair] = failing.model.asked_for("repair")
    assert judged(failing.model) == ["Cheddar", "Humpback"] and "sentence_2" not in repair.message
    assert TRUE in plan["research_plan"] and FALSE not in plan["research_plan"]


def test_a_failed_repair_is_shown_and_redone(failing):
    mend, failing.replies["repair"] = failing.replies["repair"], NO_CREDIT
    failing.replies["check_citations"] = None
    left = failing.generate()["unchecked"]
    assert (left["claims"], left["unrepaired_sections"]) == (0, 1) and "out of credit" in left["message"]
    failing.replies["repair"] = mend
    assert MENDED in retry(failing)["research_plan"] and judged(failing.model) == ["Humpback"]


def test_a_repair_that_a_stopped_run_never_came_to_is_shown_and_done(failing):
    mend, failing.replies["repair"] = failing.replies["repair"], NO_CREDIT
    failing.replies["check_citations"] = None
    failing.generate()
    SectionVersion.objects.update(repair_failure="")  # As if it was cancelled between the check and the repair.
    Run.objects.update(status="cancelled")
    plan = failing.get()
    assert (plan["status"], plan["unchecked"]["unrepaired_sections"]) == ("done", 1)
    failing.replies["repair"] = mend
    assert MENDED in retry(failing)["research_plan"] and failing.get()["unchecked"] is None


def test_the_retry_judges_but_never_changes_what_the_author_typed(failing):
    failing.generate()
    failing.replies["check_citations"] = {"faults": []}
    typed = f"Salted butter cures baldness among sailors [@{failing.song}]."
    assert failing.settled(typed)["markdown"] == typed and failing.get()["unchecked"]["claims"] == 2
    assert retry(failing)["unchecked"] is None and failing.section()["markdown"] == typed


def test_a_plan_stored_with_failed_checks_but_no_cause_can_be_retried(failing):
    failing.generate()
    Citation.objects.update(failure="")
    Citation.objects.filter(reason="unrelated").update(reason="little_overlap")
    assert failing.get()["unchecked"]["claims"] == 3
    assert "check_failed" not in {found["reason"] for found in retry(failing)["citations"]}


def test_claims_reworded_while_the_credit_is_out_are_counted_too(failing):
    failing.generate()
    failing.settled(f"Ships made humpback whales sing less [@{failing.song}]. Singing soon resumed [@{failing.song}].")
    assert failing.get()["unchecked"]["claims"] == 3
    assert "not_judged" not in {found["reason"] for found in retry(failing)["citations"]}


def test_a_retry_whose_repair_fails_does_not_widen_the_next(failing):
    kept = "Sour milk cures baldness among sailors"
    failing.replies["Introduction"] = lambda request: (
        f"{prose(280)} {kept} [@{song_key(request)}]. {FALSE} [@{song_key(request)}]."
    )
    failing.replies["check_citations"] = {"claim_1": {"passages": [], "verdict": "unsupported"}, "faults": []}
    failing.replies["repair"] = {"sentence_1": {"action": "keep", "text": ""}}
    failing.replies["Literature Review"] = None
    failing.generate()
    failing.replies["repair"] = NO_CREDIT
    assert retry(failing)["unchecked"]["claims"] == 1
    failing.replies |= {"check_citations": None, "repair": {"sentence_1": {"action": "delete", "text": ""}}}
    plan = retry(failing)
    assert kept in plan["research_plan"] and FALSE not in plan["research_plan"] and plan["unchecked"] is None


def test_with_no_model_the_retry_is_refused_and_the_plan_stays_done(failing, settings):
    failing.generate()
    settings.SHAMRA_MODEL = None
    assert failing.post("retry").json()["error_code"] == "model_not_configured" and failing.get()["status"] == "done"


def test_the_command_says_so_and_how_to_go_on(failing, user):
    def run(*arguments):
        call_command("plan", *arguments, "--user", user.username, stdout=io.StringIO(), stderr=(said := io.StringIO()))
        return said.getvalue()

    said = run(TOPIC)
    assert "3 of 3" in said and "out of credit" in said
    del failing.replies["check_citations"]
    assert "not checked" not in run("--retry", re.search(r"--retry (\d+)", said)[1])


def test_a_check_that_is_too_long_for_the_context_is_split(failing):
    too_long = error(400, code="context_length_exceeded")
    failing.replies["check_citations"] = lambda r: too_long if r.message.count("on paper") > 1 else judging(r)
    assert failing.generate()["unchecked"] is None
