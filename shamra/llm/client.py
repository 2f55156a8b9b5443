"""One attempt at a chat completion or at embeddings. The only module that imports `openai`."""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain, takewhile
from typing import Any

import httpx2
import openai

from shamra.llm.config import ModelConfig
from shamra.llm.failures import Cause, ModelError, classify
from shamra.llm.protocol import Json


@dataclass
class Completion:
    """Filled in as the reply arrives, so that a failed attempt still reports what it used."""

    content: str = ""
    refusal: str = ""
    finish_reason: str = ""
    tokens_input: int | None = None
    tokens_output: int | None = None
    tokens_cached: int | None = None

    def absorb(self, reply: Any) -> None:
        """Take in a whole reply or one chunk. Servers omit nearly any part of either, and the SDK checks none."""
        if not isinstance(reply, dict):
            raise ModelError(Cause.NOT_A_MODEL)
        if reply.get("error"):
            raise classify(200, reply, {})
        if usage := _part(reply, "usage"):
            self.tokens_input = _count(usage, "prompt_tokens")
            self.tokens_output = _count(usage, "completion_tokens")
            self.tokens_cached = _count(_part(usage, "prompt_tokens_details"), "cached_tokens")
        choices = reply.get("choices")
        if isinstance(choices, list) and choices and isinstance(choice := choices[0], dict):
            message = _part(choice, "delta") or _part(choice, "message")
            self.content += _text(message.get("content"))
            self.refusal += _text(message.get("refusal"))
            self.finish_reason = _text(choice.get("finish_reason")) or self.finish_reason


def _part(parent: Json, name: str) -> Json:
    return value if isinstance(value := parent.get(name), dict) else {}


def _count(parent: Json, name: str) -> int | None:
    return value if isinstance(value := parent.get(name), int) and 0 <= value < 2**31 else None


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


@cache
def connect(config: ModelConfig) -> openai.OpenAI:
    """Opens no connection yet. The SDK's own retries are off: they would go unlogged, and repeat hopeless calls."""
    timeout = httpx2.Timeout(config.timeout, connect=min(10, config.timeout))
    options: Json = {"api_key": config.api_key or "none", "timeout": timeout, "max_retries": 0}
    if config.azure_version:
        return openai.AzureOpenAI(azure_endpoint=config.base_url, api_version=config.azure_version, **options)
    headers = {"api-key": config.api_key} if config.azure else None
    return openai.OpenAI(base_url=config.base_url, default_headers=headers, **options)


def warm(config: ModelConfig) -> None:
    """Load the SDK's lazy parts before workers fork, so that they share the memory."""
    _ = connect(config).chat.completions.with_streaming_response


def send(config: ModelConfig, body: Json, completion: Completion, on_chunk: Callable[[], None]) -> None:
    deadline = time.monotonic() + config.timeout
    streaming = False
    try:
        with connect(config).chat.completions.with_streaming_response.create(**body) as response:
            streaming = "event-stream" in response.headers.get("content-type", "")
            if streaming:
                _read_stream(response.iter_bytes(), completion, on_chunk, deadline)
            else:
                _read_whole(response.json(), completion)
    except openai.APIStatusError as error:
        raise classify(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        if not completion.finish_reason:  # With one, only the usage figures were lost.
            raise _network_failure(error, streaming) from None
    except UnicodeEncodeError:  # A header, that is: the key holds a character that no key has.
        raise ModelError(Cause.BAD_KEY) from None
    except ValueError:
        raise ModelError(Cause.BROKEN_STREAM if streaming else Cause.NOT_A_MODEL) from None


def embed(config: ModelConfig, texts: list[str]) -> tuple[list[Any], int | None]:
    """The vectors in the texts' order, unchecked, and the tokens used."""
    try:
        endpoint = connect(config).embeddings.with_streaming_response
        with endpoint.create(model=config.name, input=texts, encoding_format="float") as response:
            reply: Any = response.json()
        items = sorted(reply["data"], key=lambda item: item.get("index", 0))
        return [item["embedding"] for item in items], _count(_part(reply, "usage"), "prompt_tokens")
    except openai.APIStatusError as error:
        raise classify(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        raise _network_failure(error, streaming=False) from None
    except UnicodeEncodeError:
        raise ModelError(Cause.BAD_KEY) from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ModelError(Cause.NOT_A_MODEL) from None


def _network_failure(error: Exception, streaming: bool) -> ModelError:
    reason = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
    if isinstance(reason, httpx2.ReadTimeout):
        return ModelError(Cause.TIMEOUT)
    return ModelError(Cause.BROKEN_STREAM if streaming else Cause.UNREACHABLE, str(reason or ""))


def _read_whole(reply: Any, completion: Completion) -> None:
    completion.absorb(reply)
    if "choices" not in reply:
        raise ModelError(Cause.NOT_A_MODEL)


def _read_stream(data: Iterable[bytes], completion: Completion, on_chunk: Callable[[], None], deadline: float) -> None:
    """Read as bytes, since keep-alive comments must not outlast the deadline and the SDK's reader hides them."""
    partial = b""
    for received in chain(data, [b"\n"]):
        if time.monotonic() > deadline and not completion.finish_reason:
            raise ModelError(Cause.TIMEOUT)
        *lines, partial = (partial + received).split(b"\n")
        events = [line.removeprefix(b"data:").strip() for line in lines if line.startswith(b"data:")]
        for event in takewhile(lambda event: event != b"[DONE]", filter(None, events)):
            completion.absorb(json.loads(event))
        on_chunk()
        if b"[DONE]" in events:
            break
    if not completion.finish_reason:
        raise ModelError(Cause.BROKEN_STREAM)
