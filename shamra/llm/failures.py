"""Names the ways a model call fails, whichever server reported it."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any


class Cause(StrEnum):
    BAD_KEY = "model_bad_key"
    NOT_FOUND = "model_not_found"
    NO_CREDIT = "model_no_credit"
    RATE_LIMITED = "model_rate_limited"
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
    NOT_CONFIGURED = "model_not_configured"
    STOPPED = "stopped"
    OVER_BUDGET = "budget_exceeded"
    INSTALLATION_OVER_BUDGET = "installation_budget_exceeded"
    PRICE_UNKNOWN = "price_unknown"


# Even a check must wait for the cure of one of these, and is not passed over with a warning.
HALTS_THE_WORK = frozenset({Cause.STOPPED, Cause.OVER_BUDGET, Cause.INSTALLATION_OVER_BUDGET, Cause.PRICE_UNKNOWN})
# After one of these, the calls that have not started yet would fail in the same way.
AFFECTS_EVERY_CALL = HALTS_THE_WORK.union(
    {Cause.BAD_KEY, Cause.NOT_FOUND, Cause.NO_CREDIT, Cause.RATE_LIMITED, Cause.UNREACHABLE, Cause.NOT_A_MODEL}
)

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_")
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|max(imum)? context length|context (size|window)"
    r"|prompt (is )?too long|request too large",
    re.IGNORECASE,
)
_CONTEXT_SIZE = re.compile(r"maximum context length is (\d{3,9})")


class ModelError(Exception):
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
    """The error for a refusal. `status` is 200 for an error that came inside a reply or a stream."""
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error if isinstance(error, str) and "<html" not in error.lower() else ""}
    message = str(error.get("message") or error.get("detail") or "") or f"HTTP {status}"
    codes = f"{error.get('type')} {error.get('code')}"
    if status == 200 and str(error.get("code")).isdecimal():
        status = int(error["code"])
    stated_size = _CONTEXT_SIZE.search(message)
    size = int(stated_size[1]) if stated_size else error.get("n_ctx")
    return ModelError(
        _cause(status, codes, message),
        message,
        param=str(error.get("param") or ""),
        retry_after=retry_after(headers),
        context=size if isinstance(size, int) else None,
    )


def _cause(status: int, codes: str, message: str) -> Cause:
    if status == 402 or _NO_CREDIT.search(codes):  # An empty account answers 429 too.
        return Cause.NO_CREDIT
    if "content_filter" in codes:
        return Cause.FILTERED
    if status == 413 or _TOO_LONG.search(f"{codes} {message}"):
        return Cause.CONTEXT
    if status == 429 or re.search("rate_?limit|slow_down", codes, re.IGNORECASE):
        return Cause.RATE_LIMITED
    if status == 404 or "model_not_found" in codes:
        return Cause.NOT_FOUND
    if status in (401, 403) or "invalid_api_key" in codes:
        return Cause.BAD_KEY
    if status in (200, 408, 409) or status >= 500:
        return Cause.SERVER_ERROR
    return Cause.REJECTED


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) / per_second
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None
