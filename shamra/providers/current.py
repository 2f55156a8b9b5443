"""The model and keys in use now. Nothing is cached, so a change applies at once on every machine."""

from dataclasses import replace

from django.conf import settings
from django.db import transaction

from shamra.llm.config import ModelConfig
from shamra.providers import keys
from shamra.providers.catalogue import PROVIDERS, SOURCES
from shamra.providers.models import ModelChoice


def model() -> ModelConfig | None:
    if settings.SHAMRA_MODEL or not (choice := ModelChoice.objects.first()):
        return settings.SHAMRA_MODEL
    key = keys.stored(keys.MODEL, choice.address) if choice.has_key else ""
    return config_of(choice, key) if key or not choice.has_key else None


def config_of(choice: ModelChoice, key: str) -> ModelConfig:
    config = PROVIDERS[choice.provider].config(settings.SHAMRA_MODEL_NAME or choice.name, choice.address, key)
    return replace(config, **{"context": choice.context or config.context, **settings.SHAMRA_MODEL_TUNING})


def calls_at_once() -> int | None:
    """How many model calls one plan may make at once. None means no limit."""
    if settings.SHAMRA_MODEL_CONCURRENCY or settings.SHAMRA_MODEL:
        return settings.SHAMRA_MODEL_CONCURRENCY
    return 1 if ModelChoice.objects.filter(one_at_a_time=True).exists() else None


def source_key(name: str) -> str:
    source = SOURCES.get(name)
    return (source.fixed_key or keys.stored(name, source.address)) if source else ""


@transaction.atomic
def connect(choice: ModelChoice, key: str) -> None:
    choice.pk, choice.has_key = 1, bool(key)
    keys.store(keys.MODEL, choice.address, key)  # First, since its lock guards the choice too.
    choice.save()


@transaction.atomic
def disconnect() -> None:
    keys.store(keys.MODEL, "", "")
    ModelChoice.objects.all().delete()
