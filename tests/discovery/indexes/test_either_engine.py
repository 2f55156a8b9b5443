"""One set of tests for the embedded index and a real cluster."""

import pytest
from django.core.management import call_command
from django.db import connection

from discovery.models import Paper
from tests.conftest import Api, add_papers

pytestmark = [pytest.mark.usefixtures("engine"), pytest.mark.database]


def test_forms_of_a_word_match_and_titles_come_first(api):
    add_papers({"title": "Other", "abstract": "On e-learning"}, {"title": "E-Learning"}, {"title": "والتعليم عن بُعد"})
    assert api.titles("e-learns") == ["E-Learning", "Other"]
    assert api.titles("تعليم") == ["والتعليم عن بُعد"]


def test_authors_keywords_and_dois_find_a_paper(api):
    add_papers(
        {"title": "One", "authors": ["الفلاني، فلان"], "keywords": ["shade"], "doi": "10.5555/x"}, {"title": "10"}
    )
    assert api.titles("فلاني") == api.titles("shade") == api.titles("https://doi.org/10.5555/X") == ["One"]


def test_the_querys_own_phrase_breaks_a_tie(api):
    add_papers({"title": "Song of the blue whale"}, {"title": "Blue whale song"}, {"title": "Fire"})
    assert api.titles("whale song")[0] == "Blue whale song"


def test_any_text_is_a_safe_query(api):
    add_papers({"title": "Whales"})
    operators = [
        '"whale',
        "whale AND NOT (",
        "title:whale*",
        "whale'; DROP TABLE x --",
        "NEAR(whale)",
        "-whale~2 /x/ \\",
    ]
    for query in [
        *operators,
        "whale\0\u202e🐋 %s {0}",
        "whale " + " ".join(map(str, range(270))),
        "whale " + "ع" * 990,
    ]:
        assert api.titles(query) == ["Whales"], query
    assert api.titles("*") == api.titles("the") == api.titles("ـَ") == []


def test_filters(api, user):
    add_papers({"title": "Whale thesis", "type": "thesis", "year": 2017})
    add_papers({"title": "صوت الحيتان whale", "year": "١٤٤٠هـ"}, owner=user)
    for query in ("", "whale"):
        for filters in ({"library": "shared"}, {"language": "en"}, {"type": "thesis"}, {"year_to": 2017}):
            assert api.titles(query, **filters) == ["Whale thesis"]
        for filters in ({"library": "own"}, {"language": "ar"}, {"year_from": 2018, "year_to": 2019}, {"year_from": "١٤٤٠", "year_to": "1440"}):  # fmt: skip
            assert api.titles(query, **filters) == ["صوت الحيتان whale"]


def test_a_private_paper_reaches_only_its_owner(api, user, model):
    add_papers({"title": "Private whale song", "abstract": "Whale song was recorded off Zembla."}, owner=user)
    stranger = Api("stranger")
    assert api.titles("whale") == api.titles() == ["Private whale song"]
    assert stranger.titles("whale") == stranger.titles() == []
    assert stranger.generate("Whale song", mode="quick").json()["sources_used"] == 0
    assert not any("Zembla" in request.message for request in model.requests)
    assert api.generate("Whale song", mode="quick").json()["sources_used"] == 1


def test_corrections_and_deletions_reach_the_index(api, user):
    add_papers({"title": "Whales"}, {"title": "Fire"}, owner=user)
    whales, fire = Paper.objects.all()
    api.patch(f"/api/v1/papers/{whales.pk}/", {"title": "الحيتان"}, "application/json")
    api.delete(f"/api/v1/papers/{fire.pk}/")
    assert (api.titles("whales fire"), api.titles("حيتان", language="ar")) == ([], ["الحيتان"])


def test_deleting_an_account_leaves_nothing_of_its_papers(user):
    add_papers({"title": "Whales"}, owner=user)
    entry = ("SELECT count(*) FROM discovery_index WHERE rowid = %s", [Paper.objects.get().pk])
    with connection.cursor() as cursor:
        assert cursor.execute(*entry).fetchone() == (1,)
        user.delete()
        assert cursor.execute(*entry).fetchone() == (0,)


def test_reindex_rebuilds_from_the_database(api):
    add_papers({"title": "Whales"})
    Paper.objects.update(title="Fire")
    call_command("reindex")
    assert (api.titles("whales"), api.titles("fire")) == ([], ["Fire"])
