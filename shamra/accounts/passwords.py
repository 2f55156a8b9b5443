"""Changing a password revokes the user's API tokens. Django itself ends their sessions and reset links."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from shamra.accounts.models import ApiToken


def revoke_tokens(user: User) -> None:
    ApiToken.objects.filter(user=user).delete()


def replace(user: User, password: str | None, keep_tokens: bool = False) -> bool:
    """Set the password, or remove it if None. Returns False if it has changed since `user` was read."""
    hashed = make_password(password)  # Hashing is too slow to do inside the transaction.
    with transaction.atomic():
        if not User.objects.filter(pk=user.pk, password=user.password).update(password=hashed):
            return False
        if not keep_tokens:
            revoke_tokens(user)
    user.password = hashed
    return True


def on_save(instance: User, created: bool, **details: object) -> None:
    """Revoke tokens after any other `set_password`. Django clears `_password` when it only upgrades a hash."""
    if not created and getattr(instance, "_password", None) is not None:
        revoke_tokens(instance)
