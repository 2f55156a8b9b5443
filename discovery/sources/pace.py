"""The rate limit on requests to each outside service, across all of the installation's processes."""

import hashlib
import time

from django.db import transaction

from discovery.models import Turn

LONGEST_QUEUE = 600  # A turn further off than this means that the clock was set back.


def next_turn(service: str, interval: float) -> float:
    """Reserves the next free moment to call the service, and returns the seconds until then."""
    key = hashlib.sha256(service.encode()).hexdigest()
    with transaction.atomic():
        row, _ = Turn.objects.select_for_update().get_or_create(service=key, defaults={"next_at": 0})
        now = time.time()
        turn = row.next_at if now < row.next_at < now + LONGEST_QUEUE else now
        row.next_at = turn + interval
        row.save()
    return turn - now
