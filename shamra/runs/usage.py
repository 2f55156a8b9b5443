"""Gives a run its model, with every attempt logged."""

from dataclasses import asdict

from django.conf import settings

from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Attempt, Gateway
from shamra.runs.leases import Lease
from shamra.runs.models import UsageLog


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
