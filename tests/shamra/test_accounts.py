import pytest
from django.test import Client

from shamra.accounts import services
from shamra.accounts.models import ApiToken
from shamra.errors import BadInput

pytestmark = [pytest.mark.django_db, pytest.mark.database]


def test_the_owner_has_no_password_until_the_one_time_link_sets_one(client):
    link = services.welcome_path()
    assert services.owner().is_superuser and not services.owner().has_usable_password()
    assert client.get(link[:-3] + "xx/").status_code == 403
    assert client.get(link).url == "/password/"
    assert Client().get(link).status_code == 403
    assert client.post("/password/", {"new_password1": "12345678", "new_password2": "12345678"}).status_code == 200
    assert client.post("/password/", {"new_password1": "fennel-seed-9", "new_password2": "fennel-seed-9"}).url == "/"
    assert Client().login(username="owner", password="fennel-seed-9")
    assert services.welcome_path() is None


def test_changing_a_password_takes_the_old_one(pages):
    reply = pages.post("/password/", {"new_password1": "another-seed-9", "new_password2": "another-seed-9"})
    assert "old_password" in reply.context["form"].errors


def test_a_token_opens_an_ordinary_account_and_is_not_stored():
    token = services.issue_token("ليلى")
    user = services.user_of_token(token)
    assert user.username == "ليلى" and not user.is_staff and not user.has_usable_password()
    assert token not in str(list(ApiToken.objects.values()))
    user.is_active = False
    user.save()
    assert services.user_of_token(token) is None


@pytest.mark.parametrize("name", ["", "two words", "x" * 151])
def test_a_bad_user_name_is_explained(name):
    with pytest.raises(BadInput, match="user name"):
        services.issue_token(name)
