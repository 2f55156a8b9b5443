"""Calls an embedding model. It shortens long texts, retries failures, and reports each attempt."""

import re
import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from shamra import text
from shamra.llm import backoff, client, gateway
from shamra.llm.config import ModelConfig
from shamra.llm.failures import ACCOUNT_CAUSES, LONGEST_WAIT, Cause, ModelError, fit_to_show
from shamra.llm.meter import MARGIN, Admit, Attempt, Tokens, freely
from shamra.llm.prompts import estimate_tokens

Vector = NDArray[np.float32]
LONGEST_TEXT = 1000  # Characters, or about 250 tokens: most small models stop at 512.
SHORTEST_CUT = 100  # Characters. A text that is refused at this length is given up.
PROBE = "Research methods, مناهج البحث"  # Its vector is stored, so changing it has every library embedded anew.
_TOO_LONG = re.compile(r"too (?:large|long)|less than \d+ tokens", re.IGNORECASE)  # llama.cpp says so with a 500.


class Embedder:
    def __init__(
        self,
        config: ModelConfig,
        operation: str,
        report: Callable[[Attempt], None],
        retries: int = 3,
        admit: Admit = freely,
    ) -> None:
        self.config, self.operation, self.report, self.retries = config, operation, report, retries
        self.admit = admit

    def embed(self, texts: Sequence[str]) -> tuple[Vector, list[Vector | None]]:
        """The probe's vector, which tells this model from another, and a unit vector for each text.

        A text gets None if the model refuses it although it takes the probe.
        """
        probe, *results = self._fitted([PROBE, *(text.shorten(content, LONGEST_TEXT) for content in texts)])
        if isinstance(probe, ModelError):
            raise probe
        return probe, [None if isinstance(result, ModelError) else result for result in results]

    def _fitted(self, texts: list[str]) -> list[Vector | ModelError]:
        try:
            return [*self._call(texts)]
        except ModelError as error:
            if error.cause not in (Cause.CONTEXT, Cause.REJECTED):
                raise
            if len(texts) > 1:  # The server does not say which text it refused, or whether there were too many.
                return self._fitted(texts[: len(texts) // 2]) + self._fitted(texts[len(texts) // 2 :])
            if error.cause == Cause.CONTEXT and len(texts[0]) > SHORTEST_CUT:
                return self._fitted([texts[0][: len(texts[0]) * 2 // 3]])
            return [error]

    def _call(self, texts: list[str]) -> list[Vector]:
        failures = 0
        while True:
            try:
                return self._attempt(texts)
            except ModelError as error:
                is_brief = (error.retry_after or 0) <= LONGEST_WAIT
                if error.cause not in gateway.BACKS_OFF or failures == self.retries or not is_brief:
                    raise
                time.sleep(backoff.seconds_after(error, failures))
                failures += 1

    def _attempt(self, texts: list[str]) -> list[Vector]:
        guess = Tokens(sum(map(estimate_tokens, texts)))
        ticket = self.admit(self.operation, self.config.name, Tokens(round(guess.input * MARGIN)))
        started, tokens, cause = time.monotonic(), None, ""
        try:
            rows, tokens = client.embed(self.config, texts)
            return _unit_vectors(rows, len(texts))
        except ModelError as error:
            too_long = error.cause in (Cause.SERVER_ERROR, Cause.REJECTED) and _TOO_LONG.search(error.detail)
            cause = Cause.CONTEXT if too_long else error.cause
            # The server's message may quote a private paper, and other users may see it.
            detail = fit_to_show(error.detail, self.config.api_key) if cause in ACCOUNT_CAUSES else ""
            raise ModelError(cause, detail, retry_after=error.retry_after) from None
        finally:
            latency = round((time.monotonic() - started) * 1000)
            used = tokens, None if cause else 0, None
            self.report(Attempt(self.operation, self.config.name, *used, latency, cause, ticket, guess))


def _unit_vectors(rows: list[object], expected: int) -> list[Vector]:
    try:
        matrix = np.array(rows, dtype="<f4")
    except (TypeError, ValueError):
        raise ModelError(Cause.NOT_A_MODEL) from None
    if matrix.ndim != 2 or len(matrix) != expected or not matrix.size or not np.isfinite(matrix).all():
        raise ModelError(Cause.NOT_A_MODEL)
    return list(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-12)))
