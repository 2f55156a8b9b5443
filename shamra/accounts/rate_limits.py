"""Rate limits, counted in the database so that every process agrees."""

import hashlib
from datetime import timedelta
from math import ceil
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import ngettext
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from shamra.accounts.models import Tally
from shamra.database import locks
from shamra.database.connections import is_shared

WINDOW_SECONDS = 15 * 60
# A whole campus may share one address, and a stranger elsewhere should not easily lock a student out.
SIGN_INS = {"name and address": 5, "name": 50, "address": 300}


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def wait_for(key: str, most: int, seconds: int = WINDOW_SECONDS) -> int:
    """Counts one try and returns 0, or returns the seconds until another is allowed."""
    now = timezone.now()
    running = Tally.objects.filter(key=_digest(key), ends_at__gt=now)
    if running.filter(count__lt=most).update(count=F("count") + 1):
        return 0
    with transaction.atomic():
        locks.name("tally", _digest(key))
        if running.filter(count__lt=most).update(count=F("count") + 1):  # Another process has just opened the window.
            return 0
        if full := running.first():
            return ceil((full.ends_at - now).total_seconds())
        span = {"count": 1, "ends_at": now + timedelta(seconds=seconds)}
        Tally.objects.update_or_create(key=_digest(key), defaults=span)
        # Delete expired counters. Skipping locked rows keeps two such clean-ups from deadlocking.
        ended = Tally.objects.filter(ends_at__lte=now).select_for_update(skip_locked=True)[:500]
        Tally.objects.filter(key__in=list(ended.values_list("key", flat=True))).delete()
    return 0


def _sign_in_keys(request: HttpRequest, name: str) -> dict[str, int]:
    parts = {"name": name.casefold(), "address": request.META.get("REMOTE_ADDR", "")}
    return {f"sign in {kind} {[parts[part] for part in kind.split(' and ')]}": most for kind, most in SIGN_INS.items()}


def wait_to_sign_in(request: HttpRequest, name: str) -> int:
    """Count the attempt before the password is checked, so that parallel attempts cannot exceed the limit."""
    return next(filter(None, (wait_for(key, most) for key, most in _sign_in_keys(request, name).items())), 0)


def signed_in(request: HttpRequest, name: str) -> None:
    """Take a successful sign-in off the counters, since only failures count."""
    own, *shared = map(_digest, _sign_in_keys(request, name))
    Tally.objects.filter(key=own).delete()
    for key in shared:
        Tally.objects.filter(key=key, count__gt=0).update(count=F("count") - 1)


def too_many(seconds: int) -> str:
    minutes = ceil(seconds / 60)
    return ngettext(
        "There have been too many attempts. Try again in %(count)s minute.",
        "There have been too many attempts. Try again in %(count)s minutes.",
        minutes,
    ) % {"count": minutes}


class ApiThrottle(UserRateThrottle):
    """On SQLite it counts in memory: there is one web process, and a write would make reads wait for imports."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if not is_shared():
            return super().allow_request(request, view)
        most, span = self.parse_rate(self.rate)
        assert most and span
        self.seconds = wait_for(str(self.get_cache_key(request, view)), most, span)
        return not self.seconds

    def wait(self) -> float | None:
        return self.seconds if is_shared() else super().wait()
