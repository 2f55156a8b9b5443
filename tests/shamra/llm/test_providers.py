"""What real providers do differently: thinking, their own words, slow replies and Ollama's context."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shamra.llm import client, servers
from shamra.llm.config import ModelConfig
from shamra.llm.failures import Cause, ModelError, classify, fit_to_show
from shamra.runs.failures import explained
from tests.fakes import Model, Raw, completion, error, gemini_error
from tests.shamra.llm.test_gateway import PROMPT, Caller


@pytest.fixture
def caller(model, settings):
    return lambda **changes: Caller(replace(settings.SHAMRA_MODEL, **changes))


def efforts(model):
    return [request.body.get("reasoning_effort") for request in model.requests]


def unsupported(listed):
    message = (
        f"Unsupported value: 'reasoning_effort' does not support that with this model. Supported values are: {listed}."
    )
    return error(400, message, param="reasoning_effort", code="unsupported_value")


@pytest.mark.parametrize(
    ("takes", "refusal", "sent"),
    [
        ("none", None, ["none"]),
        ("minimal", unsupported("'minimal', 'low', 'medium', and 'high'"), ["none", "minimal"]),
        ("low", unsupported("'low', 'medium', 'high', and 'max'"), ["none", "low"]),
        ("high", unsupported("'high'"), ["none", "high"]),
        ("minimal", gemini_error(400, "INVALID_ARGUMENT", "Budget 0 is invalid. This model only works in thinking mode."), ["none", "minimal"]),
        ("low", gemini_error(400, "INVALID_ARGUMENT", "Request contains an invalid argument."), ["none", "minimal", "low"]),
        (None, error(400, "Unrecognized request argument supplied: reasoning_effort"), ["none", None]),
        (None, error(400, "Unsupported parameter: 'reasoning_effort'", param="reasoning_effort"), ["none", None]),
        (None, error(422, "reasoning_effort: Extra inputs are not permitted"), ["none", "minimal", "low", None]),
    ],
)  # fmt: skip
def test_the_lowest_effort_that_a_model_takes_is_found_once(model, caller, takes, refusal, sent):
    model.rule = lambda request: None if request.body.get("reasoning_effort") == takes else refusal
    caller().write(), caller().write()
    assert efforts(model) == [*sent, takes]


def test_a_refusal_of_something_else_does_not_cost_the_low_effort(model, caller):
    model.script = [error(400, "Bad request")] * 4 + [error(400, "temperature is not for reasoning models")]
    assert caller().failure().cause == Cause.REJECTED
    caller(temperature=0).write(), caller().write()
    assert efforts(model)[4:] == ["none"] * 3


@pytest.mark.parametrize(("setting", "sent"), [("high", "high"), ("low", "low"), ("omit", None)])
def test_the_effort_can_be_set(model, caller, setting, sent):
    caller(reasoning=setting).write()
    assert efforts(model) == [sent]


def test_in_a_small_context_the_retry_after_thinking_has_more_room_or_is_not_made(model, caller):
    model.script = [completion(None, "length")]
    caller(context=4096).write()
    first, second = model.requests
    assert second.body["max_tokens"] > 1.5 * first.body["max_tokens"]
    assert len(second.message) / 4 + second.body["max_tokens"] <= 4096

    model.script, llm = [completion(None, "length")], caller(context=4096)
    with pytest.raises(ModelError) as raised:
        llm.gateway.write(replace(PROMPT, excerpts=()), 3, str)
    assert raised.value.cause == Cause.OUT_OF_TOKENS and len(llm.attempts) == 1


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (gemini_error(400, "INVALID_ARGUMENT", "Unknown name 'colour'."), "Unknown name 'colour'."),
        (error(403, "Your project is suspended."), "Your project is suspended."),
        (error(401, "Incorrect API key provided: secre*******-key. See the docs."), "Incorrect API key provided: … See the docs."),
        (error(401, "Consumer 'api_key:secret-model-key' is unknown"), "Consumer 'api_key:…' is unknown"),
        (Raw({"error": "Unauthorized", "message": "Sign in first"}, 401), "Unauthorized"),
        (error(400, "Provider returned error", metadata={"raw": "Too hot."}), "Provider returned error: Too hot."),
        (Raw("<html><title>Blocked by policy</title>", 403, "text/html"), "Blocked by policy"),
    ],
)  # fmt: skip
def test_the_providers_own_words_reach_the_user_without_the_key(model, caller, reply, words):
    model.rule = lambda request: reply
    failure = caller().failure()
    assert failure.detail == words and words in explained(failure.cause, failure.detail).message


@given(st.text(), st.text("abcXYZ019-_", min_size=12, max_size=40), st.text(), st.integers(0, 4))
def test_no_long_piece_of_a_key_is_shown(before, key, after, start):
    assert key[start : start + 8] not in fit_to_show(f"{before}{key[start:]}{after}", key)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=9),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "message", "code", "details", "n_ctx"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from([200, 400, 429, 500]), JSON)
def test_any_refusal_is_named_and_has_words(status, body):
    assert classify(status, body, {}).detail


def test_an_unknown_model_is_answered_with_the_chat_models_that_the_provider_has(gemini):
    failure = Caller(ModelConfig("gemini-pro", gemini.url, gemini.KEY)).failure()
    problem = explained(failure.cause, failure.detail)
    assert "models/gemini-pro is not found" in problem.message
    assert "include: gemini-pro-latest, gemini-flash-latest." in problem.remediation


def test_azure_lists_its_deployments(model):
    model.rule = lambda request: Raw({"data": [{"id": "ours"}]}) if "/openai/deployments?" in request.path else None
    assert servers.model_names(ModelConfig("", f"{model.url}/openai/v1", "key", azure=True)) == ["ours"]


@pytest.mark.parametrize(
    "start",
    [
        b"HTTP/1.1 200 OK\r\nx-slow: ",
        b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n",
        b"HTTP/1.1 500 Oh\r\ncontent-type: application/json\r\n\r\n",
    ],
    ids=["headers", "reply", "error"],
)
@pytest.mark.parametrize("call", ["chat", "embeddings", "models"])
def test_a_server_that_drips_does_not_escape_the_timeout(start, call):
    listener, over = socket.create_server(("127.0.0.1", 0)), threading.Event()

    def drip():
        with suppress(OSError), listener, listener.accept()[0] as connection:
            connection.sendall(start)
            while not over.wait(0.02):
                connection.sendall(b" ")

    threading.Thread(target=drip, daemon=True).start()
    config = ModelConfig("m", f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=0.4)
    calls = {
        "chat": lambda: client.send(config, {"model": "m", "messages": []}, client.Completion(), str),
        "embeddings": lambda: client.embed(config, ["text"]),
        "models": lambda: servers.model_names(config),
    }
    with pytest.raises(ModelError) as raised:
        calls[call]()
    over.set()
    assert raised.value.cause == Cause.TIMEOUT


def test_a_redirect_does_not_take_the_key_along(model, caller):
    elsewhere = Model()
    model.rule = lambda request: Raw("", 307, headers={"location": f"{elsewhere.url}/v1/chat/completions"})
    caller(azure=True).write()
    elsewhere.close()
    assert "secret" in str(model.requests[0].headers) and "secret" not in str(elsewhere.requests[0].headers)


@pytest.mark.parametrize(("told", "real"), [(8192, 4096), (4096, 16384)])
def test_ollamas_own_word_on_its_context_counts(model, caller, told, real):
    loaded = []

    def ollama(request):
        if request.path == "/api/generate":
            loaded.append({"name": "stand-in:latest", "context_length": real})
        return Raw({"models": loaded}) if request.path.startswith("/api/") else None

    model.rule, llm = ollama, caller(ollama=True, context=told)
    llm.write(), llm.write()
    assert [request.path for request in model.requests[:3]] == ["/api/ps", "/api/generate", "/api/ps"]
    assert len(model.requests) == 5 and llm.gateway.shortened_a_prompt == (real == 4096)
    assert len(model.requests[-1].message) / 4 + model.requests[-1].body["max_tokens"] <= real


def test_once_a_quota_has_proved_to_be_by_the_minute_the_next_pause_is_a_long_one(model, caller, monkeypatch):
    model.script = [*[error(429)] * 5, None, error(429)]
    llm, waits = caller(), []
    monkeypatch.setattr(llm.stop, "wait", waits.append)
    llm.write(), llm.write()
    assert waits == sorted(waits) and len(waits) == 6
