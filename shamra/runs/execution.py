"""Carries out a run, in a worker or in the process that waits for it."""

import logging
import threading
import time

from django.conf import settings
from django.db import OperationalError, connection
from django.utils import translation
from django.utils.module_loading import import_string

from shamra.database import outages
from shamra.database.connections import is_shared
from shamra.llm.failures import ModelError
from shamra.runs import leases
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.models import Run

logger = logging.getLogger(__name__)
BUSY_SECONDS = 1  # The wait before trying a busy database again.
_inline_runs = threading.Semaphore(3)  # Runs that a web process may do when no worker is alive.


@outages.patiently()
def execute(run_id: int, token: str) -> None:
    if not (lease := leases.claim(run_id, token)):
        return
    try:
        with translation.override(None):  # What a run stores must not depend on who happens to execute it.
            import_string(settings.SHAMRA_RUN_HANDLERS[lease.run.kind])(lease)
        lease.finish()
    except leases.LeaseLost:
        pass
    except ModelError as error:
        lease.finish(error.cause, error.detail)
    except Exception as error:
        if outages.is_busy(error):
            logger.warning("Run %s met a busy database, and will go on: %s", run_id, error)
            _hand_back(lease)
        elif outages.has_no_room(error):
            logger.error("Run %s stopped, for the disk is full: %s", run_id, error)
            lease.finish("disk_full")
        else:
            logger.exception("Run %s failed", run_id)
            lease.finish("internal_error")
    finally:
        lease.ended.set()


def _hand_back(lease: leases.Lease) -> None:
    lease.ended.set()
    while True:
        connection.close()
        time.sleep(BUSY_SECONDS)
        try:
            return lease.hand_back()
        except OperationalError as error:
            if not outages.is_busy(error):
                raise


@outages.patiently()
def execute_here(run_id: int) -> None:
    """Does nothing if the run is already taken."""
    if token := leases.reserve(run_id, holder="caller"):
        execute(run_id, token)


def wait_for(run_id: int, seconds: float) -> bool:
    """Wait until the run ends, doing the work here if no worker would. False if time ran out."""
    started = workers_seen = time.monotonic()
    while Run.objects.filter(pk=run_id, status__in=Run.ACTIVE).exists():
        if (waited := time.monotonic() - started) > seconds:
            return False
        if workers_are_alive():
            workers_seen = time.monotonic()
        elif _inline_runs.acquire(blocking=False):
            try:
                if time.monotonic() - workers_seen > leases.HELD_UP_SECONDS:  # They may just be blocked.
                    with outages.patiently():
                        leases.recover_lapsed()
                execute_here(run_id)
            finally:
                _inline_runs.release()
            if not Run.objects.filter(pk=run_id, status__in=Run.ACTIVE).exists():
                break
        if not connection.in_atomic_block and (is_shared() or waited > 3):
            connection.close()  # Pages need the pool's connections.
        time.sleep(min(0.1 + waited / 10, 0.7))
    return True
