import json
import threading
from collections import Counter
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.transaction import Atomic
from django.test.client import MULTIPART_CONTENT
from django.utils import timezone

from discovery.models import Hit, Search
from discovery.reports import replies
from discovery.searches import services, storage
from tests.fakes import work

pytestmark = pytest.mark.database


def send(api, rows, sources=""):
    export = "title\n" + "".join(f"Shade {n}\n" for n in range(rows))
    sent = {"query": "shade", "protocol": json.dumps({"question": "Does shade help?"}), "sources": sources}
    return api.post("/api/v1/searches/", sent | {"file": SimpleUploadedFile("a.csv", export.encode())}, MULTIPART_CONTENT)  # fmt: skip


def test_no_transaction_writes_more_than_a_batch_of_hits(api, openalex, monkeypatch):
    monkeypatch.setattr(storage, "MOST_ROWS", 10)
    openalex.works = [work(n, f"Shade tree {n}") for n in range(25)]
    written, turns, enter, execute = Counter(), {}, Atomic.__enter__, CursorWrapper.execute

    def entering(block):
        if not connection.in_atomic_block:
            turns[threading.current_thread()] = object()
        enter(block)

    def counting(cursor, sql, params=None):
        result = execute(cursor, sql, params)
        if "discovery_hit" in sql and not sql.startswith("SELECT"):
            written[turns[threading.current_thread()]] += sql.count("), (") + 1 if "VALUES" in sql else cursor.rowcount
        return result

    monkeypatch.setattr(CursorWrapper, "execute", counting)
    monkeypatch.setattr(Atomic, "__enter__", entering)
    address = f"/api/v1/searches/{api.finish(send(api, 25, 'openalex'))['id']}/"
    assert api.finish(api.post(f"{address}rerun/"))["total_results"] == 50
    api.delete(address)
    assert Hit.objects.count() == 50 and written.total() == 250 and max(written.values()) == 10


def test_the_detail_holds_the_first_page_and_leads_to_the_rest(api, monkeypatch):
    monkeypatch.setattr(replies, "IN_DETAIL", 4)
    search = api.finish(send(api, 7))
    rest = api.get(search["next"]).json()
    assert (search["total_results"], len(search["papers"]), rest["count"], rest["next"]) == (7, 4, 7, None)
    assert search["papers"] + rest["results"] == api.get(f"/api/v1/searches/{search['id']}/results.json").json()["papers"]  # fmt: skip


def test_a_half_stored_search_is_never_seen_and_is_swept_away(api, monkeypatch):
    insert = storage.insert

    def killed(*arguments):
        insert(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(storage, "insert", killed)
        send(api, 3)
    assert api.get("/api/v1/searches/").json()["count"] == 0 and Hit.objects.count() == 3
    Search.objects.update(hidden_at=timezone.now() - timedelta(minutes=2))
    api.search("whales")
    assert Search.objects.get().query == "whales" and not Hit.objects.exists()


def test_too_many_records_are_refused(api, monkeypatch):
    monkeypatch.setattr(services, "MOST_IN_FILES", 2)
    assert "records in all" in send(api, 3).json()["message"] and not Search.objects.exists()
