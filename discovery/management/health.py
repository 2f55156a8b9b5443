"""Tries each part of an installation for real, and says what to do about one that fails."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from discovery.indexes import spaces, upkeep, vectors
from discovery.models import Paper
from discovery.queries.query import Query
from discovery.sources import doi_org, registry
from discovery.sources.answers import Answer, ask
from discovery.sources.protocol import SourceError
from shamra.accounts.services import owner
from shamra.database.connections import is_shared
from shamra.errors import Problem
from shamra.llm.failures import ModelError
from shamra.providers import current
from shamra.providers.catalogue import SOURCES
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import EXPLANATIONS, explained
from shamra.runs.usage import try_model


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
        checks = [_database(), _workers(), _index(), _model(), _embedder(), *map(_source, answers)]
    return [*checks, _doi_org()] if doi_org.is_enabled() else checks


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
    if not (config := current.model()):
        return Check("model", _("Model"), "note", *map(str, EXPLANATIONS["model_not_configured"]))
    try:
        try_model(config, owner().pk)
    except ModelError as error:
        problem = explained(error.cause, error.detail)
        return Check("model", _("Model"), "failed", problem.message, problem.remediation)
    return Check("model", _("Model"), "ok", config.name)


def _embedder() -> Check:
    name, label = "embeddings", _("Search by meaning")
    if not (config := settings.SHAMRA_EMBEDDER):
        return Check(name, label, "note", _("It is off."), _("Set SHAMRA_EMBEDDING_MODEL to turn it on."))
    try:
        spaces.check_model("doctor")
    except ModelError as error:
        message = explained(error.cause, error.detail).message
        return Check(name, label, "failed", message, _("Check the SHAMRA_EMBEDDING settings."))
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


def _doi_org() -> Check:
    answer = Answer("doi")
    try:
        doi_org.is_registered("10.1000/1")
    except SourceError as error:
        answer.error = error.code
    return _source(answer, doi_org.LABEL)


def _source(answer: Answer, label: str = "") -> Check:
    name, label = answer.name, label or registry.label(answer.name)
    if not answer.error:
        return Check(name, label, "ok", _("It answers."))
    message = _("The search of %(source)s failed: %(reason)s.") % {
        "source": label,
        "reason": registry.FAILURES[answer.error],
    }
    if answer.error in ("bad_key", "budget_spent", "no_searches", "rate_limited") and name in SOURCES:
        advice = _("Enter its key under “Connect a model” or in %(name)s, or try again later.")
        return Check(name, label, "failed", message, advice % {"name": SOURCES[name].setting})
    advice = _("Check the network and %(name)s, or leave the source out of SHAMRA_SOURCES.")
    return Check(name, label, "failed", message, advice % {"name": f"SHAMRA_{name.upper()}_URL"})
