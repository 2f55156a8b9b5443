import io
import ipaddress
import json
import os
import socket
import threading
import uuid
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import httpx
import hypothesis
import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import MULTIPART_CONTENT
from django.utils import timezone, translation

from discovery import demo
from discovery.indexes import vectors
from discovery.library.services import import_file
from discovery.sources import http
from research_plans.views import page_cache
from shamra.accounts import services as accounts
from shamra.accounts.models import Invitation
from shamra.accounts.services import issue_token
from shamra.database.search_cluster import ClusterConfig
from shamra.llm import backoff, dialect
from shamra.llm.config import ModelConfig
from shamra.runs.execution import execute_here
from shamra.runs.models import Run
from tests import fakes, snapshots

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
hypothesis.settings.load_profile("seeded")

ENGLISH_TOPIC, ARABIC_TOPIC = demo.TOPICS[:2]
ON_POSTGRESQL = "DATABASE_URL" in os.environ  # See tests/settings.py.
SLOW_FIXTURES = {"install", "browser", "new_database", "cluster", "shared_data"}
FIXTURES_SO_FAR = pytest.StashKey[set]()


@pytest.hookimpl(tryfirst=True)  # Before -m chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    request.node.stash.setdefault(FIXTURES_SO_FAR, set()).add(f"{fixturedef.func.__module__}.{fixturedef.argname}")


@pytest.fixture(scope="session")
def empty_database(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        snapshots.stagger_ids()
        return snapshots.take()


@pytest.fixture
def _django_db_helper(empty_database, django_db_blocker):
    """Replaces what is behind pytest-django's `db`, `transactional_db` and `django_db`. With each, commits are real."""
    with django_db_blocker.unblock():
        empty_database.restore()
        yield


@pytest.fixture(autouse=True)
def no_stragglers(django_db_blocker):
    """A cancelled run's calls end when their server does, and must not be charged to the next test's user."""
    yield
    with django_db_blocker.unblock():
        while left := [t for t in threading.enumerate() if t.name.endswith(("(work)", "(ask)")) and t.is_alive()]:
            left[0].join(60)
            assert not left[0].is_alive(), "A run's thread outlived its test"


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "localhost" or ipaddress.ip_address(host).is_loopback, f"A test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(backoff, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(http, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(http, "_wait_turn", lambda url, interval: None)
    dialect.dialect_of.cache_clear()
    cache.clear()
    monkeypatch.setattr(page_cache, "_entries", {})
    translation.activate("en")


@pytest.fixture
def shared_data():
    folder = os.environ.get("SHAMRA_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SHAMRA_TEST_DATA does not name the folder of corpora and recordings")
    return Path(folder)


@pytest.fixture
def model(settings):
    server = fakes.Model()
    settings.SHAMRA_MODEL = ModelConfig("stand-in", f"{server.url}/v1", "secret-model-key")
    yield server
    server.close()


@pytest.fixture
def gemini():
    """Not connected yet."""
    server = fakes.Gemini()
    yield server
    server.close()


@pytest.fixture
def embedder(settings, monkeypatch):
    server = fakes.Embeddings()
    settings.SHAMRA_EMBEDDER = ModelConfig("concepts", f"{server.url}/v1", "secret-embedding-key")
    monkeypatch.setattr(vectors, "_loaded", None)
    yield server
    server.close()


def invite(**fields):
    """The path of a new invitation to sign up."""
    return accounts.invite(Invitation(expires_at=timezone.now() + timedelta(days=1), **fields))


def real_server(variable):
    if not (url := os.environ.get(variable)):
        assert not os.environ.get("CI") or variable == "SHAMRA_TEST_EMBEDDINGS", f"CI must set {variable}"
        pytest.skip(f"{variable} does not give a server's address")
    return url


@pytest.fixture
def cluster(settings):
    """A real server, with indexes of the test's own."""
    prefix = f"test-{uuid.uuid4().hex}"
    settings.SHAMRA_CLUSTER = config = ClusterConfig(real_server("SHAMRA_TEST_CLUSTER"), f"{prefix}-ar", f"{prefix}-en")
    yield config
    httpx.delete(f"{config.url}/{prefix}*", timeout=60).raise_for_status()


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.slow)])
def engine(request):
    return request.param == "cluster" and request.getfixturevalue("cluster")


@pytest.fixture
def openalex(settings, db):
    server = fakes.OpenAlex()
    settings.SHAMRA_SOURCES = ["library", "openalex"]
    settings.SHAMRA_OPENALEX_URL, settings.OPENALEX_API_KEY = server.url, "secret-source-key"
    yield server
    server.close()


@pytest.fixture
def world(settings, openalex):
    """Every source, by name, each on a server of its own."""
    servers = {
        name: fakes.Catalogue() for name in ("semantic_scholar", "arxiv", "crossref", "pubmed", "google_scholar")
    }
    for name, server in servers.items():
        setattr(settings, f"SHAMRA_{name.upper()}_URL", server.url)
    settings.SHAMRA_SOURCES = ["library", "openalex", *servers]
    settings.SEMANTIC_SCHOLAR_API_KEY = settings.NCBI_API_KEY = settings.SERPAPI_API_KEY = "secret-source-key"
    yield SimpleNamespace(openalex=openalex, **servers)
    for server in servers.values():
        server.close()


@pytest.fixture
def library(db):
    demo.load()


@pytest.fixture
def user(db, django_user_model):
    return django_user_model.objects.create_user("student", password="fennel-seed-9")


@pytest.fixture
def pages(user):
    client = Client()
    client.force_login(user)
    return client


class Api(Client):
    def __init__(self, name):
        super().__init__(headers={"Authorization": f"Token {issue_token(name)}"})

    def post(self, path, data=None, content_type="application/json", **options):
        return super().post(path, data or {}, content_type, **options)

    def upload(self, *contents, **fields):
        files = [SimpleUploadedFile(f"file-{at}", content.encode()) for at, content in enumerate(contents)]
        return self.post("/api/v1/imports/", {"file": files, **fields}, MULTIPART_CONTENT)

    def titles(self, query="", **filters):
        return [paper["title"] for paper in self.get("/api/v1/papers/", {"q": query, **filters}).json()["results"]]

    def finish(self, reply):
        assert reply.status_code == 202, reply.json()
        work_off()
        return self.get(reply["Location"]).json()

    def search(self, query, **fields):
        return self.finish(self.post("/api/v1/searches/", {"query": query, **fields}))

    def initiate(self, title=ENGLISH_TOPIC, **fields):
        return self.post("/api/playground/research-plan/initiate", {"title": title, **fields})

    def generate(self, title=ENGLISH_TOPIC, **fields):
        return self.post("/api/playground/research-plan/generate", {"title": title, **fields})


@pytest.fixture
def api(user):
    return Api(user.username)


def work_off():
    """Do what a worker would."""
    for run in Run.objects.filter(status="waiting"):
        execute_here(run.pk)


def add_papers(*records, owner=None):
    lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    return import_file(io.BytesIO(lines.encode()), "papers.jsonl", owner and owner.pk)


def section(plan, slug):
    return next(section for section in plan["sections"] if section["id"] == slug)


def codes(plan):
    return [warning["code"] for warning in plan["warnings"]]
