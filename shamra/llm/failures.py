"""Names the ways a model call fails, whichever server reported it."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any

from shamra import text


class Cause(StrEnum):
    BAD_KEY = "model_bad_key"
    NOT_FOUND = "model_not_found"
    NO_CREDIT = "model_no_credit"
    RATE_LIMITED = "model_rate_limited"
    DAILY_QUOTA = "model_daily_quota"
    DENIED = "model_access_denied"
    COUNTRY = "model_unsupported_country"
    UNREACHABLE = "model_unreachable"
    TIMEOUT = "model_timeout"
    SERVER_ERROR = "model_server_error"
    NOT_A_MODEL = "model_bad_reply"
    REJECTED = "model_rejected_request"
    CONTEXT = "model_context_too_small"
    FILTERED = "model_content_filtered"
    REFUSED = "model_refused"
    BROKEN_STREAM = "model_stream_broken"
    EMPTY = "model_empty_reply"
    OUT_OF_TOKENS = "model_out_of_tokens"
    BAD_JSON = "model_bad_json"
    LEFT_OUT = "model_left_out"
    NOT_CONFIGURED = "model_not_configured"
    UNSTEADY = "model_keeps_changing"
    STOPPED = "stopped"
    OVER_BUDGET = "budget_exceeded"
    INSTALLATION_OVER_BUDGET = "installation_budget_exceeded"
    PRICE_UNKNOWN = "price_unknown"


# These stop the run, even in a check, where other failures become a warning.
HALTS_THE_WORK = frozenset({Cause.STOPPED, Cause.OVER_BUDGET, Cause.INSTALLATION_OVER_BUDGET, Cause.PRICE_UNKNOWN})
# These concern the provider account, whatever the request was.
ACCOUNT_CAUSES = frozenset(
    {
        Cause.BAD_KEY,
        Cause.NOT_FOUND,
        Cause.NO_CREDIT,
        Cause.RATE_LIMITED,
        Cause.DAILY_QUOTA,
        Cause.COUNTRY,
        Cause.DENIED,
    }
)
# After one of these, the calls that have not started yet would fail in the same way.
AFFECTS_EVERY_CALL = HALTS_THE_WORK | ACCOUNT_CAUSES | {Cause.UNREACHABLE, Cause.NOT_A_MODEL}
LONGEST_WAIT = 65  # Outlasts a per-minute quota. A longer wait is reported instead.
LONGEST_DETAIL = 600
_KEY_PIECE = 8  # A word with this many consecutive characters of the key is hidden.

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_")
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|max(imum)? context length|context (size|window)"
    r"|prompt (is )?too long|request too large|input token count.{0,20} exceeds"
)
_COUNTRY = re.compile(r"unsupported_country|(location|country|region|territory)( is)? not supported|in your country")
_BAD_KEY = re.compile(r"invalid_api_key|api_key_invalid|api key (not valid|expired)|valid api key")
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|model_decommissioned|(invalid|unknown|not a valid) model|model \S+ (not found|does not exist)"
)
_CONTEXT_SIZE = re.compile(r"maximum context length is (\d{3,9})")
_STATED_DELAY = re.compile(r"(?:retrydelay\W+|(?:retry|try again) (?:in|after) )(\d{1,6}(?:\.\d+)?) ?s")


class ModelError(Exception):
    """`detail` is the provider's own words. For an unknown model, a second line names those that it has."""

    def __init__(
        self,
        cause: Cause,
        detail: str = "",
        *,
        param: str = "",
        retry_after: float | None = None,
        context: int | None = None,
    ) -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause, self.detail, self.param = cause, detail, param
        self.retry_after, self.context = retry_after, context


