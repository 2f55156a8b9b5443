import gc
import threading
from functools import partial

import pytest
from django.contrib.auth.models import Group, User
from django.db import OperationalError, connection, transaction

from shamra.database import locks
from shamra.database.transactions import brief
from shamra.runs import parallel
from tests.conftest import ON_POSTGRESQL

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.database]


@pytest.mark.parametrize(
    "lock", [lambda user: locks.name("groups", 1), lambda user: locks.hold(User.objects.filter(pk=user.pk))]
)
def test_transactions_on_one_subject_take_turns(user, lock):
    def add_the_next():
        with transaction.atomic():
            lock(user)
            Group.objects.create(name=str(Group.objects.count()))

    parallel.together([add_the_next] * 20)
    assert Group.objects.count() == 20


@pytest.mark.skipif(not ON_POSTGRESQL, reason="SQLite has one writer at a time")
def test_transactions_on_different_subjects_run_side_by_side(user, admin_user):
    both_inside = threading.Barrier(2, timeout=30)

    def change(owner):
        with transaction.atomic():
            locks.hold(User.objects.filter(pk=owner.pk))
            locks.name("library", owner.pk)
            return both_inside.wait()

    assert sorted(parallel.together([partial(change, user), partial(change, admin_user)])) == [0, 1]


@pytest.mark.skipif(ON_POSTGRESQL, reason="There the server ends a transaction that stands still")
def test_one_that_stands_still_makes_the_next_fail_and_not_hang(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.2)
    began, resume = threading.Event(), threading.Event()

    def stand_still():
        with transaction.atomic():
            began.set()
            resume.wait(30)

    def try_meanwhile():
        began.wait(30)
        with pytest.raises(OperationalError), transaction.atomic():
            pass
        resume.set()

    parallel.together([stand_still, try_meanwhile])
    monkeypatch.undo()
    with transaction.atomic():  # The turn that was given up is not kept.
        assert Group.objects.create(name="After")


def test_garbage_is_collected_after_a_brief_transaction_even_if_it_fails(db):
    with pytest.raises(ZeroDivisionError), brief():
        assert connection.in_atomic_block and not gc.isenabled()
        raise ZeroDivisionError
    assert gc.isenabled()


def test_garbage_waits_for_the_outermost_brief_transaction(db):
    with brief():
        with brief():
            pass
        assert not gc.isenabled()
    assert gc.isenabled()
