"""What a new password ends, and that someone can always manage the installation."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.hashers import MD5PasswordHasher
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from research_plans.models import Project
from shamra.accounts import passwords, rate_limits, services
from shamra.accounts.models import ApiToken, Tally
from shamra.errors import BadInput
from shamra.providers import current, keys
from shamra.providers.models import ModelChoice
from shamra.runs import parallel
from tests.shamra.test_account_pages import NEW, PASSWORD, reset

pytestmark = [pytest.mark.django_db, pytest.mark.database]
CHOSEN = {"new_password1": NEW, "new_password2": NEW}
POWERS = {"is_active": "on", "is_staff": "on", "is_superuser": "on"}


@pytest.mark.parametrize("way", ["page", "link", "admin", "disabled", "command", "shell"])
def test_a_new_password_revokes_the_accounts_tokens(way, user, pages, admin_client, monkeypatch):
    own, other = services.new_token(user), services.issue_token("other")
    in_admin = f"/admin/auth/user/{user.pk}/password/"
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
    {
        "page": lambda: pages.post("/password/", {"old_password": PASSWORD, **CHOSEN}),
        "link": lambda: reset(services.reset_path(user)),
        "admin": lambda: admin_client.post(in_admin, {"password1": NEW, "password2": NEW, "usable_password": "true"}),
        "disabled": lambda: admin_client.post(in_admin, {"usable_password": "false", "unset-password": "1"}),
        "command": lambda: call_command("changepassword", "student"),
        "shell": lambda: (user.set_password(NEW), user.save()),
    }[way]()
    user.refresh_from_db()
    assert user.check_password(NEW) is (way != "disabled") and not user.check_password(PASSWORD)
    assert services.user_of_token(own) is None and services.user_of_token(other)


def test_hashing_the_same_password_anew_revokes_nothing(user, client):
    User.objects.update(password=(weak := MD5PasswordHasher().encode(PASSWORD, "short")))
    token = services.new_token(user)
    assert client.login(username="student", password=PASSWORD) and User.objects.get().password != weak
    assert services.user_of_token(token)


def test_an_account_without_a_password_makes_tokens_and_keeps_them_with_its_first(client):
    client.force_login(services.owner())
    token = client.post("/settings/", {"action": "token", "name": "Zotero"}, follow=True).context["secret"]
    assert client.post("/password/", CHOSEN).url == "/" and services.user_of_token(token)


@pytest.mark.parametrize("typed", [{}, {"password": "a guess"}])
def test_a_token_takes_the_password(pages, typed):
    reply = pages.post("/settings/", {"action": "token", "name": "Zotero", **typed})
    assert reply.status_code == 400 and 'value="Zotero"' in reply.text and not ApiToken.objects.exists()


def test_a_password_that_was_reset_meanwhile_makes_no_token(user):
    passwords.replace(User.objects.get(), NEW)
    with pytest.raises(BadInput):
        services.own_token(user, "Zotero")


def edit(browser, user, without):
    sent = {"username": user.username, **{name: "on" for name in POWERS if name != without}}
    return browser.post(f"/admin/auth/user/{user.pk}/change/", sent)


def administrators():
    return User.objects.filter(**dict.fromkeys(POWERS, True))


@pytest.mark.parametrize("power", POWERS)
def test_the_only_administrator_keeps_every_power(admin_client, admin_user, power):
    other = User.objects.create_superuser("other")
    assert edit(admin_client, other, power).status_code == 302
    assert "The last administrator must stay" in edit(admin_client, admin_user, power).text
    assert admin_client.post("/settings/delete/", {"password": "password"}).status_code == 409
    admin_client.post("/admin/auth/user/", {"action": "delete_selected", "_selected_action": admin_user.pk, "post": 1})
    assert administrators().get() == admin_user


@pytest.mark.parametrize("how", ["step down", "delete each other"])
def test_of_two_administrators_at_once_one_remains(how):
    def act(user, other):
        (browser := Client()).force_login(user)
        if how == "step down":
            return lambda: edit(browser, user, "is_staff")
        return lambda: browser.post("/admin/auth/user/", {"action": "delete_selected", "_selected_action": other.pk, "post": 1})  # fmt: skip

    one, two = (User.objects.create_superuser(name, password=PASSWORD) for name in ("one", "two"))
    parallel.together([act(one, two), act(two, one)])
    assert administrators().count() == 1


def test_an_administrator_who_had_shut_themselves_out_is_let_back_in(admin_user):
    readmit = import_module("shamra.accounts.migrations.0004_readmit_the_administrator").readmit
    User.objects.update(is_staff=False)
    retired = User.objects.create_user("retired", is_superuser=True)
    readmit(apps, None), readmit(apps, None)
    assert administrators().get() == admin_user != retired


def test_an_accounts_plans_are_deleted_in_a_transaction_each(user):
    for title in "abc":
        Project.objects.create(owner=user, title=title)
    with CaptureQueriesContext(connection) as queries:
        services.delete_account(user)
    transactions = "\n".join(query["sql"] for query in queries).split("COMMIT")
    assert sum('DELETE FROM "research_plans_project"' in each for each in transactions) == 3


def test_the_admin_adds_a_user_with_a_password(admin_client):
    sent = {"username": "new", "password1": NEW, "password2": NEW, "usable_password": "true"}
    admin_client.post("/admin/auth/user/add/", sent)
    assert Client().login(username="new", password=NEW)


def test_tries_that_come_together_are_all_counted():
    rate_limits.wait_for("ended", 1, seconds=-1)
    assert parallel.together([lambda: rate_limits.wait_for("key", 3)] * 8).count(0) == 3
    assert Tally.objects.get().count == 3


def test_models_that_are_connected_together_keep_their_own_key():
    def connect(name):
        choice = ModelChoice(provider="compatible", address=f"http://localhost/{name}", name=name)
        return lambda: current.connect(choice, name)

    parallel.together([connect(name) for name in "abcd"])
    assert keys.stored(keys.MODEL, (kept := ModelChoice.objects.get()).address) == kept.name
