"""What a model server says about itself."""

import re
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from shamra.llm import client
from shamra.llm.config import ModelConfig
from shamra.llm.failures import Cause, ModelError

TIMEOUT_SECONDS = 15  # Short, since someone is waiting and no text is generated.
MOST_MODELS, LONGEST_NAME = 1000, 200
MOST_SUGGESTED = 12
# Providers list every kind of model together, and do not say which is which.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|tts|whisper|transcribe|audio|realtime|image|dall-e|sora|veo-|babbage|davinci"
)


def model_names(config: ModelConfig) -> list[str]:
    """The chat models that the provider lists. On Azure a model goes by the name of its deployment."""
    config = replace(config, timeout=min(config.timeout, TIMEOUT_SECONDS))
    if config.azure:
        resource = config.base_url.removesuffix("/openai/v1")
        with suppress(ModelError):
            address = f"{resource}/openai/deployments?api-version=2022-12-01"
            return _names(client.fetch(replace(config, azure_version=""), address))
    return _names(client.fetch(config, "models"))


def _names(reply: Any) -> list[str]:
    try:
        listed = (reply["data"] if isinstance(reply, dict) else reply) or []
        names = {item["id"].removeprefix("models/") for item in listed[:MOST_MODELS]}  # Gemini's prefix.
    except (AttributeError, KeyError, TypeError):
        raise ModelError(Cause.NOT_A_MODEL) from None
    usable = (name for name in names if 0 < len(name) <= LONGEST_NAME and name.isprintable())
    return sorted(name for name in usable if not _NOT_FOR_CHAT.search(name.lower()))


def alternatives(config: ModelConfig) -> list[str]:
    """The provider's models, those most like the configured name first, to suggest when that is not found."""
    try:
        names = [name for name in model_names(config) if name != config.name]
    except ModelError:
        return []
    return sorted(names, key=lambda name: -SequenceMatcher(None, name, config.name).ratio())[:MOST_SUGGESTED]


def ollama_context(config: ModelConfig) -> int | None:
    """The context that Ollama really gives the model. It tells only for one that is loaded."""
    root = config.base_url.removesuffix("/v1")

    def loaded_model() -> Any:
        loaded = client.fetch(replace(config, timeout=min(config.timeout, TIMEOUT_SECONDS)), f"{root}/api/ps")["models"]
        return next((one for one in loaded if one["name"] in (config.name, f"{config.name}:latest")), None)

    with suppress(ModelError, AttributeError, KeyError, TypeError):
        if not (model := loaded_model()):
            client.fetch(config, f"{root}/api/generate", {"model": config.name, "stream": False})  # Loads it.
            model = loaded_model()
        return size if isinstance(size := model["context_length"], int) and size > 0 else None
    return None
