"""What all processes share about outside services: whose turn it is, and yesterday's replies."""

import hashlib
import time
import zlib
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from discovery.models import CachedReply, Turn

KEPT = timedelta(hours=24)
FORGOTTEN_AT_ONCE = 20  # A day's replies in one go would hold up every other write.
LONGEST_QUEUE = 600  # A turn further off than this means that the clock was set back.


def _hashed(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()


def next_turn(service: str, interval: float) -> float:
    """Books a turn, and returns the seconds until it."""
    with transaction.atomic():
        row, _ = Turn.objects.select_for_update().get_or_create(service=_hashed(service), defaults={"next_at": 0})
        now = time.time()
        turn = row.next_at if now < row.next_at < now + LONGEST_QUEUE else now
        row.next_at = turn + interval
        row.save()
    return turn - now


def recall(request: str) -> bytes | None:
    reply = CachedReply.objects.filter(request=_hashed(request), received_at__gt=timezone.now() - KEPT).first()
    return zlib.decompress(reply.body) if reply else None


def remember(request: str, body: bytes) -> None:
    expired = CachedReply.objects.filter(received_at__lt=timezone.now() - KEPT)
    expired.filter(pk__in=list(expired.values_list("pk", flat=True)[:FORGOTTEN_AT_ONCE])).delete()
    values = {"body": zlib.compress(body, 1), "received_at": timezone.now()}
    CachedReply.objects.update_or_create(request=_hashed(request), defaults=values)
