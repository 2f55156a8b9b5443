"""Which model to call, and how."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from shamra.environment import Environment

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-6-luna"
OLLAMA_CONTEXT = 4096  # Ollama's default. It may silently cut a longer prompt.
CAP_FIELDS = ("max_completion_tokens", "max_tokens")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
NO_EFFORT = "omit"


@dataclass(frozen=True)
class ModelConfig:
    name: str
    base_url: str
    api_key: str = field(default="", repr=False)
    azure: bool = False
    azure_version: str = ""  # Empty for Azure's v1 API.
    ollama: bool = False
    cap_field: str = "max_tokens"
    timeout: float = 300
    temperature: float | None = None
    context: int | None = None
    reasoning: str = EFFORTS[0]  # The lowest reasoning effort to ask for.


def compatible(name: str, url: str, key: str = "", *, ollama: bool = False) -> ModelConfig:
    """The configuration for OpenAI, or for any server with its API."""
    azure, ollama = bool(re.match(r"https?://[^/]+\.azure\.com(:\d+)?(/|$)", url)), ollama or ":11434/" in url
    # Ollama silently ignores the newer field, and every other compatible server takes the older one.
    cap_field = "max_completion_tokens" if url == OPENAI_URL or azure else "max_tokens"
    context = OLLAMA_CONTEXT if ollama else None
    return ModelConfig(name, url, key, azure=azure, ollama=ollama, cap_field=cap_field, context=context)


def on_azure(deployment: str, endpoint: str, key: str, version: str = "") -> ModelConfig:
    resource, dated = endpoint.removesuffix("/v1").removesuffix("/openai"), version[:1].isdigit()
    return ModelConfig(
        name=deployment,
        base_url=resource if dated else f"{resource}/openai/v1",
        api_key=key,
        azure=True,
        azure_version=version if dated else "",
        cap_field="max_tokens" if dated and version < "2024-09-01" else "max_completion_tokens",
    )


def model_tuning(env: Environment) -> dict[str, Any]:
    """The fields of a ModelConfig that the environment sets. They also apply to a model from the set-up page."""
    given = {
        "cap_field": next(iter(env.items("SHAMRA_MODEL_CAP_FIELD", CAP_FIELDS)), None),
        "timeout": env.number("SHAMRA_MODEL_TIMEOUT", minimum=0.1),
        "temperature": env.number("SHAMRA_MODEL_TEMPERATURE", minimum=0),
        "context": int(env.number("SHAMRA_MODEL_CONTEXT", minimum=1024) or 0) or None,
        "reasoning": next(iter(env.items("SHAMRA_MODEL_REASONING", (*EFFORTS, NO_EFFORT))), None),
    }
    return {name: value for name, value in given.items() if value is not None}


def model_config(env: Environment) -> ModelConfig | None:
    """The model that the environment connects, if any."""
    if endpoint := env.url("AZURE_OPENAI_ENDPOINT"):
        deployment = env.text("AZURE_OPENAI_DEPLOYMENT") or env.text("SHAMRA_MODEL")
        deployment = deployment or env.require("AZURE_OPENAI_DEPLOYMENT", "AZURE_OPENAI_ENDPOINT")
        key = env.require("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT")
        config = on_azure(deployment, endpoint, key, env.text("AZURE_OPENAI_API_VERSION"))
    elif env.text("OPENAI_API_KEY") or env.text("OPENAI_BASE_URL"):
        url = env.url("OPENAI_BASE_URL", OPENAI_URL)
        config = compatible(env.text("SHAMRA_MODEL", DEFAULT_MODEL), url, env.text("OPENAI_API_KEY"))
    else:
        return None
    return replace(config, **model_tuning(env))


def embedding_config(env: Environment, chat: ModelConfig | None) -> ModelConfig | None:
    """The embedding model. It defaults to the chat model's provider, whose key is never sent to another address."""
    name, url = env.text("SHAMRA_EMBEDDING_MODEL"), env.url("SHAMRA_EMBEDDING_BASE_URL")
    key = env.text("SHAMRA_EMBEDDING_API_KEY")
    if not name:
        if url:
            env.require("SHAMRA_EMBEDDING_MODEL", "SHAMRA_EMBEDDING_BASE_URL")
        return None
    if chat and url in ("", chat.base_url):
        return replace(chat, name=name, api_key=key or chat.api_key)
    if not url:
        env.require("SHAMRA_EMBEDDING_BASE_URL", "SHAMRA_EMBEDDING_MODEL")
    return ModelConfig(name, url, key, timeout=env.number("SHAMRA_MODEL_TIMEOUT", minimum=0.1) or ModelConfig.timeout)
