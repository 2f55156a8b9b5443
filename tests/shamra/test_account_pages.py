import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.utils import timezone

from discovery.models import Import, Paper, Search
from research_plans.models import Comment, Project
from shamra.accounts.models import ApiToken, Invitation, Tally
from shamra.runs.models import UsageLog
from tests.conftest import Api

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.database]
PASSWORD, NEW = "fennel-seed-9", "caraway-seed-7"


def sign_up(path, name):
    return Client().post(path, {"username": name, "password1": PASSWORD, "password2": PASSWORD}).status_code


def sign_in(password, address="127.0.0.1", path="/sign-in/", name="student"):
    return Client(REMOTE_ADDR=address).post(path, {"username": name, "password": password})


def link_in(text):
    return re.search(r"https?://[^/\s]+(/(?:sign-up|password/reset)/[^\s<]+)", text)[1]


def test_sign_up_is_closed_unless_it_is_opened(settings):
    assert sign_up("/sign-up/", "new") == sign_up("/sign-up/guess/", "new") == 403 and not User.objects.exists()
    settings.SHAMRA_SIGN_UP_IS_OPEN = True
    assert sign_up("/sign-up/", "طالبة") == 302 and not User.objects.get(username="طالبة").is_staff


def test_an_invitation_has_its_places_its_group_and_its_end(admin_client):
    group = Group.objects.create(name="Nursing")
    sent = {"note": "A class", "places": 2, "group": group.pk, "expires_at_0": "2999-01-01", "expires_at_1": "00:00"}
    path = link_in(admin_client.post("/admin/accounts/invitation/add/", sent, follow=True).text)
    assert path.split("/")[2] not in str(list(Invitation.objects.values()))
    assert [sign_up(path, name) for name in ("one", "ONE", "two", "three")] == [302, 400, 302, 403]
    assert group.user_set.count() == 2
    Invitation.objects.update(places=5, expires_at=timezone.now() - timedelta(seconds=1))
    assert sign_up(path, "three") == 403


def test_a_new_invitation_is_offered_for_two_weeks(admin_client):
    offered = admin_client.get("/admin/accounts/invitation/add/").context["adminform"].form["expires_at"].value()
    assert timedelta(days=13) < offered - timezone.now() <= timedelta(days=14)


def reset(path):
    form = (browser := Client()).get(path, follow=True)
    browser.post(form.request["PATH_INFO"], {"new_password1": NEW, "new_password2": NEW})
    return form.context["validlink"]


def test_an_administrator_makes_a_link_that_resets_a_password_once(admin_client, user, pages):
    path = link_in(
        admin_client.post("/admin/auth/user/", {"action": "make_reset_links", "_selected_action": user.pk}).text
    )
    assert [reset(path), reset(path)] == [True, False]
    assert sign_in(NEW).status_code == 302 and pages.get("/settings/").status_code == 302


def test_a_reset_by_mail_names_the_sites_own_address_and_tells_strangers_nothing(settings, pages, client, mailoutbox):
    assert 'name="email"' not in client.get("/password/forgot/").text
    settings.SHAMRA_MAIL, settings.SHAMRA_PUBLIC_URL = {"EMAIL_HOST": "localhost"}, "https://shamra.example.org"
    for password, status in (("wrong", 400), (PASSWORD, 302)):
        assert (
            pages.post("/settings/", {"action": "email", "email": "s@example.org", "password": password}).status_code
            == status
        )
    for address in ("S@example.org", "nobody@example.org"):
        assert "on its way" in client.post("/password/forgot/", {"email": address}).text
    [message] = mailoutbox
    assert "https://shamra.example.org/password/" in message.body and reset(link_in(message.body))
    assert [client.post("/password/forgot/", {"email": "s@example.org"}).status_code for _ in range(3)] == [
        200,
        200,
        400,
    ]


