"""A user's scores depend only on the papers that they may see."""

import httpx
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from discovery.indexes import embedded
from discovery.indexes.elastic import bodies
from discovery.indexes.elastic.cluster import Cluster
from discovery.indexes.scope import Scope
from discovery.library import services
from discovery.models import IndexChange, Paper
from tests.conftest import add_papers

pytestmark = pytest.mark.database

OWN = [
    {"title": "Whale song", "year": 2019},
    {"title": "Zembla harbours", "abstract": "Boats, nets and one whale were counted in spring.", "year": 2020},
    *({"title": f"Forest fire {word}"} for word in ("risk", "maps", "smoke", "crews", "costs")),
]


def scores(api, **filters):
    found = api.get("/api/v1/papers/", {"q": "whale zembla", **filters}).json()["results"]
    return [(paper["title"], paper["relevance_score"]) for paper in found]


@pytest.fixture
def stranger(django_user_model):
    return django_user_model.objects.create_user("stranger")


def test_another_users_library_moves_no_score_and_the_shared_one_does(api, user, stranger, engine):
    add_papers(*OWN, owner=user)
    alone, filtered = scores(api), scores(api, year_from=2019)
    theirs = [{"title": f"Zembla {number}", "abstract": "Long words. " * 40} for number in range(9)]
    add_papers(*theirs, {"title": "زمبلا zembla"}, owner=stranger)
    assert scores(api) == scores(api, year_from=2019) == alone == filtered and len(alone) == 2
    services.delete(Paper.objects.filter(owner=stranger, title="Zembla 1"))
    assert scores(api) == alone
    add_papers(*theirs)
    assert scores(api, library="own") != alone


def test_the_rarer_word_counts_more_even_in_a_tiny_library(api, user, engine):
    add_papers({"title": "Whale one"}, {"title": "Whale two"}, {"title": "Whale zembla"}, {"title": "Zembla six"})
    assert api.titles("whale zembla")[:2] == ["Whale zembla", "Zembla six"]


def test_other_users_papers_do_not_crowd_a_doi_out(api, user, stranger):
    Paper.objects.bulk_create(Paper(owner=stranger, title="Theirs", doi="10.5555/x") for _ in range(900))
    add_papers({"title": "Mine", "doi": "10.5555/x"}, owner=user)
    assert api.titles("10.5555/x") == ["Mine"]


def test_an_index_from_before_gives_the_same_scores(user, stranger):
    add_papers(*OWN, {"title": "The"}, owner=user)
    add_papers({"title": "Zembla"}, owner=stranger)
    add_papers({"title": "Shared whale"})
    before, latest = (
        embedded.search("whale zembla", user.pk, 10),
        MigrationExecutor(connection).loader.graph.leaf_nodes(),
    )
    MigrationExecutor(connection).migrate([("discovery", "0008_searches_in_batches")])
    MigrationExecutor(connection).migrate(latest)
    assert embedded.search("whale zembla", user.pk, 10) == before and len(before) == 3


def test_the_cluster_scores_as_the_embedded_index_does(user, cluster):
    add_papers(*OWN, owner=user)
    expected = embedded.search("whale zembla", user.pk, 10)
    assert dict(Cluster(cluster).matches(["whale", "zembla"], Scope(user.pk), 10)) == pytest.approx(dict(expected))


def test_a_cluster_index_of_an_earlier_format_is_built_anew(api, cluster, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(bodies, "FORMAT", None)
        add_papers({"title": "Whale"})
    old = httpx.get(f"{cluster.url}/{cluster.english_index}*/_alias").json()
    assert api.titles("whale") == ["Whale"]
    new = httpx.get(f"{cluster.url}/{cluster.english_index}*/_alias").json()
    assert len(new) == 1 and new.keys() != old.keys()


def test_a_change_that_is_committed_late_survives_a_reindex(api, cluster):
    add_papers({"title": "Whale"}, {"title": "Fire"})
    late = IndexChange.objects.earliest("pk")
    IndexChange.objects.filter(pk=late.pk).delete()

    def commit_it(done):
        Paper.objects.filter(pk=late.paper_id).update(title="Dolphin")
        late.save()

    Cluster(cluster).rebuild(commit_it)
    assert api.titles("dolphin") == ["Dolphin"]
