import io

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from discovery import demo
from discovery.formats.writers import EXPORTS
from discovery.indexes import embedded
from discovery.library import imports
from discovery.library.services import import_file
from discovery.models import Copy, MatchKey, Pair, Paper
from discovery.sources.library import records_of
from shamra.commands import prepare_data_folder
from shamra.stored import dump
from tests.conftest import ON_POSTGRESQL, Api, add_papers

pytestmark = pytest.mark.database

FIRST = {"id": "a", "title": "Shade in school yards", "authors": ["Sample, A."], "year": 2020}
FULLER = {**FIRST, "id": "b", "authors": ["Sample, Anna"], "abstract": "Whales.", "doi": "10.5555/b"}
LATER = {**FIRST, "id": "c", "year": 2021}


def detail(api):
    return api.get(f"/api/v1/papers/{Paper.objects.first().pk}/").json()


def decide(api, same):
    [pair] = api.get("/api/v1/duplicates/").json()["results"]
    assert api.post(f"/api/v1/duplicates/{pair['id']}/", {"same": same}).status_code == 204


def unlink(api):
    paper = detail(api)
    return api.post(f"/api/v1/papers/{paper['paper_id']}/copies/{paper['copies'][0]['id']}/unlink/").json()


@pytest.fixture(params=[1, 500], ids=["across batches", "in one batch"])
def batches(request, monkeypatch):
    monkeypatch.setattr(imports, "BATCH", request.param)


def test_a_duplicate_is_linked_with_its_reason_and_unlinked_whole(api, user, batches):
    report = add_papers(FIRST, FULLER, owner=user)
    paper = detail(api)
    assert (report.added, report.duplicates, [copy["reason"] for copy in paper["copies"]]) == (1, 1, ["authors"])
    assert (paper["source_id"], paper["authors"], paper["doi"]) == ("a", ["Sample, Anna"], "10.5555/b")
    assert unlink(api)["doi"] == "10.5555/b"
    assert (detail(api)["authors"], detail(api)["doi"], len(api.titles("whales"))) == (["Sample, A."], None, 1)
    assert add_papers(FIRST, FULLER, owner=user).added == 0 and not Copy.objects.exists()
    add_papers({**FIRST, "id": "d", "publisher": "Fits both"}, owner=user)
    assert Paper.objects.filter(source_id__in="ab").count() == 2


def test_a_record_that_shows_two_papers_to_be_one_joins_them(api, user, batches):
    report = add_papers(FIRST, {"title": FIRST["title"], "doi": "10.5555/b"}, FULLER, owner=user)
    assert (report.added, Paper.objects.count(), Copy.objects.count(), Pair.objects.count()) == (1, 1, 2, 0)


def test_a_doubtful_pair_waits_and_a_decision_holds(api, user, batches):
    assert add_papers(FIRST, LATER, owner=user).possible_duplicates == 1
    assert Api("stranger").get("/api/v1/duplicates/").json()["count"] == 0
    decide(api, same=False)
    add_papers({**LATER, "id": "d", "abstract": "More."}, owner=user)
    assert Paper.objects.count() == 2 and api.get("/api/v1/duplicates/").json()["count"] == 0


def test_papers_that_were_kept_apart_are_not_joined_through_a_third(api, user, batches):
    place, abstract = {"venue": "Examples", "volume": 3, "pages": "5-9"}, " ".join(f"word{n}" for n in range(12))
    bare = {"title": FIRST["title"]}
    add_papers(bare | place, bare | {"doi": "10.5555/b"}, bare | {"abstract": abstract}, owner=user)
    Pair.objects.filter(first__doi="10.5555/b").update(kept_apart=True)
    add_papers(bare | place | {"doi": "10.5555/b"}, bare | place | {"abstract": abstract}, owner=user)
    assert Paper.objects.get(doi="10.5555/b").abstract == ""


def test_a_merge_can_be_undone_with_its_corrections(api, user):
    add_papers(FIRST, LATER, owner=user)
    api.patch(f"/api/v1/papers/{Paper.objects.last().pk}/", {"venue": "Typed", "year": 2022}, "application/json")
    decide(api, same=True)
    assert (
        Paper.objects.values_list("venue", "year").get() == ("Typed", 2022) and add_papers(LATER, owner=user).added == 0
    )
    freed = unlink(api)
    assert (freed["year"], freed["venue"], detail(api)["venue"]) == (2022, "Typed", None)


def test_no_import_overwrites_a_correction_or_brings_the_old_record_back(api, user):
    add_papers(FIRST, owner=user)
    api.patch(f"/api/v1/papers/{Paper.objects.get().pk}/", {"authors": ["Sample, A"]}, "application/json")
    add_papers(FULLER, owner=user)
    api.patch(f"/api/v1/papers/{Paper.objects.get().pk}/", {"title": "Quite another"}, "application/json")
    assert add_papers(FIRST, FULLER, owner=user).added == 0
    assert Paper.objects.values_list("title", "authors__0__given", "doi").get() == ("Quite another", "A", "10.5555/b")


@pytest.mark.parametrize("name", EXPORTS)
def test_importing_a_librarys_own_export_changes_nothing(db, name):
    add_papers(FIRST, FULLER, LATER, {"title": "Bare"})
    before = list(records_of(Paper.objects.all())), Copy.objects.count()
    report = import_file(io.BytesIO("".join(EXPORTS[name].write(before[0])).encode()), "export", None)
    assert report.duplicates == 3 and (list(records_of(Paper.objects.all())), Copy.objects.count()) == before


def test_libraries_are_never_matched_with_each_other(user):
    assert add_papers(FIRST).added == add_papers(FULLER, owner=user).added == 1
    assert Paper.objects.get(owner=None).abstract == "" and not Pair.objects.exists()


@pytest.mark.skipif(ON_POSTGRESQL, reason="That release had only SQLite")
def test_papers_stored_before_records_were_linked_open_whole(api):
    earlier = MigrationExecutor(connection).migrate([("discovery", "0002_embedded_index")]).apps
    stored = {"title": FIRST["title"], "authors": [{"family": "Sample", "given": "A."}], "year": 2020, "language": "en"}
    earlier.get_model("discovery", "Paper").objects.create(**stored, source_id="a")
    prepare_data_folder()
    stored["authors"][0]["suffix"] = ""
    assert dump(Paper.objects.values(*stored).get()) == stored and api.titles("sample") == [FIRST["title"]]
    assert add_papers(FIRST, FULLER).duplicates == 2 and Copy.objects.count() == 1


def test_deleted_keys_are_rebuilt_with_the_index_even_after_a_crash(user, monkeypatch):
    def derived():
        with connection.cursor() as cursor:
            index = cursor.execute("SELECT rowid, * FROM discovery_index ORDER BY 1").fetchall()
        return set(MatchKey.objects.values_list("key", "paper")), index

    demo.load(), add_papers(FIRST, owner=user)
    imported = derived()
    MatchKey.objects.all().delete()
    embedded.remove(Paper.objects.values_list("pk", flat=True))
    with monkeypatch.context() as crashing, pytest.raises(ZeroDivisionError):
        crashing.setattr(embedded, "stems_of", lambda paper: 1 / 0)
        prepare_data_folder()
    prepare_data_folder()
    assert derived() == imported and len(imported[1]) == 41
