"""Builds requests in the form that a server accepts, learning from what it refuses."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

from shamra.llm.config import CAP_FIELDS, EFFORTS, ModelConfig
from shamra.llm.failures import Cause, ModelError
from shamra.llm.prompts import Prompt
from shamra.llm.protocol import Json
from shamra.llm.schemas import without_bounds

_SCHEMA_WORDS = re.compile("response_format|json_schema|json_object|schema|grammar|structured output")
_THINKING_WORDS = re.compile(r"reasoning|\bthink")
_ABOUT_THE_FIELD = re.compile(r"(unsupported|unknown|unrecognized) (parameter|name|field|request)|support thinking")
_SAYS_NOTHING = re.compile(r"(request contains an )?invalid (argument|request)\W*|bad request\W*|http \d+")
USUAL_EFFORTS = EFFORTS[:3]  # A model that takes none of these is left to its own default.


@dataclass
class Dialect:
    config: ModelConfig
    context: int | None
    refused: set[str] = field(default_factory=set)
    efforts: list[str] = field(default_factory=list)  # The reasoning efforts left to try, the lowest first.
    effort_is_proven: bool = False

    @classmethod
    def of(cls, config: ModelConfig) -> "Dialect":
        wanted = config.reasoning
        efforts = USUAL_EFFORTS[USUAL_EFFORTS.index(wanted) :] if wanted in USUAL_EFFORTS else [wanted]
        return cls(config, config.context, efforts=[effort for effort in efforts if effort in EFFORTS])

    def body(
        self,
        prompt: Prompt,
        cap: int,
        schema: Json | None,
        spell_out_schema: bool,
        stream: bool = False,
        suspected: Collection[str] = (),
    ) -> Json:
        """`suspected` are efforts to leave out of this request alone."""
        body: Json = {"model": self.config.name}
        if effort := next((effort for effort in self.efforts if effort not in suspected), ""):
            body["reasoning_effort"] = effort
        instructions = prompt.instructions
        if schema:
            body |= self._response_format(prompt.operation, schema)
            if spell_out_schema or "json_schema" in self.refused:
                instructions += f"\n\nReply with one JSON object, and nothing else, that fits:\n{json.dumps(schema)}"
        if "stream" not in self.refused and (not schema or (stream and "streamed_json" not in self.refused)):
            body["stream"] = True
            if "stream_options" not in self.refused:
                body["stream_options"] = {"include_usage": True}
        if cap_field := next((name for name in (self.config.cap_field, *CAP_FIELDS) if name not in self.refused), ""):
            body[cap_field] = cap
        if self.config.temperature is not None and "temperature" not in self.refused:
            body["temperature"] = self.config.temperature
        if "system" in self.refused:
            return body | {"messages": [{"role": "user", "content": f"{instructions}\n\n{prompt.message}"}]}
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt.message}]
        return body | {"messages": messages}

    def _response_format(self, name: str, schema: Json) -> Json:
        if "json_schema" not in self.refused:
            sent = without_bounds(schema) if self.config.azure or "bounds" in self.refused else schema
            described = {"name": name, "strict": True, "schema": sent}
            return {"response_format": {"type": "json_schema", "json_schema": described}}
        return {} if "json_object" in self.refused else {"response_format": {"type": "json_object"}}

    def learn(self, error: ModelError, sent: Json) -> bool:
        """Remember the part of `sent` that the server refused. False if the error blames none."""
        if error.cause not in (Cause.REJECTED, Cause.SERVER_ERROR):
            return False
        part = _blamed(error.param.lower(), sent) or _blamed(error.detail.lower(), sent)
        complaint = f"{error.param} {error.detail}".lower()
        # An error about another parameter may mention "reasoning models", and a server error may mention anything.
        is_about_thinking = not part and error.cause == Cause.REJECTED and _THINKING_WORDS.search(complaint)
        is_named = re.search("reasoning.effort", complaint) and not _blamed(error.param.lower(), sent)
        if "reasoning_effort" in sent and (is_named or is_about_thinking):
            self._refuse_effort(sent["reasoning_effort"], complaint)
            return True
        if part == "json_schema" and re.search("m(in|ax)(items|length|imum)", error.detail.lower()):
            schema = sent["response_format"]["json_schema"]["schema"]
            part = "bounds" if schema != without_bounds(schema) else part
        # A server error may mention anything, so it counts only for schemas, which some servers reject with a 500.
        if not part or (error.cause == Cause.SERVER_ERROR and not part.startswith("json_")):
            return False
        self.refused.add(part)
        return True

    def _refuse_effort(self, effort: str, complaint: str) -> None:
        higher = EFFORTS[EFFORTS.index(effort) + 1 :]
        if _ABOUT_THE_FIELD.search(complaint):
            self.efforts = []
        elif effort in self.efforts:  # Calls that were refused together count once.
            offered = [other for other in higher if re.search(rf"\b{other}\b", complaint)]
            self.efforts = offered or [other for other in self.efforts if other in higher]

    def suspects_the_effort(self, error: ModelError, sent: Json) -> bool:
        """Some of Gemini's models refuse an effort without saying what they refuse."""
        says_nothing = error.cause == Cause.REJECTED and _SAYS_NOTHING.fullmatch(error.detail.lower())
        return bool(says_nothing) and "reasoning_effort" in sent and not self.effort_is_proven

    def confirm(self, suspected: Collection[str]) -> None:
        """Drop the suspected efforts for good, since a request without them was answered."""
        self.efforts, self.effort_is_proven = [effort for effort in self.efforts if effort not in suspected], True


def _blamed(complaint: str, sent: Json) -> str:
    if "stream" in sent and "response_format" in sent and re.search(r"\bstream(ing)?\b", complaint):
        return "streamed_json"  # Some servers stream prose only.
    for name in (*CAP_FIELDS, "temperature", "stream_options", "stream"):
        if name in sent and re.search(rf"\b{name}(ing)?\b", complaint):
            return name
    if "response_format" in sent and _SCHEMA_WORDS.search(complaint):
        return str(sent["response_format"]["type"])
    if sent["messages"][0]["role"] == "system" and re.search(r"\broles?\b|system (message|prompt)", complaint):
        return "system"
    return ""


@cache
def dialect_of(config: ModelConfig) -> Dialect:
    """Shared by a process's calls, so that each refusal is met once."""
    return Dialect.of(config)
