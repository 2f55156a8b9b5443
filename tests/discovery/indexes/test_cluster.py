import ssl
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import trustme
from django.core.management import call_command

from discovery.indexes import upkeep
from discovery.indexes.elastic.cluster import Cluster
from discovery.library import services
from discovery.models import Paper
from shamra.database.search_cluster import ClusterConfig
from shamra.runs.models import Run
from tests import fakes
from tests.conftest import add_papers, codes, work_off

pytestmark = pytest.mark.database


def ask(cluster, path, method="GET", **body):
    return httpx.request(method, f"{cluster.url}/{path}", json=body or None, timeout=60).raise_for_status().json()


def counts(cluster):
    return [ask(cluster, f"{alias}/_count")["count"] for alias in cluster.aliases]


def error_of(api):
    reply = api.get("/api/v1/papers/", {"q": "whale"})
    assert reply.status_code == 503
    return reply.json()["error_code"]


@pytest.fixture
def nowhere():
    """The address of a server of our own, which has stopped."""
    (server := fakes.OpenAlex()).close()
    return server.url


def test_each_language_has_its_index(api, user, cluster):
    add_papers({"title": "Whales"}, {"title": "Baleines", "language": "fr"}, {"title": "الحيتان"}, owner=user)
    assert counts(cluster) == [1, 2]
    user.delete()
    upkeep.request()
    work_off()
    assert counts(cluster) == [0, 0]


def test_searches_and_changes_go_on_during_a_reindex(api, cluster):
    add_papers({"title": "Old whale"}, {"title": "Doomed whale"})
    before, seen = ask(cluster, f"{cluster.english_index}/_alias"), []

    def meanwhile(done):
        if not seen:
            add_papers({"title": "New whale"})
            services.delete(Paper.objects.filter(title="Doomed whale"))
            seen.extend(api.titles("whale"))

    Cluster(cluster).rebuild(meanwhile)
    assert seen == api.titles("whale") == ["Old whale", "New whale"] and counts(cluster) == [0, 2]
    after = ask(cluster, f"{cluster.english_index}*/_alias")
    assert len(after) == 1 and after.keys() != before.keys()


def test_two_first_builds_at_once_leave_one_pair_of_indexes(api, settings, cluster, monkeypatch):
    settings.SHAMRA_CLUSTER = None
    add_papers({"title": "Whale"})
    settings.SHAMRA_CLUSTER, slower = cluster, Cluster(cluster)
    fill = slower._fill
    monkeypatch.setattr(slower, "_fill", lambda *arguments: Cluster(cluster).catch_up() or fill(*arguments))
    slower.catch_up()
    assert api.titles("whale") == ["Whale"] and len(ask(cluster, f"{cluster.english_index}*/_alias")) == 1


def test_reindex_clears_away_what_a_killed_one_left(cluster, transactional_db, monkeypatch):
    add_papers({"title": "Whale"})
    monkeypatch.setattr(killed := Cluster(cluster), "_drop_unused", lambda names: None)
    with pytest.raises(ZeroDivisionError):
        killed.rebuild(lambda done: 1 / 0)
    call_command("reindex")
    assert len(ask(cluster, f"{cluster.english_index}*/_alias")) == 1


def test_a_failed_reindex_leaves_the_old_indexes(api, cluster):
    add_papers({"title": "Whale"})
    with pytest.raises(ZeroDivisionError):
        Cluster(cluster).rebuild(lambda done: 1 / 0)
    assert api.titles("whale") == ["Whale"] and len(ask(cluster, f"{cluster.english_index}*/_alias")) == 1


def test_with_the_cluster_down_nothing_is_lost_and_search_says_so(api, pages, settings, nowhere):
    settings.SHAMRA_CLUSTER = ClusterConfig(nowhere.replace("//", "//name:secret@"))
    assert add_papers({"title": "Whale song", "abstract": "Whale song was heard."}).added == 1
    assert error_of(api) == "index_unreachable" and api.titles() == ["Whale song"]
    for address in ("/library/?q=whale", "/library/export/?q=whale&format=ris"):
        assert "cannot be reached" in (page := pages.get(address).text) and "secret" not in page
    assert "source_failed" in codes(api.generate("Whale song").json())
    with pytest.raises(SystemExit, match="1"):
        call_command("reindex")


