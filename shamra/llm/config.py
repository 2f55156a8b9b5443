"""Which model to call, and how."""

from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from shamra.environment import Environment

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-5-mini"
OLLAMA_CONTEXT = 4096  # Its default, past which it may cut a prompt without a word.
CAP_FIELDS = ("max_completion_tokens", "max_tokens")


@dataclass(frozen=True)
class ModelConfig:
    name: str
    base_url: str
    api_key: str = field(default="", repr=False)
    azure: bool = False
    azure_version: str = ""  # Empty for Azure's v1 API.
    cap_field: str = "max_tokens"
    timeout: float = 300
    temperature: float | None = None
    context: int | None = None


def model_config(env: Environment) -> ModelConfig | None:
    """The configured model, or None when there is none."""
    if endpoint := env.url("AZURE_OPENAI_ENDPOINT"):
        config = _azure(env, endpoint)
    elif env.text("OPENAI_API_KEY") or env.text("OPENAI_BASE_URL"):
        config = _openai(env)
    else:
        return None
    return replace(
        config,
        cap_field=next(iter(env.items("SHAMRA_MODEL_CAP_FIELD", CAP_FIELDS)), config.cap_field),
        timeout=env.number("SHAMRA_MODEL_TIMEOUT", minimum=0.1) or config.timeout,
        temperature=env.number("SHAMRA_MODEL_TEMPERATURE", minimum=0),
        context=int(env.number("SHAMRA_MODEL_CONTEXT", minimum=1024) or 0) or config.context,
    )


def _openai(env: Environment) -> ModelConfig:
    url = env.url("OPENAI_BASE_URL", OPENAI_URL)
    azure = not env.problems and (urlsplit(url).hostname or "").endswith(".azure.com")
    # Ollama silently ignores the newer field, and every other compatible server takes the older one.
    cap_field = "max_completion_tokens" if url == OPENAI_URL or azure else "max_tokens"
    name = env.text("SHAMRA_MODEL", DEFAULT_MODEL)
    context = OLLAMA_CONTEXT if ":11434/" in url else None
    return ModelConfig(name, url, env.text("OPENAI_API_KEY"), azure=azure, cap_field=cap_field, context=context)


def _azure(env: Environment, endpoint: str) -> ModelConfig:
    resource = endpoint.removesuffix("/v1").removesuffix("/openai")
    version = env.text("AZURE_OPENAI_API_VERSION")
    dated = version[:1].isdigit()
    deployment = env.text("AZURE_OPENAI_DEPLOYMENT") or env.text("SHAMRA_MODEL")
    return ModelConfig(
        name=deployment or env.require("AZURE_OPENAI_DEPLOYMENT", "AZURE_OPENAI_ENDPOINT"),
        base_url=resource if dated else f"{resource}/openai/v1",
        api_key=env.require("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"),
        azure=True,
        azure_version=version if dated else "",
        cap_field="max_tokens" if dated and version < "2024-09-01" else "max_completion_tokens",
    )


def embedding_config(env: Environment, chat: ModelConfig | None) -> ModelConfig | None:
    """By default at the chat model's provider, whose key is never sent to another address."""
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
