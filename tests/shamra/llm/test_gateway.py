import json
import threading
from dataclasses import replace

import pytest

from shamra.llm import schemas
from shamra.llm.backoff import MOST_PAUSES
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import MOST_ATTEMPTS, Gateway
from shamra.llm.prompts import Excerpt, Prompt
from tests.fakes import Raw, completion, delta, error, events, gemini_error, gemini_quota

PAPERS = tuple(Excerpt("paper", f"[@p{number}]", "word " * 300) for number in range(15))
PROMPT = Prompt("write", "Rules.", "Context.", PAPERS, "Write about 3 words.")
SCHEMA = schemas.record(
    city=schemas.string(40), country=schemas.string(40), sights=schemas.array(schemas.string(9), 1, 2)
)


class Caller:
    def __init__(self, config):
        self.attempts, self.shown, self.stop = [], [], threading.Event()
        self.gateway = Gateway(config, self.attempts.append, self.stop)

    def write(self):
        return self.gateway.write(PROMPT, 3, self.shown.append)

    def fill(self):
        return self.gateway.fill(PROMPT, SCHEMA)

    def failure(self, call="write"):
        with pytest.raises(ModelError) as raised:
            getattr(self, call)()
        return raised.value

    @property
    def errors(self):
        return [attempt.error for attempt in self.attempts]


@pytest.fixture
def caller(model, settings):
    return lambda **changes: Caller(replace(settings.SHAMRA_MODEL, **changes))


def test_a_stream_is_shown_as_it_comes_and_its_usage_is_reported(model, caller):
    model.script = ["One two\u2028three."]
    llm = caller()
    assert llm.write().text == llm.shown[-1] == "One two\u2028three."
    [attempt] = llm.attempts
    assert (attempt.operation, attempt.model, attempt.tokens_input, attempt.tokens_output) == (
        "write",
        "stand-in",
        100,
        20,
    )
    assert set(model.requests[0].body) == {
        "model",
        "messages",
        "stream",
        "stream_options",
        "max_tokens",
        "reasoning_effort",
    }


@pytest.mark.parametrize(
    ("refusal", "gone", "instead"),
    [
        (error(400, "Use 'max_completion_tokens'", param="max_tokens", code="unsupported_parameter"), "max_tokens", "max_completion_tokens"),
        (error(400, "Only the default is supported", param="temperature", code="unsupported_value"), "temperature", "stream"),
        (error(400, "Unrecognized request argument supplied: stream_options"), "stream_options", "stream"),
        (error(400, "Your organization must be verified", param="stream", code="unsupported_value"), "stream", "max_tokens"),
    ],
)  # fmt: skip
def test_a_refused_parameter_is_dropped_and_remembered(model, caller, refusal, gone, instead):
    model.script = [refusal]
    caller(temperature=0.2).write()
    caller(temperature=0.2).write()
    assert [gone in request.body for request in model.requests] == [True, False, False]
    assert instead in model.requests[-1].body


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (error(429, type="insufficient_quota"), Cause.NO_CREDIT, 1),
        (error(429, code="project_spend_limit_exceeded"), Cause.NO_CREDIT, 1),
        (error(429, code="billing_not_active"), Cause.NO_CREDIT, 1),
        (error(429, code="rate_limit_exceeded"), Cause.RATE_LIMITED, MOST_PAUSES + 1),
        (error(429, headers={"retry-after": "300"}), Cause.RATE_LIMITED, 1),
        (error(429, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), Cause.RATE_LIMITED, 1),
        (error(401, "Incorrect API key: secret-model-key"), Cause.BAD_KEY, 1),
        (gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."), Cause.BAD_KEY, 1),
        (gemini_error(400, "FAILED_PRECONDITION", "User location is not supported for the API use."), Cause.COUNTRY, 1),
        (error(403, "Country, region, or territory not supported", code="unsupported_country_region_territory"), Cause.COUNTRY, 1),
        (gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", 20, delay=41), Cause.DAILY_QUOTA, 1),
        (error(429, "Rate limit reached on requests per day (RPD): Limit 200"), Cause.DAILY_QUOTA, 1),
        (gemini_quota(limit=0, delay=41), Cause.NO_CREDIT, 1),
        (gemini_error(503, "UNAVAILABLE", "The model is overloaded."), Cause.SERVER_ERROR, 3),
        (Raw('data: {"choices": []}\n\n[{"error": {"code": 403,\n"message": "Denied"}}]', content_type="text/event-stream"), Cause.DENIED, 1),
        (error(400, "No such thing as secret-model-key"), Cause.REJECTED, 1),
        (error(400, code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}), Cause.FILTERED, 1),
        (error(503, "Loading model", code=503), Cause.SERVER_ERROR, 3),
        (error(200, "Upstream failed"), Cause.SERVER_ERROR, 3),
        (error(400, code="context_length_exceeded"), Cause.CONTEXT, 5),
        (Raw("<html>Sign in</html>", content_type="text/html"), Cause.NOT_A_MODEL, 2),
        (completion(None), Cause.EMPTY, 2),
        (completion("<think>Hm.</think>"), Cause.EMPTY, 2),
        (completion("", "length"), Cause.OUT_OF_TOKENS, 2),
        (completion(None, refusal="I cannot."), Cause.REFUSED, 1),
        (events(delta("Half a"), delta(finish="content_filter")), Cause.FILTERED, 1),
        (events(delta("Half a"), done=False), Cause.BROKEN_STREAM, 3),
        (events(delta("Half a")), Cause.BROKEN_STREAM, 3),
        (events(delta("Half a"), {"error": {"message": "Overloaded"}}), Cause.SERVER_ERROR, 3),
    ],
)  # fmt: skip
def test_a_failure_is_named_and_retried_only_as_often_as_could_help(model, caller, reply, cause, attempts):
    model.rule = lambda request: reply
    llm = caller()
    failure = llm.failure()
    assert failure.cause == cause
    assert llm.errors == [cause] * attempts == [cause] * len(model.requests)
    assert "secret-model-key" not in str(failure)
    assert llm.shown[-1] == ""


