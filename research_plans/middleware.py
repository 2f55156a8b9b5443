"""Keeps pages quick while hundreds of them poll."""

import re
import threading
import time

from django.http import HttpRequest, HttpResponse

from research_plans.views import page_cache
from shamra.middleware import View

POLL = re.compile(r"/plans/([0-9]{1,18})/live/")
PATIENCE = 0.15  # Seconds. Polls that waited longer would take up the threads that pages need.
LONGEST_TURN = 5  # Seconds. Then polls go ahead beside the one that is holding them up.


def serve_watchers(get_response: View) -> View:
    """A poll that can bring nothing new is answered before any query, and told when to come back."""
    in_turn = _taking_turns(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (poll := POLL.fullmatch(request.path)):
            return get_response(request)
        is_resting = request.GET.get("since") in page_cache.rests(int(poll[1]))
        response = HttpResponse(status=204) if is_resting else in_turn(request)
        if response.status_code in (200, 204) and (
            seconds := int(min(page_cache.rests(int(poll[1])).values(), default=0))
        ):
            response["Retry-After"] = seconds
        return response

    return middleware


def _taking_turns(get_response: View) -> View:
    """Quicker than contending for Python's lock. A poll that gets no turn loses nothing: its page asks later."""
    turn, turn_began = threading.Lock(), time.monotonic()

    def in_turn(request: HttpRequest) -> HttpResponse:
        nonlocal turn_began
        if not turn.acquire(timeout=PATIENCE):
            is_stuck = time.monotonic() - turn_began > LONGEST_TURN
            return get_response(request) if is_stuck else HttpResponse(status=204, headers={"Retry-After": 1})
        try:
            turn_began = time.monotonic()
            return get_response(request)
        finally:
            turn.release()

    return in_turn
