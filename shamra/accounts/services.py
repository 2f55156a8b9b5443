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

MOST_TOKENS = 50  # That a user can make on the settings page.


class WelcomeTokens(PasswordResetTokenGenerator):
    """Signed over the last sign-in, so using a link spends it."""

    key_salt = "shamra.accounts.welcome"


def owner() -> User:
    """The first administrator, made without a password if there is none."""
    if found := User.objects.filter(**administrators.POWERS).order_by("pk").first():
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
    with transaction.atomic():
        locks.name("new users")
        return new_token(User.objects.filter(username=name).first() or User.objects.create_user(name))


@transaction.atomic
def own_token(user: User, name: str) -> str:
    """For a user who has just shown who they are. It must not outlive a password that was reset meanwhile."""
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
    """Saves it, and returns the path of its link, which cannot be had again."""
    invitation.digest = _digest(token := secrets.token_urlsafe(24))
    invitation.save()
    return reverse("sign-up", args=[token])


def invitation_for(token: str) -> Invitation | None:
    """None if anyone may sign up."""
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
    """It works once, within three days."""
    name = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[name, default_token_generator.make_token(user)])


def delete_account(user: User) -> None:
    """With its plans, searches and library. Its usage rows stay, without its name."""
    with transaction.atomic():
        administrators.require_another(user.pk, _("The last administrator's account cannot be deleted."))
        User.objects.filter(pk=user.pk).update(is_active=False)
        leases.cancel_all(user.pk)  # So that no worker adds to what is being removed.
    for cleanup in settings.SHAMRA_ACCOUNT_CLEANUPS:
        import_string(cleanup)(user.pk)
    _delete_one_by_one(user)
    user.delete()


def _delete_one_by_one(user: User) -> None:
    """What goes with the account, since one transaction for all its plans would keep every other writer waiting."""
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
