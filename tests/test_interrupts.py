import signal
import threading

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models import F

from shamra.runs import parallel
from shamra.runs.models import Run
from tests.conftest import ENGLISH_TOPIC

pytestmark = pytest.mark.database


def interrupt_before_the_rows_are_read(execute, sql, params, many, context):
    """Once, while the run is under way, and just after another thread has written."""
    running = Run.objects.filter(status=Run.Status.RUNNING)
    if connection.in_atomic_block or not sql.startswith("SELECT") or parallel.together([running.exists]) == [False]:
        return execute(sql, params, many, context)
    connection.execute_wrappers[0] = lambda execute, *query: execute(*query)
    execute(f"SELECT id FROM {Run._meta.db_table}", None, many, context)
    parallel.together([lambda: running.update(crashes=F("crashes") + 1)])
    raise KeyboardInterrupt


@pytest.fixture
def as_if_the_process_ended(library, model):
    """The commands leave their threads and their signal handler for the exit to clear."""
    before, on_termination = set(threading.enumerate()), signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, on_termination)
    model.released.set()
    while working := [t for t in set(threading.enumerate()) - before if t.name.endswith("(work)") and t.is_alive()]:
        working[0].join()


@pytest.mark.parametrize("command", ["plan", "search"])
def test_ctrl_c_in_the_middle_of_a_query_cancels_the_run(as_if_the_process_ended, model, command):
    model.rule = lambda request: model.hold() if command == "plan" else None
    with connection.execute_wrapper(interrupt_before_the_rows_are_read), pytest.raises(SystemExit, match="1"):
        call_command(command, ENGLISH_TOPIC)
    assert Run.objects.get().status == Run.Status.CANCELLED
