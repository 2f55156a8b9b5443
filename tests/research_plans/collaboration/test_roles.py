"""Members, links, comments and news. tests/test_routes.py holds who may reach what."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from research_plans.models import Link
from shamra.runs.models import UsageLog
from tests.conftest import add_papers, work_off
from tests.fakes import prose
from tests.research_plans.conftest import TRUE

pytestmark = pytest.mark.database


def test_sharing_by_name_changing_the_role_and_leaving(plan, join):
    theirs = join("viewer")
    [listed] = theirs.api.get("/api/v1/plans/", {"shared": "true"}).json()["results"]
    assert (listed["owner"], listed["role"]) == ("student", "viewer") and theirs.api.get("/api/v1/plans/").json()[
        "count"
    ] == 0
    assert theirs.edit("Mine.").json()["error_code"] == "forbidden"
    member = plan.post("members", user=" Supervisor ", role="editor").json()
    assert theirs.edit("Mine.").status_code == 200 and len(plan.listed("members")) == 1
    assert "Others wrote in: Introduction." in plan.get("ai-statement")["statement"]
    assert theirs.api.delete(f"{plan.url}members/{member['id']}/").status_code == 204
    assert theirs.get()["error_code"] == "not_found" and plan.section()["content"] == "Mine."
    assert [plan.post("members", user=name, role="viewer").status_code for name in ("nobody", "student")] == [400, 400]


def test_an_invitation_admits_one_person_and_never_lowers_a_role(plan, join):
    editor, first, second = join("editor", "editor"), join(None, "first"), join(None, "second")
    link = plan.post("links", role="commenter").json()
    address = f"/api/v1/invitations/{link['token']}/"
    assert link["expires_at"] and Client().get(f"/read/{link['token']}/").status_code == 404
    assert [person.api.post(address).json()["role"] for person in (plan, editor, first)] == [
        "owner",
        "editor",
        "commenter",
    ]
    assert second.api.post(address).status_code == 404


def test_a_read_only_link_shows_the_plan_alone_until_it_expires_or_is_revoked(plan):
    earlier = plan.settled(f"SECRET draft on whale song and ships [@{plan.song}].")["citations"][0]["id"]
    now = plan.settled(f"{TRUE} [@{plan.song}].")["citations"][0]["id"]
    plan.post("comments", section="introduction", text="SECRET remark")
    link, anyone = plan.post("links", role="reader").json(), Client()
    page = anyone.get(link["url"])
    sources = [
        anyone.get(f"{link['url']}sources/{plan.song}/", {"citation": c}).content.decode() for c in (earlier, now)
    ]
    assert TRUE[:30] in page.content.decode() and "<mark>" in sources[1] and "no-store" in page["Cache-Control"]
    assert not any(word in "".join([page.content.decode(), *sources]) for word in ("SECRET", "/plans/"))
    assert plan.api.post(f"/api/v1/invitations/{link['token']}/").status_code == 404
    Link.objects.update(expires_at=timezone.now())
    assert anyone.get(link["url"]).status_code == anyone.get(f"{link['url']}export.pdf").status_code == 404
    Link.objects.update(expires_at=None)
    plan.api.delete(f"{plan.url}links/{link['id']}/")
    assert anyone.get(link["url"]).status_code == 404
    assert plan.post("links", role="reader", expires_at="2001-01-01T00:00:00Z").status_code == 400


def test_a_thread_on_a_passage(plan, join, pages):
    plan.settled(f"{TRUE} [@{plan.song}]. {prose(200)}")
    theirs = join("commenter")
    assert (
        theirs.post("comments", section="introduction", text="x", quote="Not in it").json()["error_code"]
        == "quote_not_found"
    )
    thread = theirs.post(
        "comments", section="introduction", text="<b>Which</b> ships?", quote=f"{TRUE} (Sample, 2020)"
    ).json()
    route = f"comments/{thread['id']}"
    assert "&lt;b&gt;Which" in pages.get(plan.page).content.decode() and not thread["outdated"]
    assert plan.send("patch", route, resolved=True).json()["resolved_by"] == "student"
    assert plan.listed("comments", resolved="false") == []
    answered = plan.post(f"{route}/replies", text="Cargo.").json()
    assert not answered["resolved"] and [reply["author"] for reply in answered["replies"]] == ["student"]
    plan.edit("Something else.")
    assert theirs.get(route)["outdated"]
    reply = f"{plan.url}comments/{answered['replies'][0]['id']}/"
    assert theirs.api.delete(reply).status_code == 403
    theirs.api.delete(f"{plan.url}{route}/")
    assert (plan.get(route)["text"], len(plan.get(route)["replies"])) == ("", 1)
    plan.api.delete(reply)
    assert plan.listed("comments") == []


def test_a_refused_comment_keeps_what_was_typed(plan, pages):
    page = pages.post(f"{plan.page}sections/abstract/comment/", {"text": "My long thought", "quote": "Not in it"})
    assert page.status_code == 400 and "My long thought" in page.content.decode()


def test_a_comment_becomes_an_instruction_and_whoever_asks_pays(plan, join):
    passage = plan.section("objectives")["content"].partition(".")[0]
    thread = plan.post("comments", section="objectives", text="Name the instrument.", quote=passage).json()
    plan.post(f"comments/{thread['id']}/replies", text="And the grade.")
    plan.replies["Objectives"] = f"REVISED. {prose(150, seed='revised')}"
    UsageLog.objects.all().delete()
    job = join("editor").job(f"comments/{thread['id']}/revise")
    [asked] = plan.model.asked_for("Objectives")
    assert all(words in asked.message for words in ("Name the instrument.", "And the grade.", f"<sentence>\n{passage}"))
    assert plan.section("objectives")["content"].startswith(passage) and plan.listed("comments")[0]["job"] == job["id"]
    assert set(UsageLog.objects.values_list("user__username", flat=True)) == {"supervisor"}
    [proposal] = plan.listed("proposals")
    plan.post(f"proposals/{proposal['id']}/accept")
    assert plan.section("objectives")["content"].startswith("REVISED")


def test_someone_with_no_plans_of_their_own_lands_on_the_shared_ones(plan, join, django_user_model):
    join("commenter")
    (browser := Client()).force_login(django_user_model.objects.get(username="supervisor"))
    assert f'href="{plan.page}"' in browser.get("/").text


def test_a_collaborator_never_reaches_the_owners_library(plan, join, user, django_user_model):
    add_papers({"title": "Private notes on whales", "year": 2020}, owner=user)
    private = user.paper_set.get()
    theirs, browser = join("editor"), Client()
    browser.force_login(django_user_model.objects.get(username="supervisor"))
    assert "Private" not in browser.get(f"{plan.page}picker/", {"from": "library", "q": "whales"}).content.decode()
    assert theirs.post("evidence", paper_id=private.pk).status_code == 404
    assert theirs.api.generate(project_id=plan.get()["id"]).status_code == 403 and len(theirs.listed("evidence")) == 2


def test_what_changed_since_i_last_looked(plan, join, pages):
    theirs = join("editor")
    plan.edit("My own change.", "objectives")
    theirs.edit("First try.")
    theirs.edit("Second try.")
    theirs.post("comments", section="abstract", text="Fine.")
    work_off()
    for _reload in range(2):
        assert pages.get(plan.page).context["news"].count == 2
    [change] = plan.get("changes")["sections"]
    assert (change["section"], change["by"]) == ("introduction", ["supervisor"])
    assert "".join(piece["text"] for piece in change["diff"] if piece["kind"] != "removed") == "Second try."
    assert [change["section"] for change in theirs.get("changes")["sections"]] == ["objectives"]
    theirs.post("changes")
    assert theirs.get("changes")["sections"] == []
    with pytest.MonkeyPatch.context() as patch:  # A later sitting.
        later = timezone.now() + timedelta(hours=1)
        patch.setattr(timezone, "now", lambda: later)
        assert pages.get(plan.page).context["news"].count == 0
