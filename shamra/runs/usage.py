"""Gives work its model, with every attempt logged."""

from dataclasses import asdict, replace

from django.conf import settings

from shamra.llm.embeddings import Embedder
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Attempt, Gateway
from shamra.runs.leases import Lease
from shamra.runs.models import UsageLog

QUERY_SECONDS = 10


def metered_model(lease: Lease, project_id: int) -> Gateway:
    if not settings.SHAMRA_MODEL:
        raise ModelError(Cause.NOT_CONFIGURED)

    def log(attempt: Attempt) -> None:
        # Outside the lease: an attempt is billed even if its run was cancelled meanwhile.
        UsageLog.objects.create(
            user_id=lease.run.user_id,
            project_id=project_id,
            run=lease.run,
            success=not attempt.error,
            **asdict(attempt),
        )

    return Gateway(settings.SHAMRA_MODEL, log, stop=lease.ended)


def metered_embedder(
    operation: str, user_id: int, project_id: int | None = None, *, waited_for: bool = False
) -> Embedder:
    """When someone is waiting, a failure is reported soon instead of retried."""
    if not (config := settings.SHAMRA_EMBEDDER):
        raise ModelError(Cause.NOT_CONFIGURED)

    def log(attempt: Attempt) -> None:
        UsageLog.objects.create(user_id=user_id, project_id=project_id, success=not attempt.error, **asdict(attempt))

    if waited_for:
        return Embedder(replace(config, timeout=min(config.timeout, QUERY_SECONDS)), operation, log, retries=0)
    return Embedder(config, operation, log)
