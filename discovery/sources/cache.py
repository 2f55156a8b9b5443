"""Caches outside services' replies for a day, for all of the installation's processes."""

import hashlib
import zlib
from datetime import timedelta

from django.utils import timezone

from discovery.models import CachedReply

LIFETIME = timedelta(hours=24)
DELETED_AT_ONCE = 20  # Deleting a whole day's replies in one go would block every other write.


def _hashed(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()


def get(request: str) -> bytes | None:
    reply = CachedReply.objects.filter(request=_hashed(request), received_at__gt=timezone.now() - LIFETIME).first()
    return zlib.decompress(reply.body) if reply else None


def put(request: str, body: bytes) -> None:
    expired = CachedReply.objects.filter(received_at__lt=timezone.now() - LIFETIME)
    expired.filter(pk__in=list(expired.values_list("pk", flat=True)[:DELETED_AT_ONCE])).delete()
    values = {"body": zlib.compress(body, 1), "received_at": timezone.now()}
    CachedReply.objects.update_or_create(request=_hashed(request), defaults=values)
