"""Another embedding model behind the same name."""

import random

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from discovery.indexes import spaces, upkeep, vectors
from discovery.models import Embedding, VectorSpace
from shamra.llm.embeddings import PROBE
from tests.conftest import add_papers, work_off
from tests.discovery.indexes.test_meaning import PAPERS, warnings
from tests.fakes import Raw

pytestmark = pytest.mark.database

CHANGES = {"as long": lambda row: row[1:] + row[:1], "longer": lambda row: [0, *row]}


def answer_with(server, change):
    def rule(request):
        data = server.default(request).body["data"]
        return Raw({"data": [item | {"embedding": change(item["embedding"])} for item in data]})

    server.rule, server.requests = rule, []


@pytest.fixture
def embedded_library(api, embedder):
    add_papers(*PAPERS[:2])
    work_off()
    assert api.titles("الحيتان") == ["Whale song"]


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_query_notices_and_meets_no_old_vector(api, embedder, embedded_library, change):
    answer_with(embedder, change)
    assert api.titles("حرائق") == [] and warnings(api, "حرائق") == ["meaning_behind"]
    work_off()
    assert (api.titles("حرائق"), api.titles("الحيتان")) == (["Forest fire"], ["Whale song"])
    assert warnings(api, "حرائق") == [] and Embedding.objects.count() == 2


@pytest.mark.parametrize("notice", [lambda: add_papers({"title": "Schools"}), lambda: call_command("reindex")])
def test_a_new_paper_or_a_reindex_notices(api, embedder, embedded_library, notice):
    answer_with(embedder, CHANGES["as long"])
    notice()
    work_off()
    assert {text.split("\n")[0] for text in embedder.texts} >= {"Whale song", "Forest fire"}
    assert api.titles("الحيتان") == ["Whale song"] and not vectors.waiting()


def test_a_servers_noise_is_no_change(api, embedder, embedded_library):
    chance = random.Random(0)
    answer_with(embedder, lambda row: [value + chance.gauss(0, 0.01) for value in row])
    assert api.titles("حرائق") == ["Forest fire"] and VectorSpace.objects.count() == 1


def test_two_models_that_answer_by_turns_are_not_paid_without_end(api, embedder, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 1)
    answer_with(embedder, lambda row: row[::-1] if len(embedder.requests) % 2 else row)
    add_papers(*PAPERS)
    work_off()
    assert "model_keeps_changing" in upkeep.last_failure("embed") and len(embedder.requests) <= spaces.MOST_CHANGES + 2


@pytest.mark.parametrize("changed", [False, True])
def test_vectors_from_before_are_kept_if_the_model_is_the_same(api, embedder, embedded_library, changed):
    VectorSpace.objects.update(probe=b"")
    answer_with(embedder, CHANGES["as long"] if changed else list)
    assert api.titles("حرائق") == ([] if changed else ["Forest fire"]) and vectors.waiting().count() == 2 * changed
    assert embedder.texts.count(PROBE) == 2


@pytest.mark.slow
def test_stored_vectors_survive_the_upgrade(api, embedder):
    add_papers(PAPERS[0])
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    earlier = MigrationExecutor(connection).migrate([("discovery", "0009_statistics_by_library")]).apps
    paper, vector = earlier.get_model("discovery", "Paper").objects.get(), np.array([1, 0, 0, 0], "<f4").tobytes()
    earlier.get_model("discovery", "Embedding").objects.create(paper=paper, model="concepts", vector=vector)
    MigrationExecutor(connection).migrate(latest)
    assert not vectors.waiting() and api.titles("الحيتان") == ["Whale song"]


def test_a_vector_that_is_committed_late_is_seen(api, embedder):
    add_papers(*PAPERS[:2], {"title": "Schools"})
    work_off()
    late, doomed = (Embedding.objects.get(paper__title=title) for title in ("Schools", "Forest fire"))
    Embedding.objects.filter(pk=late.pk).delete()
    assert api.titles("مدارس") == []
    late.save()
    doomed.delete()  # So that their number, and the last id, stay the same.
    assert (api.titles("المدارس"), api.titles("حرائق")) == (["Schools"], [])
