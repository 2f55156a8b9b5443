"""A library is written to in short transactions, under its own lock."""

import threading

import pytest
from django.db import connection

from discovery.indexes import upkeep
from discovery.indexes.embedded import Embedded
from discovery.library import additions, imports, services
from discovery.models import Copy, Import, Paper, UploadChunk, transactions
from shamra.runs.models import Run
from tests.conftest import ON_POSTGRESQL, add_papers

pytestmark = pytest.mark.database

PAPERS = [{"title": f"Shade in school yard {number}", "doi": f"10.5555/{number}"} for number in range(120)]


def side_by_side(*jobs):
    failures = []

    def work(job):
        try:
            job()
        except Exception as error:
            failures.append(error)
        finally:
            connection.close()

    threads = [threading.Thread(target=work, args=[job]) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures


def test_each_job_gives_way_when_its_time_is_up(user, monkeypatch):
    monkeypatch.setattr(transactions, "TURN_SECONDS", 0)
    writing, turns = transactions.writing, []
    monkeypatch.setattr(transactions, "writing", lambda owner_id: turns.append(owner_id) or writing(owner_id))
    jobs = [lambda: add_papers(*PAPERS, owner=user), lambda: Embedded().rebuild(int)]
    for job in [*jobs, lambda: services.delete_library(user.pk)]:
        turns.clear()
        job()
        assert turns.count(user.pk) >= 3


def test_an_owners_imports_go_before_the_account(api, user):
    api.upload("Title\nShade")
    services.delete_library(user.pk)
    assert not Import.objects.exists() and not UploadChunk.objects.exists()


def test_a_paper_with_many_copies_costs_an_import_no_more(db, monkeypatch):
    add_papers(*(PAPERS[0] | {"id": number} for number in range(50)))
    read, from_db = [], Copy.from_db
    monkeypatch.setattr(Copy, "from_db", lambda *row: read.append(row) or from_db(*row))
    add_papers(PAPERS[0] | {"abstract": "Whales."})
    assert len(read) <= 8 and Paper.objects.get().abstract == "Whales." and Copy.objects.count() == 50


def test_two_imports_into_one_library_at_once_add_each_work_once(user, monkeypatch):
    monkeypatch.setattr(imports, "STEP", 5)
    reports = []
    side_by_side(*[lambda: reports.append(add_papers(*PAPERS, owner=user))] * 2)
    assert Paper.objects.count() == sum(report.added for report in reports) == len(PAPERS)


def test_upkeep_is_queued_once(user):
    upkeep.queue("index")
    Run.objects.update(status="done")
    side_by_side(*[lambda: upkeep.queue("index")] * 4)
    assert Run.objects.get().status == "waiting"


@pytest.mark.skipif(not ON_POSTGRESQL, reason="SQLite has one writer")
def test_one_library_does_not_wait_for_another(user, monkeypatch):
    both_inside = threading.Barrier(2, timeout=20)
    monkeypatch.setattr(imports, "add_batch", lambda *given: [additions.add_batch(*given), both_inside.wait()][0])
    side_by_side(lambda: add_papers(PAPERS[0], owner=user), lambda: add_papers(PAPERS[0]))
    assert Paper.objects.count() == 2
