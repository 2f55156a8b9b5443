import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from shamra.llm.failures import Cause, ModelError
from shamra.runs import leases, parallel
from shamra.runs.dispatcher import Dispatcher, workers_are_alive
from shamra.runs.failures import EXPLANATIONS
from shamra.runs.models import Run

pytestmark = pytest.mark.database


@pytest.fixture
def run(user):
    return Run.objects.create(user=user, kind="plan")


def take(run):
    return leases.claim(run.pk, leases.reserve(run.pk, "test"))


def lapse():
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.recover_lapsed()


def test_a_task_delivered_twice_is_claimed_once(run):
    token = leases.reserve(run.pk, "test")
    assert leases.reserve(run.pk, "other") is None
    assert leases.claim(run.pk, token)
    assert leases.claim(run.pk, token) is None


def test_a_write_with_an_old_token_is_refused(run):
    old = take(run)
    lapse()
    new = take(run)
    with pytest.raises(leases.LeaseLost), old.writing():
        pass
    old.finish("internal_error")
    new.finish()
    assert Run.objects.get().status == "done"


def test_three_crashes_fail_the_run_but_a_planned_stop_is_no_crash(run):
    take(run)
    leases.release("test")
    for expected in ("waiting", "waiting", "failed"):
        take(run)
        lapse()
        assert Run.objects.get().status == expected
    assert Run.objects.get().error_code == "worker_crashed"


def test_a_silent_call_keeps_its_lease_and_ends_when_cancelled(run, monkeypatch):
    monkeypatch.setattr(parallel, "FLUSH_SECONDS", 0.01)
    lease, expiries = take(run), []

    def flush():
        expiries.append(Run.objects.get().lease_until)
        if len(expiries) == 2:
            leases.cancel(run)

    with pytest.raises(leases.LeaseLost):
        parallel.side_by_side(lease, [parallel.Task(lease.ended.wait, print)], flush=flush)
    lease.ended.set()
    assert lease.run.lease_until < expiries[0] < expiries[1]


def test_a_long_computation_keeps_its_lease_with_no_transaction_open(run, monkeypatch):
    monkeypatch.setattr(parallel, "FLUSH_SECONDS", 0.01)
    lease, renewed, in_transaction = take(run), threading.Event(), []

    def watch(execute, *query):
        in_transaction.append(connection.in_atomic_block)
        renewed.set()
        return execute(*query)

    with connection.execute_wrapper(watch):
        assert parallel.call(lease, lambda: renewed.wait(60))
    assert not in_transaction[0] and Run.objects.get().lease_until > lease.run.lease_until


def test_a_late_renewal_shortens_no_lease(run):
    lease, later = take(run), timezone.now() + 2 * leases.LEASE
    Run.objects.update(lease_until=later)
    lease.renew()
    assert Run.objects.get().lease_until == later


@pytest.mark.parametrize(("cause", "saved"), [(Cause.FILTERED, ["a", "c"]), (Cause.NO_CREDIT, ["a"])])
def test_after_a_failure_only_calls_that_could_succeed_are_made(run, cause, saved):
    def fail():
        raise ModelError(cause)

    results = []
    tasks = [parallel.Task(does, results.append) for does in (lambda: "a", fail, lambda: "c")]
    with pytest.raises(ModelError):
        parallel.side_by_side(take(run), tasks, limit=1)
    assert results == saved


def test_the_dispatcher_feeds_only_free_workers_and_notices_a_run_left_unclaimed(user):
    runs, queued = [Run.objects.create(user=user, kind="plan") for _ in range(3)], []
    dispatcher = Dispatcher(2, lambda name, *task: queued.append(task))
    dispatcher.dispatch()
    dispatcher.dispatch()
    assert [run_id for run_id, _ in queued] == [runs[0].pk, runs[1].pk]
    leases.claim(*queued[0]).finish()
    dispatcher.dispatch()
    assert len(queued) == 3 and not dispatcher.is_stuck()
    Run.objects.update(lease_until=timezone.now() + timedelta(seconds=2))
    assert dispatcher.is_stuck()
    dispatcher.send_heartbeat()
    assert workers_are_alive()
    dispatcher.retire()
    assert not workers_are_alive() and Run.objects.filter(status="waiting").count() == 2


def test_every_cause_has_an_explanation():
    assert set(Cause) - set(EXPLANATIONS) == {Cause.STOPPED}
