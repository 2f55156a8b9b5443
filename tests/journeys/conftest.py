"""Shamra as real processes, in a data folder of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import ON_POSTGRESQL, real_server

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true"
        time.sleep(0.1)
    return result


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))


class Installation:
    def __init__(self, folder, database=""):
        folder.mkdir(exist_ok=True)
        self.folder, self.home, self.servers = folder, folder / "home", []
        self.env = {**os.environ, "SHAMRA_HOME": str(self.home), "DATABASE_URL": database}

    def connect(self, model):
        self.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "SHAMRA_MODEL": "stand-in"}

    def start(self, *arguments, **env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        # A suite started in the background ignores SIGINT, and its children would too.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return subprocess.Popen([*MANAGE, *map(str, arguments)], cwd=self.folder, env=self.env | env, **pipes)

    def run(self, *arguments, expect=0, **env):
        process = self.start(*arguments, **env)
        out, err = process.communicate(timeout=180)
        assert process.returncode == expect and "Traceback" not in err, err
        return out, err

    def serve(self, *arguments):
        self.server = self.start("serve", "--port", 0, "--workers", 2, *arguments)
        self.servers.append(self.server)
        self.url, self.link = (re.search(r"http://\S+", self.line_with_address())[0] for _ in range(2))

    def line_with_address(self):
        return next(line for line in self.server.stdout if "http://" in line)

    def processes(self):
        return psutil.Process(self.server.pid).children(recursive=True)

    def api(self, *arguments, user="student"):
        token = self.run("token", user, *arguments)[0].strip()
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Token {token}"}, timeout=120)

    def stop(self):
        for server in self.servers:
            server.send_signal(signal.SIGTERM)
            assert "Traceback" not in (errors := server.communicate(timeout=30)[1]), errors


@contextmanager
def postgresql_database(template="template1"):
    server, name = real_server("SHAMRA_TEST_POSTGRESQL"), f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    yield f"{server.rpartition('/')[0]}/{name}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_database():
    """Makes PostgreSQL databases, empty unless given a template's name."""
    with ExitStack() as made:
        yield lambda *template: made.enter_context(postgresql_database(*template))


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """SQLite as a first command leaves it. Migrating takes longer than most commands."""
    first = Installation(tmp_path_factory.mktemp("migrated"))
    first.run("library")
    assert not list(first.home.glob("*-wal")), "Some rows are not in the file yet"
    return first.home / "shamra.sqlite3"


@pytest.fixture(scope="session")
def migrated_template(tmp_path_factory):
    """The name of the same on PostgreSQL."""
    with postgresql_database() as database:
        Installation(tmp_path_factory.mktemp("migrated"), database).run("library")
        yield database.rpartition("/")[2]


@pytest.fixture
def install(request, tmp_path, new_database):
    """Makes installations, each on a machine of its own as far as files go."""
    made = []

    def make(database=""):
        made.append(installation := Installation(tmp_path / f"machine-{len(made)}", database))
        if not database and not request.node.get_closest_marker("unmigrated"):
            for folder in (installation.home, installation.home / "demo"):
                folder.mkdir(mode=0o700)
                shutil.copy(request.getfixturevalue("migrated_file"), folder)
        return installation

    yield make
    for installation in made:
        installation.stop()


@pytest.fixture
def shamra(request, install, new_database):
    if not ON_POSTGRESQL:
        return install()
    if request.node.get_closest_marker("unmigrated"):
        return install(new_database())
    return install(new_database(request.getfixturevalue("migrated_template")))


QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture
def browser():
    names = [os.environ.get("SHAMRA_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        assert not os.environ.get("CI"), "CI must run the browser tests"
        pytest.skip("No Chromium on PATH or in SHAMRA_TEST_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def sign_in(browser, shamra):
    faults = []

    def open_link(width, refused=()):
        """`refused` holds the ends of addresses that may answer with an error."""
        context = browser.new_context(viewport={"width": width, "height": 800}, locale="en")
        context.on("weberror", faults.append)
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: request.url.startswith(shamra.url) or faults.append(request.url))
        context.on(
            "response",
            lambda reply: reply.status < 400 or reply.url.endswith(tuple(refused)) or faults.append(reply.url),
        )
        page = context.new_page()
        page.goto(shamra.link)
        for field in ("#id_new_password1", "#id_new_password2"):
            page.fill(field, "fennel-seed-9")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Start with a topic")).to_be_visible()
        return page

    yield open_link
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
