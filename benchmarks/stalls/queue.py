"""On a real server with 2 workers: a plan behind another user's 60, and a plan whose database is held for 26 s."""

import time

from django.contrib.auth.models import User
from django.db import connection, transaction

from benchmarks import servers
from discovery import demo
from research_plans import services
from research_plans.models import Project
from shamra.database.connections import is_shared
from shamra.runs import leases
from shamra.runs.execution import wait_for
from shamra.runs.models import Run, UsageLog

AHEAD, HELD_SECONDS = 60, 26


def _start(user: User, mode: str) -> int:
    return services.generate(user, services.PlanRequest(demo.TOPICS[0], mode=mode), Project.Origin.API).run_id or 0


def main() -> None:
    demo.load()
    eager, other = (User.objects.create(username=name) for name in ("eager", "other"))
    with servers.serving(2):
        for _ in range(AHEAD):
            _start(eager, "quick")
        done = Run.objects.filter(user=eager, status=Run.Status.DONE)
        before, run = done.count(), Run.objects.filter(pk=_start(other, "quick"))
        while run.filter(status=Run.Status.WAITING).exists():
            time.sleep(0.05)
        print(f"Of {AHEAD - before} plans ahead of it, {done.count() - before} ended before another user's first began")
        leases.cancel_all(eager.pk)

        run_id = _start(other, "agents")
        while not UsageLog.objects.filter(run=run_id, operation="write").exists():
            time.sleep(0.1)
        with transaction.atomic(), connection.cursor() as cursor:
            if is_shared():
                cursor.execute("LOCK TABLE runs_run, runs_cluster, runs_reservation IN EXCLUSIVE MODE")
            time.sleep(HELD_SECONDS)
        wait_for(run_id, 120)
        ended, failed = Run.objects.get(pk=run_id), UsageLog.objects.filter(run=run_id, success=False).count()
        print(f"Held for {HELD_SECONDS} s, a plan is {ended.status}: {ended.crashes} restarts, {failed} calls lost")
