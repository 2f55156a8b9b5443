"""The one way out to scholarly APIs: paced, with a time-out and bounded retries."""

import threading
import time
from collections.abc import Mapping
from typing import Any

import httpx

from discovery.records import SourceError
from shamra import __version__, text
from shamra.llm.failures import retry_after

TIMEOUT = 30
ATTEMPTS = 3
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 10

_next_turn: dict[str, float] = {}
_turns = threading.Lock()


def get_json(
    url: str, params: Mapping[str, Any], *, interval: float, key: str = "", contact: str = "", paced_with: str = ""
) -> Any:
    """The key travels in a header, so that it is in no address that could be logged or shown."""
    agent = f"Shamra/{__version__}" + (f" (mailto:{contact})" if contact else "")
    headers = {b"User-Agent": agent.encode()} | ({b"Authorization": f"Bearer {key}".encode()} if key else {})
    attempt = 0
    while True:
        attempt += 1
        _wait_turn(paced_with or url, interval)
        wait = None
        try:
            response = httpx.get(url, params=params, headers=headers, timeout=TIMEOUT, follow_redirects=True)
        except httpx.TimeoutException:
            raise SourceError("timeout") from None  # The user has waited long enough.
        except httpx.HTTPError:
            error = SourceError("unreachable")
        else:
            if response.is_success:
                return _json(response)
            error, wait = _refusal(response, key), retry_after(response.headers)
        if error.code not in ("unreachable", "rate_limited", "server_error"):
            raise error
        if attempt == ATTEMPTS or (wait or 0) > LONGEST_WAIT:
            raise error
        time.sleep(FIRST_BACKOFF * 2 ** (attempt - 1) if wait is None else wait)


def _wait_turn(url: str, interval: float) -> None:
    with _turns:
        now = time.monotonic()
        turn = max(now, _next_turn.get(url, 0))
        _next_turn[url] = turn + interval
    time.sleep(turn - now)


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise SourceError("bad_reply") from None


def _refusal(response: httpx.Response, key: str) -> SourceError:
    try:
        message = text.one_line(str(response.json()["message"]))
    except (ValueError, KeyError, TypeError):
        message = ""
    status = response.status_code
    if status == 429:
        return SourceError("budget_spent" if message.startswith("Insufficient budget") else "rate_limited")
    if status in (401, 403):
        return SourceError("bad_key")
    detail = f"HTTP {status} {text.shorten(message.replace(key, '…') if key else message, 160)}".strip()
    return SourceError("server_error" if status >= 500 else "rejected", detail, status)
