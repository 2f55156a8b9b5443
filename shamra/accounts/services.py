import hashlib
import secrets

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _

from shamra.accounts.models import ApiToken
from shamra.errors import BadInput


class WelcomeTokens(PasswordResetTokenGenerator):
    """Signed over the last sign-in, so using a link spends it."""

    key_salt = "shamra.accounts.welcome"


def owner() -> User:
    """The first administrator, made without a password if there is none."""
    if found := User.objects.filter(is_superuser=True).order_by("pk").first():
        return found
    name = "owner" if not User.objects.filter(username="owner").exists() else f"owner-{secrets.token_hex(2)}"
    return User.objects.create_superuser(name, password=None)


def welcome_path() -> str | None:
    """A one-time way in for an owner who has no password yet."""
    user = owner()
    return None if user.has_usable_password() else reverse("welcome", args=[WelcomeTokens().make_token(user)])


def acting_user(name: str | None) -> User:
    """Whom a command acts as."""
    if name is None:
        return owner()
    if user := User.objects.filter(username=_valid_name(name)).first():
        return user
    raise BadInput(
        "unknown_user", _("There is no user named %(name)s.") % {"name": name}, _("`shamra token NAME` creates one.")
    )


def issue_token(name: str) -> str:
    """A new token for the user, who is created if needed. Earlier tokens stay valid."""
    name = _valid_name(name)
    user = User.objects.filter(username=name).first() or User.objects.create_user(name)
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=user, digest=_digest(token), prefix=token[:6])
    return token


def user_of_token(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _valid_name(name: str) -> str:
    try:
        return str(User._meta.get_field("username").clean(User.normalize_username(name), None))
    except ValidationError:
        raise BadInput("invalid_user_name", _("A user name has 1 to 150 letters, digits or @ . + - _ signs.")) from None
