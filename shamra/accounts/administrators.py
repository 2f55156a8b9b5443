"""An installation always keeps someone who can manage it."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from shamra.database import locks
from shamra.errors import Problem

POWERS = {"is_active": True, "is_staff": True, "is_superuser": True}


def lock() -> None:
    """Before any user's row. Otherwise two who step down at once would each count on the other."""
    locks.name("administrators")


def require_another(user_id: int, refusal: str) -> None:
    """Before this user loses any of an administrator's powers."""
    lock()
    if list(User.objects.filter(**POWERS).values_list("pk", flat=True)[:2]) == [user_id]:
        raise Problem("last_administrator", refusal, _("Make someone else an administrator first."), status=409)
