"""The HTTP client for every scholarly API, with rate limits, a cache, a time-out and a few retries."""

import functools
import json
import re
import ssl
import time
from collections.abc import Callable, Mapping
from typing import Any

import httpx
from django.conf import settings

from discovery.queries.query import LONGEST_WAIT, Query
from discovery.sources import cache, pace
from discovery.sources.protocol import SourceError
from shamra import __version__, text
from shamra.llm.failures import retry_after
from shamra.providers import current

TIMEOUT = 30
ATTEMPTS = 3
FIRST_BACKOFF = 0.5
LARGEST_REPLY = 50 * 2**20
_WORTH_A_RETRY = ("unreachable", "rate_limited", "server_error", "empty_page")


class Service:
    """An outside API. Its address is the setting SHAMRA_<NAME>_URL."""

    name: str
    key_in = "Authorization"  # A header, or `api_key` for services that take the key only in the address.

    def __init__(self) -> None:
        self.url: str = getattr(settings, f"SHAMRA_{self.name.upper()}_URL")
        self.key = current.source_key(self.name)

    @property
    def contact(self) -> str:
        return settings.SHAMRA_CONTACT_EMAIL

    def get(
        self,
        url: str,
        params: Mapping[str, Any],
        read: Callable[[bytes], Any],
        query: Query | None = None,
        *,
        interval: float,  # The fewest seconds between two requests to this service.
        cached: bool = True,
    ) -> Any:
        """`read` may raise SourceError for a fault that comes with a 200. Only what it accepts is cached."""
        params = {name: value for name, value in params.items() if value not in (None, "")}
        request = f"{url} {sorted(params.items())}"
        fresh, longest_wait = (query.fresh, query.longest_wait) if query else (False, LONGEST_WAIT)
        if cached and not fresh and (body := cache.get(request)) is not None:
            return read(body)
        for attempt in range(1, ATTEMPTS + 1):
            _wait_turn(self.url, interval)
            wait = None
            try:
                response, body = self._send(url, params)
                wait = retry_after(response.headers)
                if not response.is_success:
                    raise _refusal(response.status_code, body)
                result = _read(read, body)
            except SourceError as error:
                if error.code not in _WORTH_A_RETRY or attempt == ATTEMPTS or (wait or 0) > longest_wait:
                    error.retry_after = wait
                    raise
                time.sleep(FIRST_BACKOFF * 2 ** (attempt - 1) if wait is None else wait)
            else:
                break
        if cached:
            cache.put(request, body or b"")
        return result

    def get_one(self, url: str, params: Mapping[str, Any], read: Callable[[bytes], Any], *, interval: float) -> Any:
        """Fetches one item without the cache. Returns None if the service does not have it."""
        try:
            return self.get(url, params, read, interval=interval, cached=False)
        except SourceError as error:
            if error.status == 404:
                return None
            raise

    def _send(self, url: str, params: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        headers = {"User-Agent": _user_agent()}
        if self.key and self.key_in == "api_key":
            params = params | {"api_key": self.key}
        elif self.key:
            headers[self.key_in] = f"Bearer {self.key}" if self.key_in == "Authorization" else self.key
        encoded = {name.encode(): value.encode() for name, value in headers.items()}
        deadline, body = time.monotonic() + TIMEOUT, bytearray()

        def drop_key_on_redirect(request: httpx.Request) -> None:
            home = httpx.URL(url)
            if (request.url.scheme, request.url.netloc) != (home.scheme, home.netloc):
                request.headers.pop(self.key_in, None)  # httpx itself drops only Authorization.

        options: dict[str, Any] = {"timeout": TIMEOUT, "follow_redirects": True, "verify": _certificates()}
        try:
            with (
                httpx.Client(event_hooks={"request": [drop_key_on_redirect]}, **options) as client,
                client.stream("GET", url, params=params, headers=encoded) as response,
            ):
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline or len(body) > LARGEST_REPLY:
                        raise SourceError("timeout")
        except httpx.TimeoutException:
            raise SourceError("timeout") from None  # It is not retried, since the user has waited long enough.
        except httpx.InvalidURL:
            raise SourceError("too_long") from None
        except httpx.HTTPError:
            raise SourceError("unreachable") from None
        # Some services echo the key. A very short one would match by chance.
        return response, bytes(body).replace(self.key.encode(), b"...") if len(self.key) > 7 else bytes(body)


def fetch(url: str, *, interval: float, timeout: float) -> tuple[int, Mapping[str, str], bytes]:
    """One request, in its host's turn, that follows no redirect. The body is as it was sent, perhaps compressed."""
    headers = {b"User-Agent": _user_agent().encode(), b"Accept-Encoding": b"gzip"}
    try:
        _wait_turn(httpx.URL(url).host, interval)
        deadline, body = time.monotonic() + timeout, bytearray()
        with httpx.stream("GET", url, headers=headers, timeout=timeout, verify=_certificates()) as response:
            for piece in response.iter_raw():
                body += piece
                if len(body) > LARGEST_REPLY:
                    raise SourceError("too_large")
                if time.monotonic() > deadline:
                    raise SourceError("timeout")
    except httpx.TimeoutException:
        raise SourceError("timeout") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceError("certificate" if "CERTIFICATE_VERIFY_FAILED" in str(error) else "unreachable") from None
    return response.status_code, response.headers, bytes(body)


def _user_agent() -> str:
    contact = settings.SHAMRA_CONTACT_EMAIL
    return f"Shamra/{__version__}" + (f" (mailto:{contact})" if contact else "")


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _wait_turn(url: str, interval: float) -> None:
    time.sleep(pace.next_turn(url, interval))


def _read(read: Callable[[bytes], Any], body: bytes) -> Any:
    try:
        return read(body)
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError):
        raise SourceError("bad_reply") from None


def _refusal(status: int, body: bytes) -> SourceError:
    message = _message(body)
    if status == 429:
        spent = message.startswith("Insufficient budget")
        return SourceError("budget_spent" if spent else "no_searches" if "run out of" in message else "rate_limited")
    if status in (401, 403):
        return SourceError("bad_key")
    detail = f"HTTP {status} {text.shorten(message, 160)}".strip()
    return SourceError("server_error" if status >= 500 else "rejected", detail, status)


def _message(body: bytes) -> str:
    try:
        reply = json.loads(body)
        message = reply.get("message") or reply.get("error") or ""
        return text.one_line(message[0]["message"] if isinstance(message, list) else message)
    except (ValueError, LookupError, TypeError, AttributeError):
        found = re.search(rb"<summary>([^<]*)", body)  # arXiv's error is an Atom entry.
        return text.one_line(found[1].decode(errors="replace")) if found else ""
