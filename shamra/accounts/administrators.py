"""An installation always keeps someone who can manage it."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from shamra.database import locks
from shamra.errors import Problem

POWERS = {"is_active": True, "is_staff": True, "is_superuser": True}


def lock() -> None:
    """Take this before locking a user's row, so that the last two administrators cannot step down at once."""
    locks.name("administrators")


def require_another(user_id: int, refusal: str) -> None:
    """Raise a Problem if this user is the last administrator."""
    lock()
    if list(User.objects.filter(**POWERS).values_list("pk", flat=True)[:2]) == [user_id]:
        raise Problem("last_administrator", refusal, _("Make someone else an administrator first."), status=409)