def test_changing_failures_are_bounded_too(model, caller):
    model.script = [error(429)] * 4 + [error(400, code="context_length_exceeded")] * 4 + [error(500)] * 9
    model.script[8:8] = [events(delta("Half a"))] * 2 + [completion(None), Raw("<p>"), error(500)]
    caller().failure()
    assert len(model.requests) == 4 + MOST_ATTEMPTS


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(model, caller, monkeypatch):
    model.script = [
        error(429, headers={"retry-after-ms": "1500", "retry-after": "9"}),
        error(429, headers={"retry-after": "7"}),
        gemini_quota(delay=41),
        error(429, "Rate limit reached for requests per day.", {"retry-after": "6"}),
    ]
    llm, waits = caller(), []
    monkeypatch.setattr(llm.stop, "wait", waits.append)
    assert llm.write().text
    assert waits == [1.5, 7, 41, 6]


def test_a_closed_port_and_a_silent_server_are_told_apart(model, caller):
    model.rule = lambda request: model.hold()
    assert caller(timeout=0.1).failure().cause == Cause.TIMEOUT
    model.close()
    assert caller().failure().cause == Cause.UNREACHABLE


def test_keep_alives_do_not_outlast_the_timeout(model, caller):
    def comments():
        while not model.released.wait(0.02):
            yield ": still here\n\n"

    model.rule = lambda request: Raw(comments(), content_type="text/event-stream")
    assert caller(timeout=0.2).failure().cause == Cause.TIMEOUT


def test_a_model_that_loops_is_stopped(model, caller):
    def forever():
        yield events(delta("A fair start. "), done=False).body
        while not model.released.is_set():
            yield events(delta("Age is the most important variable. "), done=False).body

    model.script = [Raw(forever(), content_type="text/event-stream")]
    prose = caller().write()
    assert prose.cut_short and prose.text.startswith("A fair start.") and prose.text.count("Age is") <= 2


def test_tokens_spent_on_thinking_get_one_retry_with_more(model, caller):
    model.script = [completion(None, "length"), "An answer here."]
    assert caller().write().text == "An answer here."
    first, second = (request.body["max_tokens"] for request in model.requests)
    assert 2000 < first < second


@pytest.mark.parametrize("content", ["<think>Hm.</think>Said.", "Hm.</think>\nSaid.", "Said.<think>Hm, and"])
def test_thinking_is_stripped(model, caller, content):
    model.script = [content]
    assert caller().write().text == "Said."


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, code="context_length_exceeded"),
        error(400, type="exceed_context_size_error", code=400, n_prompt_tokens=6000, n_ctx=2048),
        error(400, "This model's maximum context length is 2048 tokens."),
        error(429, "Request too large for this model", code="rate_limit_exceeded"),
    ],
)
def test_a_prompt_that_is_too_long_is_sent_again_with_less_evidence(model, caller, refusal):
    model.rule = lambda request: refusal if len(request.message) > 8000 else None
    llm = caller()
    assert llm.write().text
    assert llm.gateway.shortened_a_prompt
    assert model.requests[-1].keys and model.requests[-1].message.endswith(PROMPT.request)


def test_a_configured_context_is_kept_to_without_waiting_for_an_error(model, caller):
    caller(context=2048).write()
    [request] = model.requests
    assert len(request.message) / 4 + request.body["max_tokens"] <= 2048


