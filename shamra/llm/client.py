"""One request to a model server. The only module that imports `openai`, and only when it is needed."""

import json
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

from shamra.llm.config import OPENAI_URL, ModelConfig
from shamra.llm.failures import Cause, ModelError, classify
from shamra.llm.protocol import Json

if TYPE_CHECKING:
    import openai

Request = Callable[[], AbstractContextManager[Any]]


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
        if isinstance(reply, list) and reply and isinstance(reply[0], dict) and reply[0].get("error"):
            reply = reply[0]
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
def connect(config: ModelConfig) -> "openai.OpenAI":
    """Opens no connection yet. The SDK's own retries are off: they would go unlogged, and repeat hopeless calls."""
    import httpx2
    import openai

    try:
        home = httpx2.URL(config.base_url)
    except httpx2.InvalidURL as error:
        raise ModelError(Cause.UNREACHABLE, str(error)) from None

    def drop_key_on_redirect(request: httpx2.Request) -> None:
        if request.url.netloc != home.netloc or (home.scheme, request.url.scheme) == ("https", "http"):
            request.headers.pop("api-key", None)  # A redirect drops only the standard header.

    options: Json = {
        "api_key": config.api_key or "none",
        "timeout": httpx2.Timeout(config.timeout, connect=min(10, config.timeout)),
        "max_retries": 0,
        "http_client": openai.DefaultHttpxClient(event_hooks={"request": [drop_key_on_redirect]}),
    }
    if config.azure_version:
        return openai.AzureOpenAI(azure_endpoint=config.base_url, api_version=config.azure_version, **options)
    headers = {"api-key": config.api_key} if config.azure else None
    return openai.OpenAI(base_url=config.base_url, default_headers=headers, **options)


def warm() -> None:
    """Load the SDK's lazy parts before workers fork, so that they share the memory."""
    _ = connect(ModelConfig("", OPENAI_URL)).chat.completions.with_streaming_response


def send(config: ModelConfig, body: Json, completion: Completion, on_chunk: Callable[[], None]) -> None:
    request = partial(connect(config).chat.completions.with_streaming_response.create, **body)
    try:
        with _reply(config, request) as (is_stream, data):
            if is_stream:
                _read_stream(data, completion, on_chunk)
            else:
                _read_whole(json.loads(b"".join(data)), completion)
    except ModelError as error:
        # With a finish reason, only the usage figures were lost.
        if not (completion.finish_reason and error.cause in (Cause.TIMEOUT, Cause.BROKEN_STREAM)):
            raise


def embed(config: ModelConfig, texts: list[str]) -> tuple[list[Any], int | None]:
    """The vectors in the texts' order, unchecked, and the tokens used."""
    create = connect(config).embeddings.with_streaming_response.create
    reply = _whole(config, partial(create, model=config.name, input=texts, encoding_format="float"))
    try:
        items = sorted(reply["data"], key=lambda item: item.get("index", 0))
        return [item["embedding"] for item in items], _count(_part(reply, "usage"), "prompt_tokens")
    except (AttributeError, KeyError, TypeError):
        raise ModelError(Cause.NOT_A_MODEL) from None


def fetch(config: ModelConfig, address: str, body: Json | None = None) -> Any:
    """The JSON at another address of the same server. With a body, it is a POST."""
    import httpx2

    options: Any = {"cast_to": httpx2.Response, "stream": True}
    method = connect(config).get if body is None else partial(connect(config).post, body=body)
    return _whole(config, lambda: closing(method(address, **options)))


def _whole(config: ModelConfig, request: Request) -> Any:
    with _reply(config, request) as (_is_stream, data):
        return json.loads(b"".join(data))


@contextmanager
def _reply(config: ModelConfig, request: Request) -> Iterator[tuple[bool, Iterator[bytes]]]:
    """Whether the reply is a stream of events, and its bytes. Raises ModelError, also for what is not JSON.

    A socket's time-out restarts with every byte, so a thread does the reading and is abandoned at the deadline.
    """
    import httpx2
    import openai

    arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
    deadline, left = time.monotonic() + config.timeout, threading.Event()

    def read() -> None:
        try:
            with request() as response:
                arrived.put("event-stream" in response.headers.get("content-type", ""))
                for piece in takewhile(lambda _: not left.is_set(), response.iter_bytes()):
                    arrived.put(piece)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    def take() -> Any:
        if (remaining := deadline - time.monotonic()) <= 0:
            raise queue.Empty
        if isinstance(item := arrived.get(timeout=remaining), Exception):
            raise item
        return item

    threading.Thread(target=read, daemon=True).start()
    is_stream = False
    try:
        is_stream = take()
        yield is_stream, iter(take, None)
    except queue.Empty:
        raise ModelError(Cause.TIMEOUT) from None
    except openai.APIStatusError as error:
        raise classify(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        reason = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        if isinstance(reason, httpx2.ReadTimeout):
            raise ModelError(Cause.TIMEOUT) from None
        raise ModelError(Cause.BROKEN_STREAM if is_stream else Cause.UNREACHABLE, str(reason or "")) from None
    except UnicodeEncodeError:  # The key holds a character that cannot go in a header.
        raise ModelError(Cause.BAD_KEY) from None
    except ValueError:
        raise ModelError(Cause.BROKEN_STREAM if is_stream else Cause.NOT_A_MODEL) from None
    finally:
        left.set()


def _read_whole(reply: Any, completion: Completion) -> None:
    completion.absorb(reply)
    if "choices" not in reply:
        raise ModelError(Cause.NOT_A_MODEL)


def _read_stream(data: Iterable[bytes], completion: Completion, on_chunk: Callable[[], None]) -> None:
    rest, stray = b"", list[bytes]()
    for received in chain(data, [b"\n"]):
        *lines, rest = (rest + received).split(b"\n")
        events = [line.removeprefix(b"data:").strip() for line in lines if line.startswith(b"data:")]
        for event in takewhile(lambda event: event != b"[DONE]", filter(None, events)):
            completion.absorb(json.loads(event))
        stray += (line for line in lines if not line.startswith((b"data:", b":", b"event:", b"id:", b"retry:")))
        on_chunk()
        if b"[DONE]" in events:
            break
    if not completion.finish_reason:
        if unframed := b"".join(stray).strip():  # Gemini ends a failed stream with a bare error.
            completion.absorb(json.loads(unframed))
        raise ModelError(Cause.BROKEN_STREAM)
