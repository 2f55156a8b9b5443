"""Keeps pages quick while hundreds of them poll."""

import re
import threading

from django.http import HttpRequest, HttpResponse

from research_plans.views import drawing
from shamra.middleware import View

POLL = re.compile(r"/plans/([0-9]{1,18})/live/")
LONGEST_TURN = 5  # Seconds. Then a poll goes ahead beside the one that is holding it up.


def serve_watchers(get_response: View) -> View:
    """A poll that can bring nothing new is answered before any query. The rest take turns, which is quicker than
    contending for Python's lock."""
    turn = threading.Lock()

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (poll := POLL.fullmatch(request.path)):
            return get_response(request)
        if drawing.is_resting(int(poll[1]), request.GET.get("since", "")):
            return HttpResponse(status=204)
        has_turn = turn.acquire(timeout=LONGEST_TURN)
        try:
            return get_response(request)
        finally:
            if has_turn:
                turn.release()

    return middleware
