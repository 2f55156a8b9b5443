"""The second click goes out beside the first, after its reply was dropped, or with the cookies of that reply."""

import copy
import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client

from shamra.accounts import services
from shamra.accounts.models import ApiToken, Invitation, Receipt
from shamra.runs import parallel
from tests.conftest import invite
from tests.shamra.test_account_pages import NEW, PASSWORD, link_in

pytestmark = [pytest.mark.django_db, pytest.mark.database]
JOINING = {"username": "سلمى", "password1": PASSWORD, "password2": PASSWORD}
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


def new_browser(user=None):
    browser = Client(enforce_csrf_checks=True)
    if user:
        browser.force_login(user)
    return browser


def form_at(browser, path):
    """Its address, and the fields that the user does not see."""
    page = browser.get(path, follow=True)
    hidden = re.findall(r'name="(csrfmiddlewaretoken|username)"[^>]* value="([^"]+)"', page.text)
    return page.request["PATH_INFO"], dict(hidden)


@pytest.fixture(params=["together", "reply dropped", "reply taken"])
def click_twice(request):
    """Returns the page that the second click ends on."""

    def click(browser, path, typed):
        path, hidden = form_at(browser, path)
        first = browser if request.param == "reply taken" else new_browser()
        first.cookies = copy.deepcopy(browser.cookies)
        sends = [lambda each=each: each.post(path, hidden | typed) for each in (first, browser)]
        replies = parallel.together(sends) if request.param == "together" else [send() for send in sends]
        assert [reply.status_code for reply in replies] == [302, 302]
        return browser.get(replies[1].url, follow=True)

    return click


@pytest.mark.parametrize("places", [None, 1, 5])
def test_signing_up_twice_makes_one_account_and_signs_it_in(click_twice, settings, places):
    settings.SHAMRA_SIGN_UP_IS_OPEN = not places
    path = invite(note="A class", places=places) if places else "/sign-up/"
    page = click_twice(browser := new_browser(), path, JOINING)
    assert page.context["user"] == User.objects.get() and browser.get(path, follow=True).status_code == 200
    assert not places or Invitation.objects.get().places == places - 1


def test_the_last_place_goes_to_one_of_several_people():
    path = invite(note="One place")
    sends = [lambda name=name: Client().post(path, JOINING | {"username": name}).status_code for name in "abcd"]
    assert sorted(parallel.together(sends)) == [302, 403, 403, 403] and User.objects.count() == 1


def test_a_newcomers_name_without_their_password_opens_nothing(client):
    path = invite(note="A class", places=2)
    Client().post(path, JOINING)
    assert client.post(path, JOINING | {"password1": NEW, "password2": NEW}).status_code == 400
    assert client.get("/settings/").status_code == 302


def test_signing_in_twice_leads_on(click_twice, user):
    page = click_twice(new_browser(), "/sign-in/", {"username": "student", "password": PASSWORD, "next": "/settings/"})
    assert page.request["PATH_INFO"] == "/settings/"


def test_a_form_without_its_token_signs_nobody_in(user):
    for browser in (new_browser(), new_browser(User.objects.create_user("other"))):
        assert browser.post("/sign-in/", {"username": "student", "password": PASSWORD}).status_code == 403


@pytest.mark.parametrize("way", ["change", "first", "reset"])
def test_choosing_a_password_twice_succeeds(click_twice, user, way):
    user = services.owner() if way == "first" else user
    browser, path = (new_browser(), services.reset_path(user)) if way == "reset" else (new_browser(user), "/password/")
    page = click_twice(browser, path, CHOSEN | ({"old_password": PASSWORD} if way == "change" else {}))
    assert (
        page.request["PATH_INFO"] == "/" and page.context["user"] == user and page.context["user"].check_password(NEW)
    )


def test_the_owners_link_can_be_opened_twice_in_one_browser(client):
    link = services.welcome_path()
    assert client.get(link).url == client.get(link).url == "/password/"


def test_one_form_makes_one_token_which_a_reload_does_not_show(click_twice, user):
    typed = {"action": "token", "name": "Zotero", "password": PASSWORD}
    token = click_twice(browser := new_browser(user), "/settings/", typed).context["secret"]
    assert services.user_of_token(token) == ApiToken.objects.get().user
    assert token not in browser.get("/settings/").text + str(list(Receipt.objects.values()))
    assert click_twice(browser, "/settings/", typed).context["secret"] != token and ApiToken.objects.count() == 2


def test_one_form_makes_one_invitation_which_a_reload_does_not_show(click_twice, admin_user):
    typed = {"note": "A class", "places": 2, "expires_at_0": "2999-01-01", "expires_at_1": "00:00"}
    page = click_twice(browser := new_browser(admin_user), "/admin/accounts/invitation/add/", typed)
    assert services.invitation_for(link_in(page.text).split("/")[2]) == Invitation.objects.get()
    assert LogEntry.objects.count() == 1 and browser.get(page.request["PATH_INFO"]).url == "/admin/accounts/invitation/"


def test_revoking_a_token_twice_succeeds(pages, user):
    services.new_token(user)
    path = f"/settings/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert [pages.post(path).status_code for _ in range(2)] == [302, 302]
