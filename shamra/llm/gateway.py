"""Calls the model: bounded retries, each attempt reported."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from shamra import text
from shamra.llm import client, replies, schemas
from shamra.llm.config import ModelConfig
from shamra.llm.dialect import dialect_of
from shamra.llm.failures import Cause, ModelError
from shamra.llm.metering import MARGIN, Admit, Attempt, Tokens, freely
from shamra.llm.prompts import Prompt, estimate_tokens
from shamra.llm.protocol import Json, Prose

MOST_ATTEMPTS = 10
RETRIES = {
    Cause.RATE_LIMITED: 4,
    Cause.CONTEXT: 4,
    Cause.SERVER_ERROR: 2,
    Cause.UNREACHABLE: 2,
    Cause.BROKEN_STREAM: 2,
    Cause.TIMEOUT: 1,
    Cause.NOT_A_MODEL: 1,
    Cause.EMPTY: 1,
    Cause.OUT_OF_TOKENS: 1,
    Cause.BAD_JSON: 1,
}
BACKS_OFF = (Cause.RATE_LIMITED, Cause.SERVER_ERROR, Cause.UNREACHABLE, Cause.BROKEN_STREAM)
FIRST_BACKOFF = 1.0
LONGEST_WAIT = 65  # Outlasts a per-minute quota. A longer wait is reported instead.
THINKING_TOKENS = 4000  # Reasoning models spend these from the same cap before they answer.
TOKENS_A_WORD = 3  # Arabic takes about twice as many as English.
STRUCTURED_TOKENS = 1200


@dataclass
class _Call:
    prompt: Prompt
    answer_tokens: int
    schema: Json | None = None
    words: int = 0
    on_text: Callable[[str], None] = lambda content: None
    streams_json: bool = False
    spare_tokens: int = THINKING_TOKENS
    failures: Counter[Cause] = field(default_factory=Counter)


class _Looping(Exception):
    """Ends a stream, carrying its text up to the first repetition."""


class Gateway:
    """The `LLM` that calls a real server. Safe to share between threads."""

    def __init__(
        self,
        config: ModelConfig,
        report: Callable[[Attempt], None],
        stop: threading.Event,
        at_once: int | None = None,
        admit: Admit = freely,
    ) -> None:
        self.config, self.report, self.stop, self.admit = config, report, stop, admit
        self.turn = threading.Semaphore(at_once) if at_once else nullcontext()
        self.dialect = dialect_of(config)
        self.shortened_a_prompt = False

    def write(self, prompt: Prompt, words: int, on_text: Callable[[str], None]) -> Prose:
        return self._complete(_Call(prompt, words * TOKENS_A_WORD, words=words, on_text=on_text))

    def fill(self, prompt: Prompt, schema: Json, on_field: Callable[[str, Any], None] | None = None) -> Json:
        awaited = dict(schema["properties"])

        def hand_on(so_far: str) -> None:
            for name, value in replies.finished_fields(so_far).items():
                if on_field and name in awaited and schemas.has_content(value := schemas.conform(value, awaited[name])):
                    del awaited[name]
                    on_field(name, value)

        reply = self._complete(_Call(prompt, STRUCTURED_TOKENS, schema, on_text=hand_on, streams_json=bool(on_field)))
        return dict(schemas.conform(replies.json_object(reply.text), schema))

    def _complete(self, call: _Call) -> Prose:
        attempts = 0
        while not self.stop.is_set():
            cap = self._fit(call)
            body = self.dialect.body(
                call.prompt, cap, call.schema, bool(call.failures[Cause.BAD_JSON]), call.streams_json
            )
            attempts += 1
            try:
                with self.turn:
                    if not self.stop.is_set():
                        return self._attempt(call, body, cap)
            except ModelError as error:
                call.on_text("")
                if attempts == MOST_ATTEMPTS or not (self.dialect.learn(error, body) or self._recover(call, error)):
                    raise self._without_key(error) from None
        raise ModelError(Cause.STOPPED)

    def _fit(self, call: _Call) -> int:
        """Shorten the prompt to the context, since Ollama would cut it silently, and return the output cap."""
        cap = call.answer_tokens + call.spare_tokens
        if not (context := self.dialect.context):
            return cap
        answer = min(call.answer_tokens, context // 3)
        while call.prompt.tokens + answer > context and self._shorten(call):
            pass
        if call.prompt.tokens >= context:
            raise ModelError(Cause.CONTEXT)
        return min(cap, context - call.prompt.tokens)

    def _shorten(self, call: _Call) -> bool:
        if smaller := call.prompt.smaller():
            call.prompt, self.shortened_a_prompt = smaller, True
        return smaller is not None

    def _attempt(self, call: _Call, body: Json, cap: int) -> Prose:
        sent = call.prompt.tokens + (estimate_tokens(json.dumps(call.schema)) if call.schema else 0)
        ticket = self.admit(call.prompt.operation, self.config.name, Tokens(round(sent * MARGIN), cap))
        completion, started, error, pause = client.Completion(), time.monotonic(), "", 0.0

        def on_chunk() -> None:
            if self.stop.is_set():
                raise ModelError(Cause.STOPPED)
            so_far = replies.without_thinking(completion.content)
            # A small model can loop until the cap, which is generous for the sake of thinking ones.
            if call.words and (kept := replies.before_loop(so_far)) and text.count_words(so_far) > 1.5 * call.words:
                raise _Looping(kept)
            call.on_text(so_far)

        try:
            client.send(self.config, body, completion, on_chunk)
            return _judge(call, completion)
        except _Looping as looping:
            return Prose(looping.args[0], cut_short=True)
        except Exception as failure:
            error = failure.cause if isinstance(failure, ModelError) else "internal_error"
            if isinstance(failure, ModelError) and error == Cause.RATE_LIMITED:
                pause = min(_wait(failure, call.failures[Cause.RATE_LIMITED]), LONGEST_WAIT)
            raise
        finally:
            used = completion.tokens_input, completion.tokens_output, completion.tokens_cached
            latency = round((time.monotonic() - started) * 1000)
            guess = Tokens(sent, estimate_tokens(completion.content))
            self.report(Attempt(call.prompt.operation, self.config.name, *used, latency, error, ticket, guess, pause))

    def _recover(self, call: _Call, error: ModelError) -> bool:
        """Prepare another attempt, if one could succeed."""
        call.failures[error.cause] += 1
        count, allowed = call.failures[error.cause], RETRIES.get(error.cause, 0)
        if count > allowed or (error.retry_after or 0) > LONGEST_WAIT:
            return False
        if error.cause == Cause.CONTEXT:
            return self._make_room(call, error)
        if error.cause == Cause.OUT_OF_TOKENS:
            call.spare_tokens = 3 * THINKING_TOKENS
        if error.cause == Cause.RATE_LIMITED and self.config.azure and count == allowed:
            self._shorten(call)  # Azure also answers 429 to a prompt that its quota can never hold.
        if error.cause in BACKS_OFF:
            self.stop.wait(_wait(error, count - 1))
        return True

    def _make_room(self, call: _Call, error: ModelError) -> bool:
        if error.context and call.failures[Cause.CONTEXT] == 1:
            self.dialect.context = error.context
            return True  # `_fit` now knows the size. If its estimate proves low, the next refusal ends up below.
        had_spare, call.spare_tokens = call.spare_tokens > 0, 0  # Some servers count the cap against the context.
        return self._shorten(call) or had_spare

    def _without_key(self, error: ModelError) -> ModelError:
        # Refusals of a key quote part of it, and a plan's author need not be its holder.
        detail = "" if error.cause == Cause.BAD_KEY else error.detail
        if len(self.config.api_key) >= 8:
            detail = detail.replace(self.config.api_key, "…")
        return ModelError(error.cause, text.shorten(text.one_line(detail), 300), retry_after=error.retry_after)


def _wait(error: ModelError, earlier_failures: int) -> float:
    backoff: float = FIRST_BACKOFF * 2**earlier_failures * random.uniform(1, 1.5)
    return backoff if error.retry_after is None else error.retry_after


def _judge(call: _Call, completion: client.Completion) -> Prose:
    """The answer in a reply that arrived whole, or why it is of no use."""
    if completion.finish_reason == "content_filter":
        raise ModelError(Cause.FILTERED)
    if completion.refusal:
        raise ModelError(Cause.REFUSED, completion.refusal)
    answer = replies.without_thinking(completion.content)
    cut_short = completion.finish_reason == "length"
    if not text.WORD.search(answer) and "{" not in answer:
        raise ModelError(Cause.OUT_OF_TOKENS if cut_short else Cause.EMPTY)
    # More tokens help a model that spent them on thinking, not one that rambles past the length asked for.
    unfinished = call.schema is not None or text.count_words(answer) < call.words
    if cut_short and unfinished and not call.failures[Cause.OUT_OF_TOKENS]:
        raise ModelError(Cause.OUT_OF_TOKENS)
    if call.schema:
        value = replies.json_object(answer)
        ignored_schema = not schemas.answers(value, call.schema)
        if value is None or (ignored_schema and not call.failures[Cause.BAD_JSON]):
            raise ModelError(Cause.BAD_JSON)
    return Prose(answer, cut_short)
