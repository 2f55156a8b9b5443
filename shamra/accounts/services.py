import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import CASCADE, F, ManyToOneRel
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shamra.accounts import administrators
from shamra.accounts.models import ApiToken, Invitation
from shamra.database import locks
from shamra.errors import BadInput, Problem
from shamra.runs import leases

MOST_TOKENS = 50  # The most that a user can create on the settings page.


class WelcomeTokens(PasswordResetTokenGenerator):
    """The signature covers the time of the last sign-in, so a link works only once."""

    key_salt = "shamra.accounts.welcome"


def owner() -> User:
    """The first administrator, made without a password if there is none."""
    if found := User.objects.filter(**administrators.POWERS).order_by("pk").first():
        return found
    name = "owner" if not User.objects.filter(username="owner").exists() else f"owner-{secrets.token_hex(2)}"
    return User.objects.create_superuser(name, password=None)


def welcome_path() -> str | None:
    """The path of a one-time sign-in link, if the owner has no password yet."""
    user = owner()
    return None if user.has_usable_password() else reverse("welcome", args=[WelcomeTokens().make_token(user)])


def acting_user(name: str | None) -> User:
    """The user that a command acts as: the one named, or else the owner."""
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
    with transaction.atomic():
        locks.name("new users")
        return new_token(User.objects.filter(username=name).first() or User.objects.create_user(name))


@transaction.atomic
def own_token(user: User, name: str) -> str:
    """A new token for a user who has just entered their password. It is refused if that has changed since."""
    if not locks.rows(User.objects.filter(pk=user.pk, password=user.password)).first():
        raise BadInput("invalid_input", _("This is not your password."))
    if ApiToken.objects.filter(user=user).count() >= MOST_TOKENS:
        raise BadInput("invalid_input", _("You have 50 tokens. Revoke some first."))
    return new_token(user, name)


def new_token(user: User, name: str = "") -> str:
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token), prefix=token[:6])
    return token


def invite(invitation: Invitation) -> str:
    """Save the invitation and return its link's path, which cannot be recovered later."""
    invitation.digest = _digest(token := secrets.token_urlsafe(24))
    invitation.save()
    return reverse("sign-up", args=[token])


def invitation_for(token: str) -> Invitation | None:
    """The token's invitation, or None if sign-up is open and no token is given. Otherwise raises a Problem."""
    valid = Invitation.objects.filter(digest=_digest(token), places__gt=0, expires_at__gt=timezone.now())
    if (invitation := valid.first()) or (settings.SHAMRA_SIGN_UP_IS_OPEN and not token):
        return invitation
    message = _("This invitation is used up or has expired.") if token else _("Accounts here are made by invitation.")
    raise Problem("sign_up_closed", message, _("Ask your administrator for an invitation."), status=403)


@transaction.atomic
def sign_up(user: User, token: str) -> None:
    locks.name("new users")
    locks.hold(Invitation.objects.filter(digest=_digest(token)))
    invitation = invitation_for(token)
    if User.objects.filter(username__iexact=user.username).exists():  # Taken while the password was being hashed.
        raise BadInput("invalid_user_name", User._meta.get_field("username").error_messages["unique"])
    user.save()
    if invitation:
        Invitation.objects.filter(pk=invitation.pk).update(places=F("places") - 1)
        user.groups.set(filter(None, [invitation.group]))


def reset_path(user: User) -> str:
    """The path of a password reset link, which works once within three days."""
    name = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[name, default_token_generator.make_token(user)])


def delete_account(user: User) -> None:
    """Delete the user with their plans, searches and library. Their usage rows stay, without their name."""
    with transaction.atomic():
        administrators.require_another(user.pk, _("The last administrator's account cannot be deleted."))
        User.objects.filter(pk=user.pk).update(is_active=False)
        leases.cancel_all(user.pk)  # So that no worker adds to what is being removed.
    for cleanup in settings.SHAMRA_ACCOUNT_CLEANUPS:
        import_string(cleanup)(user.pk)
    _delete_one_by_one(user)
    user.delete()


def _delete_one_by_one(user: User) -> None:
    """Delete each row that the user owns in its own transaction, so that other writers never wait long."""
    for relation in reversed(User._meta.get_fields(include_hidden=True)):  # Plans and searches before their runs.
        if isinstance(relation, ManyToOneRel) and relation.on_delete is CASCADE:
            owned = relation.field.model._base_manager.filter(**{relation.field.name: user})
            for pk in list(owned.values_list("pk", flat=True)):
                with transaction.atomic():
                    locks.hold(row := owned.filter(pk=pk))
                    row.delete()


def user_of_token(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _valid_name(name: str) -> str:
    try:
        return str(User._meta.get_field("username").clean(User.normalize_username(name), None))
    except ValidationError:
        raise BadInput("invalid_user_name", _("A user name has 1 to 150 letters, digits or @ . + - _ signs.")) from None
