import threading

import pytest
from django.contrib.auth.models import Group
from django.db import OperationalError, connection, transaction

from shamra.runs import parallel
from tests.conftest import ON_POSTGRESQL

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.database]


def test_transactions_that_check_and_then_write_take_turns():
    def add_the_next():
        with transaction.atomic():
            Group.objects.create(name=str(Group.objects.count()))

    parallel.together([add_the_next] * 20)
    assert Group.objects.count() == 20


@pytest.mark.skipif(ON_POSTGRESQL, reason="There the server ends a transaction that stands still")
def test_one_that_stands_still_makes_the_next_fail_and_not_hang(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.2)
    began, go_on = threading.Event(), threading.Event()

    def stand_still():
        with transaction.atomic():
            began.set()
            go_on.wait(30)

    def try_meanwhile():
        began.wait(30)
        with pytest.raises(OperationalError), transaction.atomic():
            pass
        go_on.set()

    parallel.together([stand_still, try_meanwhile])
    monkeypatch.undo()
    with transaction.atomic():  # The turn that was given up is not kept.
        assert Group.objects.create(name="After")