@pytest.mark.parametrize("helper", [work_off, lambda: None], ids=["a worker", "the search itself"])
def test_the_index_catches_up_after_an_outage(api, settings, cluster, nowhere, helper):
    add_papers({"title": "First whale"})
    settings.SHAMRA_CLUSTER = replace(cluster, url=nowhere)
    add_papers({"title": "Second whale"})
    settings.SHAMRA_CLUSTER = cluster
    helper()
    assert upkeep.unsent() == (helper is not work_off)
    assert api.titles("whale") == ["First whale", "Second whale"]


def test_a_library_from_before_the_cluster_is_indexed_by_a_worker(api, settings, cluster, monkeypatch):
    monkeypatch.setattr(upkeep, "FEW_CHANGES", 0)
    settings.SHAMRA_CLUSTER = None
    add_papers({"title": "Whale"})
    settings.SHAMRA_CLUSTER = cluster
    assert error_of(api) == "index_missing"
    work_off()
    assert api.titles("whale") == ["Whale"]


def test_a_refused_document_stays_waiting(api, cluster):
    add_papers({"title": "First whale"})
    ask(cluster, f"{cluster.english_index}/_settings", "PUT", **{"index.blocks.write": True})
    add_papers({"title": "Second whale"})
    work_off()
    assert upkeep.unsent() == 1 and Run.objects.get().status == "failed"
    reply = api.get("/api/v1/papers/", {"q": "whale"}).json()
    assert (reply["count"], codes(reply)) == (1, ["index_behind"])


def test_an_index_that_shamra_did_not_make_is_left_alone(api, cluster):
    ask(cluster, f"{cluster.arabic_index}/_doc?refresh=true", "POST", theirs="precious")
    add_papers({"title": "الحيتان"})
    with pytest.raises(SystemExit):
        call_command("reindex")
    assert error_of(api) == "index_taken" and ask(cluster, f"{cluster.arabic_index}/_count")["count"] == 1


def test_another_databases_index_is_not_trusted_until_reindex(api, cluster):
    add_papers({"title": "Whale"})
    ask(cluster, f"{cluster.english_index}/_mapping", "PUT", _meta={"shamra": "another"})
    assert error_of(api) == "index_foreign"
    call_command("reindex")
    assert api.titles("whale") == ["Whale"]


@pytest.fixture
def guarded(cluster, tmp_path):
    """The real cluster behind TLS and a key, password or client certificate, which its test build does not have."""
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_OPTIONAL
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("shamra.example").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")

    class Guard(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            reply = httpx.Response(401, json={})
            known = self.headers["authorization"] in ("ApiKey aWQ6a2V5", "Basic bmFtZTpwQHNz")
            if known or self.connection.getpeercert():
                kind = {"content-type": self.headers.get("content-type", "application/json")}
                reply = httpx.request(self.command, cluster.url + self.path, content=body, headers=kind, timeout=60)
            self.send_response(reply.status_code)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_PUT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Guard) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"https://127.0.0.1:{server.server_port}"
        yield replace(cluster, url=address, api_key="aWQ6a2V5", ca_certs=str(tmp_path / "ca.pem"))
        server.shutdown()


def test_keys_passwords_and_certificates(api, settings, guarded, tmp_path):
    settings.SHAMRA_CLUSTER = guarded
    add_papers({"title": "Whale"})
    with_password = {"api_key": "", "url": guarded.url.replace("//", "//name:p%40ss@")}
    with_certificate = {"api_key": "", "client_cert": str(tmp_path / "client.pem")}
    for change in ({}, {"api_key": "id:key"}, with_password, with_certificate, {"ca_certs": "", "verify_certs": False}):
        settings.SHAMRA_CLUSTER = replace(guarded, **change)
        assert api.titles("whale") == ["Whale"]
    for change, code in (({"api_key": "wrong"}, "index_access"), ({"ca_certs": ""}, "index_certificate")):
        settings.SHAMRA_CLUSTER = replace(guarded, **change)
        assert error_of(api) == code
