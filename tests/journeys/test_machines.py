"""Several machines on one PostgreSQL database, and a server behind a proxy."""

import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from shamra.environment import child_environment
from tests.conftest import ENGLISH_TOPIC
from tests.journeys.conftest import alive, until
from tests.journeys.test_backups import KEPT

RECORDS = Path(__file__).parents[2] / "discovery/demo/records.jsonl"


def test_two_clusters_share_the_work_under_one_cap_and_one_takes_over(install, new_database, model):
    database = new_database()
    web, other_web, *clusters = machines = [install(database) for _ in range(4)]
    for machine in machines:
        machine.connect(model)
        machine.env |= {"SHAMRA_TOTAL_CONCURRENCY": "5"}
    for cluster in clusters:  # Together, so that both find a database to migrate.
        cluster.servers.append(cluster.start("worker", "--workers", 1))
    web.serve("--workers", 0), other_web.serve("--workers", 0)
    web.run("import", RECORDS), other_web.run("import", RECORDS)
    in_flight, most, counting = [], [], threading.Lock()

    def slowly(request):
        with counting:
            in_flight.append(request)
            most.append(len(in_flight))
        model.hold() if request.task == "Abstract" else time.sleep(0.3)
        in_flight.pop()

    model.rule = slowly
    api = web.api()
    for _ in range(2):
        api.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC})
    until(lambda: len(model.asked_for("Abstract")) == 2, 120)
    with psycopg.connect(database) as connection:
        assert connection.execute("SELECT count(DISTINCT holder) FROM runs_run WHERE kind = 'plan'").fetchone() == (2,)
    assert max(most) == 5

    doomed = psutil.Process(clusters[0].servers[0].pid).children(recursive=True)
    clusters[0].servers[0].kill()
    until(lambda: not alive(doomed))
    model.released.set()
    api.base_url = other_web.url
    until(lambda: [plan["status"] for plan in api.get("/api/v1/plans/").json()["results"]] == ["done"] * 2)
    written = Counter(request.task for request in model.requests if "Your section" in request.message)
    assert written.pop("Abstract") == 3 and set(written.values()) == {2}
    assert api.get("/api/v1/papers/").json()["count"] == 40

    # What one web process signs, the other accepts, and neither keeps anything on its disk.
    browser = httpx.Client()
    assert browser.get(web.link.replace(web.url, other_web.url)).status_code == 302
    assert browser.get(f"{web.url}settings/").status_code == 200
    assert not [path for machine in machines for path in machine.folder.rglob("*") if path.is_file()]


def test_web_processes_share_a_users_api_rate(install, new_database):
    database = new_database()
    webs = [install(database) for _ in range(2)]
    for web in webs:
        web.env |= {"SHAMRA_API_RATE": "3/hour"}
        web.serve("--workers", 0)
    api = webs[0].api()
    api.get("/healthz")
    assert "running" in webs[0].run("restore", KEPT / "format-1.zip", "--overwrite", expect=1)[1]
    replies = [api.get(f"{web.url}api/v1/plans/") for web in webs * 2]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429] and replies[-1].json()[
        "retry_after_seconds"
    ]


def test_a_database_that_cannot_be_used_is_named_without_its_password(shamra):
    for url, cause in {
        "mysql://x/y": "must look like",
        "postgresql://name:hunter2@127.0.0.1:1/y": "cannot be used",
    }.items():
        message = shamra.run("library", expect=2, DATABASE_URL=url)[1]
        assert "DATABASE_URL" in message and cause in message and "hunter2" not in message


def test_loading_the_settings_opens_no_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"postgresql://name@127.0.0.1:{server.getsockname()[1]}/y?connect_timeout=1"
        env = child_environment() | {"DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "shamra.settings"}
        subprocess.run([sys.executable, "-c", "import django; django.setup()"], env=env, cwd=tmp_path, check=True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_empty_database_is_left_alone_by_a_backup_and_a_stored_key_is_kept(install, new_database):
    machine = install(database := new_database())
    assert "no Shamra installation in test_" in machine.run("backup", "copy.zip", expect=2)[1]
    with psycopg.connect(database) as connection:
        assert not connection.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'").fetchall()
        connection.execute("CREATE TABLE shamra_secret AS SELECT 'the-stored-key'::text AS key")
    show = "shell", "--no-imports", "-c", "from django.conf import settings; print(settings.SECRET_KEY)"
    assert machine.run(*show)[0].strip() == "the-stored-key"
    assert machine.run(*show, SHAMRA_SECRET_KEY="k" * 50)[0].strip() == "k" * 50


@pytest.mark.database
def test_behind_an_https_proxy(shamra):
    shamra.env |= {"SHAMRA_PUBLIC_URL": "https://shamra.example.org"}
    assert "no issues (0 silenced)" in shamra.run("check", "--deploy", "--fail-level", "WARNING")[0]
    shamra.servers.append(server := shamra.start("serve", "--port", 0, "--workers", 0))
    assert "https://shamra.example.org/" in server.stdout.readline()
    [listener] = [c for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]
    proxy = httpx.Client(base_url=f"http://127.0.0.1:{listener.laddr.port}", headers={"Host": "shamra.example.org"})
    assert proxy.get("/sign-in/").headers["Location"] == "https://shamra.example.org/sign-in/"
    assert proxy.get("/healthz").status_code == 200
    proxy.headers["X-Forwarded-Proto"] = "https"
    page = proxy.get("/sign-in/")
    assert "Secure" in page.headers["Set-Cookie"] and "max-age" in page.headers["Strict-Transport-Security"]
    token = page.cookies["csrftoken"]

    def guess(address):
        headers = {"X-Forwarded-For": address, "Cookie": f"csrftoken={token}", "Origin": "https://shamra.example.org"}
        form = {"username": "owner", "password": "guess", "csrfmiddlewaretoken": token}
        return proxy.post("/sign-in/", data=form, headers=headers).status_code

    assert [*map(guess, ["192.0.2.1"] * 6), guess("192.0.2.2")] == [200] * 5 + [429, 200]
