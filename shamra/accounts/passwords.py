"""A new password ends whatever the old one could have been used to make. Django ends its sessions and reset links."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from shamra.accounts.models import ApiToken


def revoke_tokens(user: User) -> None:
    ApiToken.objects.filter(user=user).delete()


def replace(user: User, password: str | None, keep_tokens: bool = False) -> bool:
    """None leaves the account without one. False if another request has changed it since `user` was read."""
    hashed = make_password(password)  # Too slow for a transaction.
    with transaction.atomic():
        if not User.objects.filter(pk=user.pk, password=user.password).update(password=hashed):
            return False
        if not keep_tokens:
            revoke_tokens(user)
    user.password = hashed
    return True


def on_save(instance: User, created: bool, **details: object) -> None:
    """For `set_password` anywhere else. Django clears this mark when it merely hashes the same password anew."""
    if not created and getattr(instance, "_password", None) is not None:
        revoke_tokens(instance)