@pytest.mark.parametrize("path", ["/sign-in/", "/admin/login/"])
def test_guessing_is_throttled_without_locking_out_another_address(user, path):
    assert all("too many" not in sign_in("guess", path=path).text for _ in range(5))
    refused = sign_in(PASSWORD)
    assert refused.status_code == 429 and "Try again in 15 minutes" in refused.text
    assert sign_in(PASSWORD, "127.0.0.2").status_code == 302
    Tally.objects.update(ends_at=timezone.now())
    assert {sign_in(PASSWORD).status_code for _ in range(8)} == {302}


def test_guessing_from_many_addresses_is_throttled_too(user):
    assert [sign_in("guess", f"127.0.0.{n}").status_code for n in range(1, 52)] == [200] * 50 + [429]


def test_a_token_is_shown_once_stored_hashed_and_revoked(pages):
    sent = {"action": "token", "name": "Zotero", "password": PASSWORD}
    token = pages.post("/settings/", sent, follow=True).context["secret"]
    program = Client(headers={"Authorization": f"Token {token}"})
    assert program.get("/api/v1/plans/").status_code == 200
    assert token not in pages.get("/settings/").text + str(list(ApiToken.objects.values()))
    pages.post(f"/settings/tokens/{ApiToken.objects.get(name='Zotero').pk}/revoke/")
    assert program.get("/api/v1/plans/").status_code == 401


@pytest.mark.parametrize("by_admin", [False, True])
def test_deleting_an_account_removes_its_plans_and_library(api, pages, user, model, engine, admin_client, by_admin):
    other = Api("other")
    for person in (api, other):
        person.finish(person.upload('{"title": "Whale song", "abstract": "Whales sing."}'))
        person.search("whale")
        plan = f"/api/v1/plans/{person.generate('Whale song', mode='quick').json()['id']}/"
    other.post(f"{plan}members/", {"user": "student", "role": "editor"})
    api.post(f"{plan}comments/", {"section": "overview", "text": "Why?"})
    api.post(f"{plan}review/")
    if by_admin:
        assert "Whale" not in admin_client.get(f"/admin/auth/user/{user.pk}/delete/").text
        admin_client.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"})
    else:
        assert [pages.post("/settings/delete/", {"password": p}).status_code for p in ("wrong", PASSWORD)] == [400, 302]
    assert [rows.objects.count() for rows in (Project, Paper, Search, Import, Comment)] == [
        1,
        1,
        2,
        1,
        1,
    ]  # A plan has a search.
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM discovery_index WHERE rowid = %s", [Paper.objects.get().pk - 1])
        assert cursor.fetchone() == (0,)
    assert UsageLog.objects.filter(user=None).exists() and api.get("/api/v1/plans/").status_code == 401
    assert other.get(f"{plan}jobs/").json()["count"] == 1
    assert other.titles("whale") == ["Whale song"] and other.get(f"{plan}comments/").json()["count"] == 1


def test_staff_cannot_become_another_user(pages, user, admin_user):
    User.objects.filter(pk=user.pk).update(is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__endswith="_user"))
    links = pages.post("/admin/auth/user/", {"action": "make_reset_links", "_selected_action": admin_user.pk})
    assert (
        "/password/reset/" not in links.text
        and pages.get(f"/admin/auth/user/{admin_user.pk}/password/").status_code == 403
    )


def test_a_session_from_an_earlier_release_goes_on(pages):
    session = pages.session
    session["_auth_user_backend"] = "shamra.accounts.sessions.Backend"
    session.save()
    MigrationExecutor(connection).migrate([("accounts", "0005_restored_grants")])
    MigrationExecutor(connection).migrate([("accounts", "0006_django_sessions")])
    assert pages.get("/settings/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert pages.get("/settings/").status_code == 302


def test_the_last_administrator_stays(admin_client, admin_user):
    assert admin_client.post("/settings/delete/", {"password": "password"}).status_code == 409
    admin_client.post(f"/admin/auth/user/{admin_user.pk}/delete/", {"post": "yes"})
    assert User.objects.get().is_active


@pytest.mark.parametrize(
    "path", ["/sign-in/", "/admin/login/", "/nothing", "/api/v1/plans/", "/static/shamra/mark.svg"]
)
def test_every_reply_has_a_strict_policy(client, path):
    policy = client.get(path)["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
