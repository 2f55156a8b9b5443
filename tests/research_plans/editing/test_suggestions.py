"""No suggestion undoes another or vanishes, and a thread and its suggestion point to each other."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from research_plans.models import Job, Section
from shamra.runs.models import Run
from tests.conftest import work_off
from tests.fakes import error, prose
from tests.research_plans.conftest import FALSE, TRUE, browser_of, double_click, sent_at_once

pytestmark = pytest.mark.database

HTMX = {"HX-Request": "true"}
BODY = prose(280)
OPENING, ENDING = "This study will listen to whales.", "This study will end in a report."
PLAINER, FULLER = "This study will simply listen.", "This study will end in a thesis and a talk."


def handed(plan, comment, rewritten):
    """Returns the thread, once the agent has answered it."""
    plan.replies["Introduction"] = rewritten
    thread = plan.post("comments", section="introduction", text=comment).json()
    plan.job(f"comments/{thread['id']}/revise")
    return plan.get(f"comments/{thread['id']}")


def proposal(plan, number):
    return next(found for found in plan.listed("proposals") if found["id"] == number)


def decide(pages, plan, number, action, **options):
    form = {"action": action, "base": plan.section()["version"]}
    return pages.post(f"{plan.page}suggestions/{number}/", form, **options)


@pytest.fixture
def opened(plan):
    plan.settled(f"{OPENING} {BODY} {ENDING}")
    return plan


def test_two_rewrites_that_are_accepted_at_once_both_stand(opened):
    plan = opened
    first = handed(plan, "Open plainly.", f"{PLAINER} {BODY} {ENDING}")
    second = handed(plan, "Say how it ends.", f"{OPENING} {BODY} {FULLER}")
    form = {"action": "accept", "base": plan.section()["version"]}
    sent_at_once(*((browser_of("student"), f"{plan.page}suggestions/{t['proposal']}/", form) for t in (first, second)))
    assert plan.section()["markdown"] == f"{PLAINER} {BODY} {FULLER}"
    assert [thread["outcome"] for thread in plan.listed("comments")] == ["accepted"] * 2


@pytest.mark.slow
def test_a_rewrite_that_conflicts_overwrites_nothing_and_is_redone(opened, pages):
    plan = opened
    first = handed(plan, "Open plainly.", f"{PLAINER} {BODY} {ENDING}")
    second = handed(plan, "Name the whales.", f"This study will listen to humpbacks. {BODY} {ENDING}")
    decide(pages, plan, first["proposal"], "accept")
    assert "Nothing was overwritten" in decide(pages, plan, second["proposal"], "accept", follow=True).text
    assert plan.post(f"proposals/{second['proposal']}/accept").json()["error_code"] == "edit_conflict"
    assert plan.section()["markdown"].startswith(PLAINER) and proposal(plan, second["proposal"])["conflicts"]
    assert 'value="redo"' in pages.get(plan.page).text

    plan.replies["Introduction"] = error(429, type="insufficient_quota")
    plan.job("sections/introduction/rewrite", proposal=second["proposal"])
    assert proposal(plan, second["proposal"])["status"] == "open"
    plan.replies["Introduction"] = f"This study will simply listen to humpbacks. {BODY} {ENDING}"
    double_click("student", f"{plan.page}suggestions/{second['proposal']}/", {"action": "redo"})
    work_off()
    asked = plan.model.asked_for("Introduction")[-1].message
    assert PLAINER in asked and "Name the whales." in asked
    assert [found["status"] for found in plan.listed("proposals")] == ["accepted", "redone", "open"]
    decide(pages, plan, plan.get(f"comments/{second['id']}")["proposal"], "accept")
    assert plan.section()["markdown"].startswith("This study will simply listen to humpbacks.")


def test_overruling_replaces_only_what_conflicts_and_only_what_was_seen(opened, pages):
    plan = opened
    number = handed(plan, "Open plainly.", f"{PLAINER} {BODY} {ENDING}")["proposal"]
    seen = plan.settled(f"My own opening. {BODY} {ENDING}")["version"]
    plan.settled(f"My own opening. {BODY} {FULLER}")
    assert plan.post(f"proposals/{number}/accept", version=seen).status_code == 409
    decide(pages, plan, number, "overrule")
    assert plan.section()["markdown"] == f"{PLAINER} {BODY} {FULLER}"


@pytest.mark.parametrize("conflicts", [False, True])
@pytest.mark.slow
def test_a_whole_section_suggestion_outlasts_one_for_a_sentence(plan, pages, conflicts):
    false = f"{FALSE} [@{plan.song}]."
    plan.settled(f"{OPENING} {ENDING}")
    plan.replies["Introduction"] = f"{OPENING} {BODY}" if conflicts else f"{OPENING} {ENDING} {BODY}"
    plan.replies["review"] = {"aligned": "yes", "defects": []}
    [whole] = plan.job("review")["proposals"]
    plan.settled(f"{OPENING} {false}" if conflicts else f"{false} {ENDING}")
    plan.replies["repair"] = {"sentence_1": {"action": "replace", "text": f"{TRUE} [@{plan.song}]."}}
    [sentence] = plan.job("review")["proposals"]
    decide(pages, plan, sentence, "accept")
    assert f'id="suggestion-{whole}"' in pages.get(f"{plan.page}suggestions/").text
    assert (proposal(plan, whole)["status"], proposal(plan, whole)["conflicts"]) == ("open", conflicts)
    if conflicts:
        plan.replies["Introduction"] = f"{OPENING} {TRUE} [@{plan.song}]. {BODY}"
        [whole] = plan.job("sections/introduction/rewrite", proposal=whole)["proposals"]
        assert proposal(plan, whole)["code"] == "section_short"
    decide(pages, plan, whole, "accept")
    assert TRUE in plan.section()["markdown"] and plan.section()["markdown"].endswith(BODY)


def test_a_suggestion_whose_sentence_is_gone_stays_until_it_is_closed(plan, pages):
    plan.settled(f"{BODY} {FALSE} [@{plan.song}].")
    plan.replies["repair"] = {"sentence_1": {"action": "delete", "text": ""}}
    [number] = plan.job("review")["proposals"]
    plan.settled(f"{BODY} I mended it myself.")
    page = pages.get(f"{plan.page}suggestions/").text
    assert "was made for has changed" in page and 'value="accept"' not in page
    decide(pages, plan, number, "reject")
    assert "was made for has changed" not in pages.get(f"{plan.page}suggestions/").text


def test_a_suggestion_names_its_comment_and_the_thread_says_what_became_of_it(opened, pages):
    plan = opened
    thread = handed(plan, "Open <b>plainly</b>.", f"{PLAINER} {BODY} {ENDING}")
    made = proposal(plan, thread["proposal"])
    assert (thread["outcome"], made["comment"], made["job"]) == ("proposed", thread["id"], thread["job"])
    assert plan.get(f"jobs/{made['job']}")["comment"] == thread["id"]
    page = pages.get(f"{plan.page}suggestions/").text
    assert "Open &lt;b&gt;plainly" in page and f"comments/?thread={thread['id']}" in page
    assert f"#suggestion-{made['id']}" in pages.get(f"{plan.page}comments/").text
    assert "suggestion was rejected" in decide(pages, plan, made["id"], "reject", headers=HTMX).text
    assert plan.get(f"comments/{thread['id']}")["outcome"] == "rejected"
    assert handed(plan, "Look again.", plan.section()["markdown"])["outcome"] == "unchanged"
    assert handed(plan, "And again.", error(429, type="insufficient_quota"))["outcome"] == "failed"
    page = pages.get(f"{plan.page}comments/").text
    assert "suggestion was rejected" in page and "left the section as it was" in page


def test_a_rewrite_for_a_comment_that_is_deleted_meanwhile_still_waits(plan, pages):
    before = plan.section()["markdown"]
    thread = plan.post("comments", section="introduction", text="Shorter.").json()
    plan.post(f"comments/{thread['id']}/revise")
    assert plan.get(f"comments/{thread['id']}")["outcome"] == "running"
    plan.api.delete(f"{plan.url}comments/{thread['id']}/")
    work_off()
    assert plan.section()["markdown"] == before and "thread has been deleted" in pages.get(plan.page).text


@pytest.mark.slow
def test_a_double_click_hands_over_decides_and_starts_once(opened, pages):
    plan = opened
    plan.replies["Introduction"] = f"{PLAINER} {BODY} {ENDING}"
    thread = plan.post("comments", section="introduction", text="Open plainly.").json()
    Job.objects.all().delete()

    def click(route, **form):
        replies = double_click("student", f"{plan.page}{route}/", form)
        assert {reply.status_code for reply in replies} == {302}
        assert not any("messages" in reply.cookies for reply in replies)

    for _before_and_after_its_end in range(2):
        click(f"comments/{thread['id']}/revise", text="And briefly.")
        work_off()
    [thread], [made] = plan.listed("comments"), plan.listed("proposals")
    assert (len(thread["replies"]), len(plan.listed("jobs"))) == (1, 1)
    versions = len(plan.listed("versions"))
    click(f"suggestions/{made['id']}", action="accept")
    assert len(plan.listed("versions")) == versions + 1
    click(f"suggestions/{handed(plan, 'Say how it ends.', f'{BODY} {FULLER}')['proposal']}", action="reject")
    click("jobs", kind="review")
    click("sections/objectives/rewrite", instruction="shorter")
    assert [job["kind"] for job in plan.listed("jobs") if job["status"] == "waiting"] == ["rewrite", "review"]


@pytest.mark.slow
def test_a_spent_budget_is_yours_only_to_whoever_pays(plan, join, pages):
    theirs = join("editor")
    job = theirs.post("review").json()["id"]
    Run.objects.filter(status="waiting").update(status="failed", error_code="budget_exceeded")
    assert "your monthly" in theirs.get(f"jobs/{job}")["message"] and "supervisor" in plan.get(f"jobs/{job}")["message"]
    for page in (plan.page, f"{plan.page}suggestions/"):
        assert "your monthly" in browser_of("supervisor").get(page).text
        assert "budget of supervisor" in pages.get(page).text
    Job.objects.all().delete()
    Section.objects.filter(slug="abstract").update(current=None)
    Run.objects.update(status="failed", error_code="budget_exceeded")
    assert "your monthly" in pages.get(plan.page).text
    for page in (plan.page, f"{plan.page}live/"):
        assert "budget of student" in browser_of("supervisor").get(page).text


@pytest.mark.slow
def test_a_comment_that_was_handed_over_before_the_upgrade_keeps_its_suggestion(opened):
    thread = handed(opened, "Open plainly.", f"{PLAINER} {BODY} {ENDING}")
    graph = MigrationExecutor(connection).loader.graph
    [parent] = next(node for key, node in graph.node_map.items() if key[1].endswith("answered_comments")).parents
    earlier = MigrationExecutor(connection).migrate([parent.key]).apps
    earlier.get_model("research_plans", "Comment").objects.update(job=thread["job"])
    MigrationExecutor(connection).migrate(graph.leaf_nodes())
    assert opened.listed("comments") == [thread] and proposal(opened, thread["proposal"])["comment"] == thread["id"]
