"""Tries each part of an installation for real, and says what to do about one that fails."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from discovery import upkeep
from discovery.indexes import vectors
from discovery.models import Paper
from discovery.queries import Query
from discovery.search import Answer, ask
from discovery.sources import registry
from shamra.accounts.services import owner
from shamra.database.connections import is_shared
from shamra.errors import Problem
from shamra.llm.failures import ModelError
from shamra.llm.prompts import Prompt
from shamra.runs.admission import Caller
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import EXPLANATIONS
from shamra.runs.usage import metered, metered_embedder

KEYS = {"openalex": "OPENALEX_API_KEY", "semantic_scholar": "SEMANTIC_SCHOLAR_API_KEY", "pubmed": "NCBI_API_KEY"}
KEYS |= {"google_scholar": "SERPAPI_API_KEY"}
MODEL_SECONDS = 60


@dataclass
class Check:
    name: str
    label: str
    status: str  # `ok`, `note` for what works without it, or `failed`.
    message: str
    remediation: str = ""


def examine() -> list[Check]:
    """It costs one short call to each model, and one search of each source."""
    remote = [name for name in registry.enabled() if name != "library"]
    with ThreadPoolExecutor(len(remote) or 1) as pool:
        answers = pool.map(_try_source, remote)
        return [_database(), _workers(), _index(), _model(), _embedder(), *map(_source, answers)]


def _database() -> Check:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 'ok'" if is_shared() else "PRAGMA quick_check(1)")
        [result] = cursor.fetchone()
    if result != "ok":
        return Check("database", _("Database"), "failed", result, _("Stop Shamra, and use `shamra restore`."))
    return Check("database", _("Database"), "ok", f"{connection.display_name}: {connection.settings_dict['NAME']}")


def _workers() -> Check:
    if workers_are_alive():
        return Check("workers", _("Workers"), "ok", _("They are running."))
    return Check(
        "workers",
        _("Workers"),
        "note",
        _("None is running."),
        _("Pages and the API need `shamra serve` or `shamra worker`."),
    )


def _index() -> Check:
    papers, advice = Paper.objects.count(), _("Run `shamra reindex`.")
    try:
        if cluster := upkeep.cluster():
            missing = upkeep.unsent() if cluster.is_built(upkeep.BRIEF_SECONDS) else papers
        else:
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT count(*) FROM discovery_paper WHERE id NOT IN (SELECT rowid FROM discovery_index)"
                )
                [missing] = cursor.fetchone()
    except Problem as problem:
        return Check("index", _("Index"), "failed", problem.message, problem.remediation)
    if missing:
        return Check("index", _("Index"), "note", _("Papers not indexed yet: %(count)s.") % {"count": missing}, advice)
    return Check("index", _("Index"), "ok", _("Papers indexed: %(count)s") % {"count": papers})


def _model() -> Check:
    if not (config := settings.SHAMRA_MODEL):
        return Check("model", _("Model"), "note", *map(str, EXPLANATIONS["model_not_configured"]))
    config = replace(config, timeout=min(config.timeout, MODEL_SECONDS))
    prompt = Prompt("doctor", "You are being tested.", "", request="Say that you are ready, in about 5 words.")
    try:
        metered(config, Caller(owner().pk), threading.Event(), MODEL_SECONDS).write(prompt, 5, lambda content: None)
    except ModelError as error:
        return Check("model", _("Model"), "failed", *map(str, EXPLANATIONS[error.cause]))
    return Check("model", _("Model"), "ok", config.name)


def _embedder() -> Check:
    name, label = "embeddings", _("Search by meaning")
    if not (config := settings.SHAMRA_EMBEDDER):
        return Check(name, label, "note", _("It is off."), _("Set SHAMRA_EMBEDDING_MODEL to turn it on."))
    try:
        metered_embedder("doctor", owner().pk, waited_for=True).embed(["test"])
    except ModelError as error:
        return Check(
            name, label, "failed", str(EXPLANATIONS[error.cause][0]), _("Check the SHAMRA_EMBEDDING settings.")
        )
    if waiting := vectors.waiting().count():
        return Check(
            name,
            label,
            "note",
            _("Papers not indexed yet: %(count)s.") % {"count": waiting},
            _("Run `shamra reindex`."),
        )
    return Check(name, label, "ok", config.name)


def _try_source(name: str) -> Answer:
    try:
        return ask(registry.build(name, 0), Query("education", limit=1, fresh=True))
    finally:
        connection.close()


def _source(answer: Answer) -> Check:
    name, label = answer.name, str(registry.LABELS[answer.name])
    if not answer.error:
        return Check(name, label, "ok", _("It answers."))
    message = _("The search of %(source)s failed: %(reason)s.") % {
        "source": label,
        "reason": registry.FAILURES[answer.error],
    }
    if answer.error in ("bad_key", "budget_spent", "no_searches", "rate_limited") and name in KEYS:
        return Check(
            name, label, "failed", message, _("Set or correct %(name)s, or try again later.") % {"name": KEYS[name]}
        )
    advice = _("Check the network and %(name)s, or leave the source out of SHAMRA_SOURCES.")
    return Check(name, label, "failed", message, advice % {"name": f"SHAMRA_{name.upper()}_URL"})