def classify(status: int, body: Any, headers: Mapping[str, str]) -> ModelError:
    """The ModelError for a server's error. `status` is 200 if it came inside a reply or a stream."""
    error = _unwrapped(body)
    message = str(error.get("message") or error.get("detail") or "") or f"HTTP {status}"
    if isinstance(relayed := error.get("metadata"), dict) and relayed.get("raw"):  # Relayed by a router.
        message = f"{message}: {relayed['raw']}"
    codes = " ".join(str(error.get(name)) for name in ("type", "code", "status")).lower()
    if status == 200 and str(error.get("code")).isdecimal():
        status = int(error["code"])
    # Gemini names the quota and the delay only in `details`.
    said = f"{codes} {message} {error.get('details')}".lower()
    cause, wait = _cause(status, codes, said), retry_after(headers)
    if cause == Cause.RATE_LIMITED:
        cause = _quota(said, wait)
    stated_size = _CONTEXT_SIZE.search(message)
    size = int(stated_size[1]) if stated_size else error.get("n_ctx")
    return ModelError(
        cause,
        message,
        param=str(error.get("param") or ""),
        retry_after=max(map(float, _STATED_DELAY.findall(said)), default=None) if wait is None else wait,
        context=size if isinstance(size, int) else None,
    )


def _unwrapped(body: Any) -> dict[str, Any]:
    if isinstance(body, list):  # Gemini wraps its error in a list.
        body = next(iter(body), None)
    error = body.get("error", body) if isinstance(body, dict) else body
    if isinstance(error, dict):
        return {"message": body.get("message"), **error}
    if isinstance(error, str) and "<html" in error.lower():  # A proxy's page.
        error = "".join(re.findall(r"<title>([^<]*)", error, re.IGNORECASE)[:1])
    return {"message": body.get("message") or error if isinstance(body, dict) else error}


def _cause(status: int, codes: str, said: str) -> Cause:
    if status == 402 or _NO_CREDIT.search(codes):  # An empty account answers 429 too.
        return Cause.NO_CREDIT
    if "content_filter" in codes:
        return Cause.FILTERED
    if status == 413 or _TOO_LONG.search(said):
        return Cause.CONTEXT
    if status == 429 or re.search("rate_?limit|slow_down", codes):
        return Cause.RATE_LIMITED
    if _COUNTRY.search(said):
        return Cause.COUNTRY
    if status == 404 or _NO_SUCH_MODEL.search(said):
        return Cause.NOT_FOUND
    if status == 401 or _BAD_KEY.search(said) or (status == 403 and re.search(r"\bkey\b", said)):
        return Cause.BAD_KEY
    if status == 403:
        return Cause.DENIED
    if status in (200, 408, 409) or status >= 500:
        return Cause.SERVER_ERROR
    return Cause.REJECTED


def _quota(said: str, wait: float | None) -> Cause:
    if re.search(r"(limit|quotavalue)\W+0(?![\d.])", said):  # The account's tier does not include this model.
        return Cause.NO_CREDIT
    # Gemini's body asks for a short delay even for a daily quota. A short delay in a header means a rolling window.
    if re.search(r"per[ _-]?day|\bdaily\b", said) and (wait is None or wait > LONGEST_WAIT):
        return Cause.DAILY_QUOTA
    return Cause.RATE_LIMITED


def fit_to_show(detail: str, key: str) -> str:
    """A provider's message with the API key removed, whole or masked, since a plan's author must not see it."""
    pieces = {key[at : at + _KEY_PIECE] for at in range(len(key) - _KEY_PIECE + 1)}

    def hidden(word: re.Match[str]) -> str:
        is_masked = re.search(r"\w(\*{3}|\.{3}\w|…\w)|\*{3}\w", word[0])
        return "…" if is_masked or word[0].strip(".") == key or any(p in word[0] for p in pieces) else word[0]

    line = text.one_line(detail.replace(key, "…") if pieces else detail)[: 2 * LONGEST_DETAIL]
    return text.shorten(re.sub(r"[^\s\"'`,:()]+", hidden, line), LONGEST_DETAIL)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) / per_second
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
