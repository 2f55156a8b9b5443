"""Gives work its model, with every attempt logged."""

from collections.abc import Callable
from dataclasses import asdict, replace

from django.conf import settings

from shamra.llm.embeddings import Embedder
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Attempt, Gateway
from shamra.runs.leases import Lease
from shamra.runs.models import Run, UsageLog

QUERY_SECONDS = 10


def logger_for(user_id: int, project_id: int | None = None, run: Run | None = None) -> Callable[[Attempt], None]:
    """Outside any lease: an attempt is billed even if its run was cancelled meanwhile."""

    def log(attempt: Attempt) -> None:
        UsageLog.objects.create(
            user_id=user_id, project_id=project_id, run=run, success=not attempt.error, **asdict(attempt)
        )

    return log


def metered_model(lease: Lease, project_id: int | None) -> Gateway:
    if not settings.SHAMRA_MODEL:
        raise ModelError(Cause.NOT_CONFIGURED)
    log = logger_for(lease.run.user_id, project_id, lease.run)
    return Gateway(settings.SHAMRA_MODEL, log, lease.ended, settings.SHAMRA_MODEL_CONCURRENCY)


def metered_embedder(
    operation: str, user_id: int, project_id: int | None = None, *, waited_for: bool = False
) -> Embedder:
    """When someone is waiting, a failure is reported soon instead of retried."""
    if not (config := settings.SHAMRA_EMBEDDER):
        raise ModelError(Cause.NOT_CONFIGURED)
    log = logger_for(user_id, project_id)
    if waited_for:
        return Embedder(replace(config, timeout=min(config.timeout, QUERY_SECONDS)), operation, log, retries=0)
    return Embedder(config, operation, log)
