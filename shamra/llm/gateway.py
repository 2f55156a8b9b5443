"""Calls a chat model. It fits the prompt to the context, retries failures, and reports each attempt."""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from shamra import text
from shamra.llm import backoff, client, replies, schemas, servers
from shamra.llm.config import ModelConfig
from shamra.llm.dialect import dialect_of
from shamra.llm.failures import LONGEST_WAIT, Cause, ModelError, fit_to_show
from shamra.llm.meter import MARGIN, Admit, Attempt, Tokens, freely
from shamra.llm.prompts import Prompt, estimate_tokens
from shamra.llm.protocol import Json, Prose

MOST_ATTEMPTS = 10  # Attempts that hit a rate limit are not counted.
RETRIES = {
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
THINKING_TOKENS = 4000  # Reasoning models spend these from the same cap before they answer.
TOKENS_A_WORD = 3  # Arabic takes about twice as many as English.
STRUCTURED_TOKENS = 1200  # The output allowed for a JSON reply, besides thinking.
FEWEST_TOKENS = 200  # With less room than this, no answer is worth asking for.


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
    suspected_efforts: set[str] = field(default_factory=set)
    pause: float = 0  # Seconds to wait, if the last attempt hit a rate limit.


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
        patient: bool = True,
    ) -> None:
        """Unless it is `patient`, it reports a rate limit or a time-out at once."""
        self.config, self.report, self.stop, self.admit, self.patient = config, report, stop, admit, patient
        self.at_once, self.rate_limit = at_once, backoff.RateLimit()
        self.measuring, self.is_measured = threading.Lock(), not config.ollama
        self.slots = threading.Semaphore(at_once) if at_once else nullcontext()
        self.dialect = dialect_of(config)
        self.shortened_a_prompt = False

    def write(self, prompt: Prompt, words: int, on_text: Callable[[str], None]) -> Prose:
        return self._complete(_Call(prompt, words * TOKENS_A_WORD, words=words, on_text=on_text))

    def fill(self, prompt: Prompt, schema: Json, on_field: Callable[[str, Any], None] | None = None) -> Json:
        awaited = dict(schema["properties"])

        def on_text(so_far: str) -> None:
            for name, value in replies.finished_fields(so_far).items():
                if on_field and name in awaited and schemas.has_content(value := schemas.conform(value, awaited[name])):
                    del awaited[name]
                    on_field(name, value)

        reply = self._complete(_Call(prompt, STRUCTURED_TOKENS, schema, on_text=on_text, streams_json=bool(on_field)))
        return dict(schemas.conform(replies.json_object(reply.text), schema))

    def _complete(self, call: _Call) -> Prose:
        self._measure_context()
        attempts = 0
        while not self.stop.is_set():
            try:
                with self.slots:  # The body is built in here, so that it uses what earlier calls learnt.
                    cap, spelled_out = self._fit(call), bool(call.failures[Cause.BAD_JSON])
                    if cap < min(call.answer_tokens, FEWEST_TOKENS):
                        break
                    body = self.dialect.body(
                        call.prompt, cap, call.schema, spelled_out, call.streams_json, call.suspected_efforts
                    )
                    if not self.stop.is_set():
                        return self._attempt(call, body, cap)
            except ModelError as error:
                call.on_text("")
                attempts += error.cause != Cause.RATE_LIMITED
                if attempts == MOST_ATTEMPTS or not self._recover(call, error, body, cap):
                    raise self._for_display(error) from None
        raise ModelError(Cause.STOPPED if self.stop.is_set() else Cause.CONTEXT)

    def _measure_context(self) -> None:
        """Ask Ollama for the real context size, which overrides the setting, since it cuts long prompts silently."""
        with self.measuring:
            if not self.is_measured:
                self.dialect.context = servers.ollama_context(self.config) or self.dialect.context
                self.is_measured = True

    def _fit(self, call: _Call) -> int:
        """Shorten the prompt to the context, and return the output cap."""
        cap = call.answer_tokens + call.spare_tokens
        if not (context := self.dialect.context):
            return cap
        answer = min(call.answer_tokens, context // 3)
        while call.prompt.tokens + answer > context and self._shorten(call):
            pass
        return min(cap, context - call.prompt.tokens)

    def _could_grow(self, call: _Call, cap: int) -> bool:
        """Whether another attempt could have a cap that is higher by enough to matter."""
        least = call.prompt
        while self.dialect.context and (smaller := least.smaller()):
            least = smaller
        has_room = not self.dialect.context or self.dialect.context - least.tokens > 1.25 * cap
        return has_room and not call.failures[Cause.OUT_OF_TOKENS]

    def _shorten(self, call: _Call) -> bool:
        if smaller := call.prompt.smaller():
            call.prompt, self.shortened_a_prompt = smaller, True
        return smaller is not None

    def _attempt(self, call: _Call, body: Json, cap: int) -> Prose:
        sent = call.prompt.tokens + (estimate_tokens(json.dumps(call.schema)) if call.schema else 0)
        ticket = self.admit(call.prompt.operation, self.config.name, Tokens(round(sent * MARGIN), cap))
        completion, started, error, call.pause = client.Completion(), time.monotonic(), "", 0.0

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
            self.rate_limit.accepted(started)
            self.dialect.confirm(call.suspected_efforts)
            return _judge(call, completion, self._could_grow(call, cap))
        except _Looping as looping:
            return Prose(looping.args[0], cut_short=True)
        except Exception as failure:
            error = failure.cause if isinstance(failure, ModelError) else "internal_error"
            if isinstance(failure, ModelError) and error == Cause.RATE_LIMITED and self.patient:
                call.pause = self.rate_limit.refused(failure, started)
            raise
        finally:
            used = completion.tokens_input, completion.tokens_output, completion.tokens_cached
            latency = round((time.monotonic() - started) * 1000)
            guess = Tokens(sent, estimate_tokens(completion.content))
            what = call.prompt.operation, self.config.name
            self.report(Attempt(*what, *used, latency, error, ticket, guess, call.pause))

    def _recover(self, call: _Call, error: ModelError, body: Json, cap: int) -> bool:
        """Prepare another attempt, if one could succeed."""
        if self.dialect.learn(error, body):
            return True
        if self.dialect.suspects_the_effort(error, body):
            call.suspected_efforts.add(body["reasoning_effort"])
            return True
        is_slow = error.cause in (Cause.RATE_LIMITED, Cause.TIMEOUT)
        if (error.retry_after or 0) > LONGEST_WAIT or (is_slow and not self.patient):
            return False
        if error.cause == Cause.RATE_LIMITED:
            return self._slow_down(call)
        if error.cause == Cause.OUT_OF_TOKENS and not self._could_grow(call, cap):
            return False
        call.failures[error.cause] += 1
        if (count := call.failures[error.cause]) > RETRIES.get(error.cause, 0):
            return False
        if error.cause == Cause.CONTEXT:
            return self._make_room(call, error)
        if error.cause == Cause.OUT_OF_TOKENS:
            call.spare_tokens = 3 * THINKING_TOKENS
            while self._fit(call) < 2 * cap and self.dialect.context and self._shorten(call):
                pass
        if error.cause in BACKS_OFF:
            self.stop.wait(backoff.seconds_after(error, count - 1))
        return True

    def _slow_down(self, call: _Call) -> bool:
        if self.rate_limit.pauses > backoff.MOST_PAUSES:
            return False
        if self.config.azure and self.rate_limit.pauses > backoff.PAUSES_IN_A_MINUTE:
            self._shorten(call)  # Azure also answers 429 to a prompt that its quota can never hold.
        self.stop.wait(call.pause)
        return True

    def _make_room(self, call: _Call, error: ModelError) -> bool:
        if error.context and call.failures[Cause.CONTEXT] == 1:
            self.dialect.context = error.context
            return True  # `_fit` now knows the size. If its estimate proves low, the next refusal ends up below.
        had_spare, call.spare_tokens = call.spare_tokens > 0, 0  # Some servers count the cap against the context.
        return self._shorten(call) or had_spare

    def _for_display(self, error: ModelError) -> ModelError:
        detail = fit_to_show(error.detail, self.config.api_key)
        if error.cause == Cause.NOT_FOUND and (names := servers.alternatives(self.config)):
            detail += "\n" + ", ".join(names)
        return ModelError(error.cause, detail, retry_after=error.retry_after)


def _judge(call: _Call, completion: client.Completion, could_grow: bool) -> Prose:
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
    if cut_short and unfinished and could_grow:
        raise ModelError(Cause.OUT_OF_TOKENS)
    if call.schema:
        value = replies.json_object(answer)
        ignored_schema = not schemas.answers(value, call.schema)
        if value is None or (ignored_schema and not call.failures[Cause.BAD_JSON]):
            raise ModelError(Cause.BAD_JSON)
    return Prose(answer, cut_short)
