"""Builds requests in the form that a server accepts, learning from what it refuses."""

import json
import re
from dataclasses import dataclass, field
from functools import cache

from shamra.llm.config import CAP_FIELDS, ModelConfig
from shamra.llm.failures import Cause, ModelError
from shamra.llm.prompts import Prompt
from shamra.llm.protocol import Json
from shamra.llm.schemas import without_bounds

_SCHEMA_WORDS = re.compile("response_format|json_schema|json_object|schema|grammar|structured output")


@dataclass
class Dialect:
    config: ModelConfig
    context: int | None
    refused: set[str] = field(default_factory=set)

    def body(self, prompt: Prompt, cap: int, schema: Json | None, spell_out_schema: bool, stream: bool = False) -> Json:
        body: Json = {"model": self.config.name}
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
        if part == "json_schema" and re.search("m(in|ax)(items|length|imum)", error.detail.lower()):
            schema = sent["response_format"]["json_schema"]["schema"]
            part = "bounds" if schema != without_bounds(schema) else part
        # A passing server fault may mention anything, but some servers do fail on a schema with a 500.
        if not part or (error.cause == Cause.SERVER_ERROR and not part.startswith("json_")):
            return False
        self.refused.add(part)
        return True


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
    return Dialect(config, config.context)
