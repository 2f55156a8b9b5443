"""Whoever is removed stays out, and a repeated or stale request on the Share page does no harm."""

import pytest

from tests.research_plans.conftest import browser_of, double_click, hidden_fields, sent_at_once

pytestmark = pytest.mark.database


def invitation(plan, role):
    return f"/invitations/{plan.post('links', role=role).json()['token']}/"


def accepted(person, address):
    return person.api.post(f"/api/v1{address}").json().get("role")


def roles(plan):
    return {member["user"]: member["role"] for member in plan.listed("members")}


def test_no_earlier_invitation_lets_a_removed_member_back_in(plan, join):
    member, other = join("editor"), join(None, "other")
    held, unopened = invitation(plan, "commenter"), invitation(plan, "editor")
    assert accepted(member, held) == "editor"
    plan.api.delete(f"{plan.url}members/{plan.listed('members')[0]['id']}/")
    assert [accepted(member, held), accepted(member, unopened), accepted(other, held)] == [None] * 3
    page = browser_of("supervisor").get(unopened)
    assert page.status_code == 404 and plan.get()["title"] not in page.text
    assert (accepted(other, unopened), accepted(member, invitation(plan, "viewer"))) == ("editor", "viewer")


@pytest.mark.parametrize("by_name", [True, False])
def test_no_earlier_invitation_undoes_a_demotion(plan, join, by_name):
    member = join("editor")
    held, unopened = invitation(plan, "editor"), invitation(plan, "editor")
    accepted(member, held)
    if by_name:
        plan.post("members", user="supervisor", role="viewer")
    else:
        plan.send("patch", f"members/{plan.listed('members')[0]['id']}", role="viewer")
    assert (accepted(member, held), accepted(member, unopened)) == ("viewer", None)
    assert roles(plan) == {"supervisor": "viewer"}


def test_an_older_share_tab_undoes_no_removal_or_demotion(plan, join, pages):
    join("editor")
    share = f"{plan.page}share/"
    older = hidden_fields(pages.get(share), 'id="members"') | {"role": "editor"}
    for _click in range(2):
        assert pages.post(share, older | {"role": "viewer"}).status_code == 302
    assert "role was changed" in pages.post(share, older).text and roles(plan) == {"supervisor": "viewer"}
    for _click in range(2):
        assert pages.post(share, older | {"action": "remove"}).status_code == 302
    assert "was removed after" in pages.post(share, older).text and roles(plan) == {}
    join("viewer")
    pages.post(share, older | {"action": "remove"})
    assert roles(plan) == {}


def test_a_double_click_accepts_invites_and_leaves_once(plan, join, pages):
    join(None)
    share = f"{plan.page}share/"
    form = hidden_fields(pages.get(share), 'id="add-link"') | {"action": "link", "role": "editor"}
    assert {reply.status_code for reply in double_click("student", share, form)} == {302}
    [link] = plan.listed("links")
    assert {reply.get("Location") for reply in double_click("supervisor", link["url"])} == {plan.page}
    theirs = browser_of("supervisor")
    assert theirs.get(link["url"])["Location"] == plan.page
    assert roles(plan) == {"supervisor": "editor"} and plan.listed("links") == []
    form = hidden_fields(theirs.get(share), "leave/")
    assert {reply.get("Location") for reply in double_click("supervisor", f"{plan.page}leave/", form)} == {
        "/plans/shared/"
    }
    assert theirs.post(link["url"]).status_code == 404


def test_of_two_who_accept_at_once_one_is_admitted(plan, join):
    join(None, "first"), join(None, "second")
    address = invitation(plan, "viewer")
    replies = sent_at_once(*((browser_of(name), address, {}) for name in ("first", "second")))
    assert sorted(reply.status_code for reply in replies) == [302, 404] and len(roles(plan)) == 1
