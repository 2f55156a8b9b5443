"""Requests to one repository: a second apart, retried a few times, and never sooner than it asks."""

import zlib
from collections.abc import Callable
from urllib.parse import quote, urlencode, urljoin

from discovery.formats.oai_pmh import NotOaiPmh, Reply
from discovery.harvesting import addresses
from discovery.harvesting.failures import HarvestError
from discovery.sources import http
from discovery.sources.protocol import SourceError
from shamra import text
from shamra.llm.failures import retry_after

INTERVAL = 1.0
TIMEOUT = 120  # A university's server may take a minute to put a page together.
ATTEMPTS = 4
MOST_WAITS = 10  # Some repositories pace every client with 503 and Retry-After, so those count apart.
MOST_REDIRECTS = 5
_FROM_HTTP = {"timeout": "repository_timeout", "certificate": "repository_certificate", "too_large": "reply_too_large"}
_WORTH_A_RETRY = ("repository_unreachable", "repository_timeout", "repository_fault", "not_a_repository")


class _Busy(HarvestError):
    def __init__(self, status: int, seconds: float) -> None:
        super().__init__("repository_fault", f"HTTP {status}")
        self.seconds = seconds


class Repository:
    def __init__(self, url: str, pause: Callable[[float], None], obey: Callable[[float], None]) -> None:
        """`pause` waits before a retry, and `obey` for a Retry-After. Both may raise, to end the harvest."""
        self.url, self.pause, self.obey = url, pause, obey

    def ask(self, verb: str, arguments: dict[str, str] | None = None) -> Reply:
        given = {"verb": verb} | {name: value for name, value in (arguments or {}).items() if value}
        url = f"{self.url}{'&' if '?' in self.url else '?'}{urlencode(given, quote_via=quote)}"
        failures = waits = 0
        while True:
            try:
                return self._reply(url)
            except _Busy as busy:
                self.obey(busy.seconds)
                if (waits := waits + 1) == MOST_WAITS:
                    raise
            except HarvestError as error:
                if error.code not in _WORTH_A_RETRY or (failures := failures + 1) == ATTEMPTS:
                    raise
                self.pause(http.FIRST_BACKOFF * 2**failures)

    def _reply(self, url: str) -> Reply:
        for _ in range(MOST_REDIRECTS):
            try:
                status, headers, body = http.fetch(url, interval=INTERVAL, timeout=TIMEOUT)
            except SourceError as error:
                raise HarvestError(_FROM_HTTP.get(error.code, "repository_unreachable")) from None
            if status not in (301, 302, 303, 307, 308):
                break
            url = self._followed(url, headers.get("location", ""))
        if status in (429, 503) and (seconds := retry_after(headers)) is not None:
            raise _Busy(status, seconds)
        if status >= 500 or status in (408, 429):
            raise HarvestError("repository_fault", f"HTTP {status}")
        try:
            return Reply(_unpacked(body))  # Some send the protocol's errors with a status such as 400 or 422.
        except NotOaiPmh:
            if status != 200:
                raise HarvestError("repository_refused", f"HTTP {status}") from None
            raise HarvestError("not_a_repository") from None

    def _followed(self, url: str, location: str) -> str:
        try:
            base = addresses.base_of(target := urljoin(url, location))
        except ValueError:
            raise HarvestError("not_a_repository") from None
        if not addresses.on_same_site(self.url, base):
            raise HarvestError("repository_moved", text.shorten(base, 500))
        return target


def _unpacked(body: bytes) -> bytes:
    """Goes by the content, since servers compress without saying so, twice over, or say so and do not."""
    for _ in range(2):
        if body.startswith(b"\x1f\x8b"):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, http.LARGEST_REPLY + 1)
            except zlib.error:
                raise NotOaiPmh from None
    if len(body) > http.LARGEST_REPLY:
        raise HarvestError("reply_too_large")
    return body