def test_a_server_without_schemas_gets_the_schema_in_the_prompt(model, caller):
    model.rule = lambda r: (
        error(400, "response_format is unavailable") if "response_format" in r.body else {"city": "Fez"}
    )
    assert caller().fill() == {"city": "Fez", "country": "", "sights": []}
    assert [r.body.get("response_format", {}).get("type") for r in model.requests] == [
        "json_schema",
        "json_object",
        None,
    ]
    assert json.dumps(SCHEMA) in model.requests[-1].body["messages"][0]["content"]


@pytest.mark.parametrize("first", ["Fez is a city.", '{"town": "Fez"}'])
def test_a_server_that_ignores_the_schema_is_asked_once_more(model, caller, first):
    model.script = [
        first,
        '<think>{"city": "no"}</think>Sure:\n```json\n{"city": "Fez", "sights": ["a", "b", "c"],}\n```',
    ]
    assert caller().fill() == {"city": "Fez", "country": "", "sights": ["a", "b"]}
    assert json.dumps(SCHEMA) in model.requests[-1].body["messages"][0]["content"]


def test_prose_twice_in_place_of_json_is_an_error(model, caller):
    model.rule = lambda request: "No JSON here."
    llm = caller()
    assert llm.failure("fill").cause == Cause.BAD_JSON
    assert len(llm.attempts) == 2


@pytest.mark.parametrize(("fewest", "errors"), [(0, [""]), (1, [Cause.BAD_JSON, ""])])
def test_an_empty_list_is_an_answer_where_the_schema_allows_one(model, caller, fewest, errors):
    model.rule = lambda request: '{"faults": []}'
    (llm := caller()).gateway.fill(PROMPT, schemas.record(faults=schemas.array(schemas.string(9), fewest, 2)))
    assert llm.errors == errors


def test_azure_gets_its_own_address_and_a_schema_without_bounds(model, caller):
    caller(azure=True, azure_version="2024-10-21", base_url=model.url).fill()
    [request] = model.requests
    assert request.path == "/openai/deployments/stand-in/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == "secret-model-key"
    assert not any(bound in json.dumps(request.schema) for bound in schemas.BOUNDS)


def test_a_stopped_run_makes_no_further_call(model, caller):
    llm = caller()
    model.rule = lambda request: llm.stop.set()
    assert llm.failure().cause == Cause.STOPPED
    assert llm.errors == [Cause.STOPPED]


@pytest.fixture
def recorded(shared_data):
    def reply(name, status=200):
        kind = "text/event-stream" if name.endswith(".sse") else "application/json"
        return Raw((shared_data / "api-replies" / name).read_text(), status, kind)

    return reply


@pytest.mark.parametrize(
    ("name", "said", "has_usage"),
    [
        ("openai/stream-with-usage.sse", "London", True),
        ("azure-openai/stream.sse", "Why did", False),
        ("azure-openai/completion.json", "Paris", True),
    ],
)
def test_recorded_prose(model, caller, recorded, name, said, has_usage):
    model.script = [recorded(name)]
    llm = caller()
    assert said in llm.write().text
    assert [attempt.tokens_output is not None for attempt in llm.attempts] == [has_usage]


def test_recorded_reasoning_stays_out_of_the_text(model, caller, recorded):
    model.script = [recorded("ollama/stream-reasoning.sse")]
    llm = caller()
    assert llm.write().text
    assert llm.errors == [""] and not any("Okay" in shown for shown in llm.shown)


@pytest.mark.parametrize(
    ("name", "city"), [("openai/json-schema.json", "Mexico City"), ("ollama/json-schema.json", "Paris")]
)
def test_recorded_json(model, caller, recorded, name, city):
    model.script = [recorded(name)]
    assert caller().fill()["city"] == city


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("azure-openai/error-401.json", 401, Cause.BAD_KEY),
        ("azure-openai/error-429.json", 429, Cause.RATE_LIMITED),
        ("azure-openai/output-filtered.json", 200, Cause.FILTERED),
        ("openai/error-404-model.json", 404, Cause.NOT_FOUND),
        ("ollama/error-400-context.json", 400, Cause.CONTEXT),
    ],
)
def test_recorded_failures(model, caller, recorded, name, status, cause):
    model.rule = lambda request: recorded(name, status)
    assert caller().failure("fill").cause == cause


def test_a_recorded_refusal_of_the_system_role(model, caller, recorded):
    model.script = [recorded("openai/error-400-unsupported-value.json", 400)]
    caller().write()
    [message] = model.requests[-1].body["messages"]
    assert message["role"] == "user" and message["content"].startswith("Rules.")
