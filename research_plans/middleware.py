"""Throttles the polling of live plans, so that other pages stay fast while hundreds of them poll."""

import re
import threading
import time

from django.http import HttpRequest, HttpResponse

from research_plans.views import page_cache
from shamra.middleware import View

POLL = re.compile(r"/plans/([0-9]{1,18})/live/")
LOCK_TIMEOUT = 0.15  # Seconds. Polls that waited longer would hold the threads that pages need, so they get a 204.
STUCK_AFTER = 5  # Seconds. Once a poll has held the lock this long, the others go ahead without it.


def throttle_polls(get_response: View) -> View:
    """Answers a throttled poll with 204 before any query. `Retry-After` tells its page how long to wait."""
    serve_poll = _one_at_a_time(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (poll := POLL.fullmatch(request.path)):
            return get_response(request)
        is_throttled = request.GET.get("since") in page_cache.throttled(int(poll[1]))
        response = HttpResponse(status=204) if is_throttled else serve_poll(request)
        seconds = int(min(page_cache.throttled(int(poll[1])).values(), default=0))
        if seconds and response.status_code in (200, 204):
            response["Retry-After"] = seconds
        return response

    return middleware


def _one_at_a_time(get_response: View) -> View:
    """Serving polls singly is faster than contending for the GIL. A refused poll loses nothing: its page retries."""
    lock, locked_at = threading.Lock(), time.monotonic()

    def serve_poll(request: HttpRequest) -> HttpResponse:
        nonlocal locked_at
        if not lock.acquire(timeout=LOCK_TIMEOUT):
            is_stuck = time.monotonic() - locked_at > STUCK_AFTER
            return get_response(request) if is_stuck else HttpResponse(status=204, headers={"Retry-After": 1})
        try:
            locked_at = time.monotonic()
            return get_response(request)
        finally:
            lock.release()

    return serve_poll
