"""One user's work delays another's as little as it can, and never ends it."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from datetime import timedelta

import psycopg
import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from shamra.database import outages
from shamra.runs import dispatcher, execution, leases, parallel
from shamra.runs.dispatcher import Dispatcher
from shamra.runs.failures import problem_of
from shamra.runs.models import Run
from tests.conftest import ON_POSTGRESQL

pytestmark = pytest.mark.database
on_sqlite = pytest.mark.skipif(ON_POSTGRESQL, reason="Only SQLite has one lock for all")


@contextmanager
def locked_from_outside():
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def work(lease):
    """Replaced in each test."""


@pytest.fixture
def run_of(user, settings, monkeypatch):
    def make(handler):
        monkeypatch.setattr(f"{__name__}.work", handler)
        settings.SHAMRA_RUN_HANDLERS = {"test": f"{__name__}.work"}
        return Run.objects.create(user=user, kind="test")

    return make


@pytest.mark.parametrize("workers", [1, 2])
def test_users_take_turns_in_the_queue(user, admin_user, workers):
    Run.objects.bulk_create(Run(user=owner, kind="plan") for owner in [user] * 6 + [admin_user] * 3)
    queued, order = [], []
    feeder = Dispatcher(workers, lambda name, *task: queued.append(task))
    for _ in range(9):
        feeder.dispatch()
        (lease := leases.claim(*queued.pop(0))).finish()
        order.append(lease.run)
    assert [run.user for run in order] == [user, admin_user] * 3 + [user] * 3
    assert [run for run in order if run.user == user] == list(Run.objects.filter(user=user).order_by("pk"))


@on_sqlite
@pytest.mark.parametrize("holder", ["shamra", "another program"])
@pytest.mark.parametrize("write", ["transaction", "statement"])
def test_a_run_outwaits_a_lock_that_is_held_past_the_time_out(run_of, monkeypatch, holder, write):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    started, held, attempts = threading.Event(), threading.Event(), []

    def hold():
        started.wait(30)
        with transaction.atomic() if holder == "shamra" else locked_from_outside():
            held.set()
            time.sleep(0.25)

    def handler(lease):
        attempts.append(started.set() or held.wait(30))
        if write == "statement":
            return lease.renew()
        with lease.writing():
            pass

    run = run_of(handler)
    parallel.together([hold, lambda: execution.execute_here(run.pk)])
    assert (Run.objects.get().status, attempts) == ("done", [True])


def failing(cause):
    def fail(*arguments, **options):
        raise OperationalError(str(cause)) from cause

    return fail


@pytest.mark.parametrize(
    ("cause", "status"),
    [
        (psycopg.errors.DeadlockDetected(), "waiting"),
        (psycopg.errors.TooManyConnections(), "waiting"),
        (psycopg.OperationalError("The server closed the connection"), "waiting"),
        (sqlite3.OperationalError("database is locked"), "waiting"),
        (psycopg.errors.ProgramLimitExceeded(), "failed"),
        (sqlite3.OperationalError("no such table"), "failed"),
    ],
)
def test_a_passing_fault_of_the_database_puts_a_run_back_in_the_queue(run_of, monkeypatch, cause, status):
    monkeypatch.setattr(execution, "BUSY_SECONDS", 0)
    execution.execute_here(run_of(failing(cause)).pk)
    assert list(Run.objects.values_list("status", "crashes")) == [(status, 0)] and not outages.is_patient()


def test_a_full_disk_is_named(run_of):
    execution.execute_here(run_of(failing(psycopg.errors.DiskFull())).pk)
    assert problem_of(Run.objects.get()).message == "There is no room left on the disk."


def test_leases_that_nobody_could_renew_have_not_lapsed(user, monkeypatch):
    running, queued = (Run.objects.create(user=user, kind="plan") for _ in range(2))
    feeder = Dispatcher(2, lambda name, *task: None)
    feeder.send_heartbeat()
    lease = leases.claim(running.pk, leases.reserve(running.pk, feeder.name))
    leases.reserve(queued.pk, feeder.name)
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=16))
    feeder.last_heartbeat -= 26
    feeder.send_heartbeat()
    feeder.dispatch()
    assert not feeder.is_stuck() and dispatcher.workers_are_alive()
    lease.renew()

    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=16))
    monkeypatch.setattr(leases, "HELD_UP_SECONDS", 0)  # Where there is no dispatcher, the wait for a turn tells.
    leases.recover_lapsed()
    assert sorted(Run.objects.values_list("status", "crashes")) == [("queued", 0), ("running", 0)]


def test_a_caller_gives_silent_workers_time_before_it_takes_their_run(run_of, monkeypatch):
    run = run_of(lambda lease: None)
    leases.claim(run.pk, leases.reserve(run.pk, "held up"))
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=16))
    monkeypatch.setattr(leases, "HELD_UP_SECONDS", 600)
    assert not execution.wait_for(run.pk, 0.3) and Run.objects.get().crashes == 0

    monkeypatch.setattr(leases, "HELD_UP_SECONDS", 0.5)
    assert execution.wait_for(run.pk, 60) and Run.objects.get().status == "done"


@on_sqlite
def test_a_request_that_cannot_get_its_turn_is_told_so(api, pages, monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    connection.close()
    with locked_from_outside():
        refused = api.post("/api/v1/plans/", {"title": "Whale song"})
        page = pages.post("/plans/new/", {"title": "Whale song", "mode": "evidence", "kept_as": "1:topic"})
    connection.close()
    assert (refused.status_code, refused.json()["error_code"], refused["Retry-After"]) == (503, "database_busy", "5")
    assert page.status_code == 503 and "The database is busy." in page.text and "saved:1:topic" not in page.cookies
