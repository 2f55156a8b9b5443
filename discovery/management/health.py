"""The checks of `shamra doctor`. Each tries one part of the installation, and says what to do if it fails."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.db.models.expressions import RawSQL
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

Outcome = tuple[str, ...]  # A status, a message and, unless all is well, what to do about it.


@dataclass
class Check:
    name: str
    label: str
    status: str  # `ok`, `failed`, or `note` for a missing part that Shamra can work without.
    message: str
    remediation: str = ""


def examine() -> list[Check]:
    """It costs one short call to each model, and one search of each source."""
    remote = [name for name in registry.enabled() if name != "library"]
    with ThreadPoolExecutor(len(remote) or 1) as pool:
        answers = pool.map(_try_source, remote)
        checks = [
            Check("database", _("Database"), *_database()),
            Check("workers", _("Workers"), *_workers()),
            Check("index", _("Index"), *_index()),
            Check("model", _("Model"), *_model()),
            Check("embeddings", _("Search by meaning"), *_embedder()),
            *(_source(answer.name, registry.label(answer.name), answer.error) for answer in answers),
        ]
    return [*checks, _doi_org()] if doi_org.is_enabled() else checks


def _database() -> Outcome:
    with connection.cursor() as cursor:
        [result] = cursor.execute("SELECT 'ok'" if is_shared() else "PRAGMA quick_check(1)").fetchone()
    if result != "ok":
        return "failed", result, _("Stop Shamra, and use `shamra restore`.")
    return "ok", f"{connection.display_name}: {connection.settings_dict['NAME']}"


def _workers() -> Outcome:
    if workers_are_alive():
        return "ok", _("They are running.")
    return "note", _("None is running."), _("Pages and the API need `shamra serve` or `shamra worker`.")


def _not_indexed(count: int) -> Outcome:
    return "note", _("Papers not indexed yet: %(count)s.") % {"count": count}, _("Run `shamra reindex`.")


def _index() -> Outcome:
    papers = Paper.objects.count()
    try:
        if cluster := upkeep.cluster():
            missing = upkeep.unsent() if cluster.is_built(upkeep.BRIEF_SECONDS) else papers
        else:
            missing = Paper.objects.exclude(pk__in=RawSQL("SELECT rowid FROM discovery_index", [])).count()
    except Problem as problem:
        return "failed", problem.message, problem.remediation
    return _not_indexed(missing) if missing else ("ok", _("Papers indexed: %(count)s") % {"count": papers})


def _model() -> Outcome:
    if not (config := current.model()):
        return "note", *map(str, EXPLANATIONS["model_not_configured"])
    try:
        try_model(config, owner().pk)
    except ModelError as error:
        problem = explained(error.cause, error.detail)
        return "failed", problem.message, problem.remediation
    return "ok", config.name


def _embedder() -> Outcome:
    if not (config := settings.SHAMRA_EMBEDDER):
        return "note", _("It is off."), _("Set SHAMRA_EMBEDDING_MODEL to turn it on.")
    try:
        spaces.check_model("doctor")
    except ModelError as error:
        return "failed", explained(error.cause, error.detail).message, _("Check the SHAMRA_EMBEDDING settings.")
    return _not_indexed(waiting) if (waiting := vectors.waiting().count()) else ("ok", config.name)


def _try_source(name: str) -> Answer:
    try:
        return ask(registry.build(name, 0), Query("education", limit=1, fresh=True))
    finally:
        connection.close()


def _doi_org() -> Check:
    try:
        doi_org.is_registered("10.1000/1")
    except SourceError as error:
        return _source("doi", doi_org.LABEL, error.code)
    return _source("doi", doi_org.LABEL, "")


def _source(name: str, label: str, error: str) -> Check:
    if not error:
        return Check(name, label, "ok", _("It answers."))
    message = _("The search of %(source)s failed: %(reason)s.") % {"source": label, "reason": registry.FAILURES[error]}
    if error in ("bad_key", "budget_spent", "no_searches", "rate_limited") and name in SOURCES:
        advice = _("Enter its key under “Connect a model” or in %(name)s, or try again later.")
        return Check(name, label, "failed", message, advice % {"name": SOURCES[name].setting})
    advice = _("Check the network and %(name)s, or leave the source out of SHAMRA_SOURCES.")
    return Check(name, label, "failed", message, advice % {"name": f"SHAMRA_{name.upper()}_URL"})
