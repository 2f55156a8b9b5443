import io
from dataclasses import replace

import pytest
from django.core.management import call_command

from discovery.formats.writers import EXPORTS, as_lines
from discovery.harvesting import services
from discovery.library import services as library
from discovery.matching.keys import fingerprint
from discovery.matching.merge import merge
from discovery.models import Copy, Harvest, Pair, Paper
from discovery.queries import boolean
from discovery.records.record import Record
from tests.conftest import add_papers, work_off
from tests.discovery.formats.samples import read
from tests.discovery.harvesting.conftest import counts, harvest, titles
from tests.discovery.harvesting.repository import (
    ARABIC,
    ARABIC_ABSTRACT,
    BILINGUAL,
    ENGLISH,
    ENGLISH_ABSTRACT,
    envelope,
    refusal,
    xml,
)

ENGLISH_COPY = {"title": ENGLISH, "authors": ["Alfalani, S.", "Namudhaji, H."], "year": 2021, "venue": "Example J."}
BOTH = Record(ARABIC, ARABIC_ABSTRACT, language="ar", other_title=ENGLISH, other_abstract=ENGLISH_ABSTRACT)


@pytest.fixture
def journal(repository):
    repository.put(1, "2020-01-01T00:00:00Z", **BILINGUAL)
    return repository


@pytest.mark.database
def test_a_bilingual_paper_is_found_in_both_languages(journal, api, pages, engine):
    harvest(journal)
    assert [api.titles(word) for word in ("التظليل", "المظلات", "effect", "awnings")] == [[ARABIC]] * 4
    assert api.get("/api/v1/papers/").json()["results"][0]["other_title"] == ENGLISH
    page = pages.get(Paper.objects.get().get_absolute_url()).text
    assert all(part in page for part in ("shade in school yards", ARABIC_ABSTRACT, ENGLISH_ABSTRACT, journal.address))


def test_a_boolean_query_reads_both_languages():
    assert boolean.matcher(boolean.parse('"school yards" AND awnings AND المظلات'))(BOTH)


@pytest.mark.parametrize("write", [*(export.write for export in EXPORTS.values()), as_lines])
def test_both_languages_survive_an_export(write):
    assert read("".join(write([BOTH])))[1:] == ([BOTH], [])


def test_a_record_that_earlier_releases_stored_keeps_its_fingerprint():
    assert fingerprint(Record("Shade", "Less sunburn.", year=2021), None) == 6192293400384197331


def test_a_file_whose_translated_titles_were_once_ignored_is_still_recognised(db):
    for extra in (b"", b"TT  - Ombre\n"):
        report = library.import_file(io.BytesIO(b"TY  - GEN\nTI  - Shade\n" + extra + b"ER  - \n"), "a.ris", None)
    assert (report.added, Paper.objects.get().other_title) == (0, "Ombre")


def test_merging_keeps_each_abstract_with_its_language():
    longer = Record(ENGLISH, f"{ENGLISH_ABSTRACT} It also says much more, at greater length.")
    assert merge([BOTH, longer]) == replace(BOTH, other_abstract=longer.abstract)
    assert merge([longer, BOTH]) == replace(longer, other_title=ARABIC, other_abstract=ARABIC_ABSTRACT)
    french = Record("L'ombre", "Les enfants jouent.", language="fr", other_title=ENGLISH, other_abstract="Play.")
    assert merge([french, longer]) == replace(french, other_abstract=longer.abstract)


@pytest.mark.database
@pytest.mark.parametrize("imported_first", [True, False])
def test_an_imported_english_copy_is_the_same_paper_and_outlives_a_deletion(journal, api, imported_first):
    steps = [lambda: add_papers(ENGLISH_COPY), lambda: harvest(journal)]
    for step in steps if imported_first else reversed(steps):
        step()
    paper = Paper.objects.get()
    assert {paper.title, paper.other_title} == {ARABIC, ENGLISH} and len(paper.authors) == 2
    library.correct(paper, {"pages": "45-68"})
    journal.put(1)
    assert counts(harvest(journal)) == {"deleted": 1}
    paper = Paper.objects.get(pk=paper.pk)
    assert (paper.title, paper.other_title, paper.abstract, paper.repository) == (ENGLISH, "", "", "")
    assert paper.pages == "45-68" and not Copy.objects.exists() and api.titles("المظلات") == []
    assert add_papers(ENGLISH_COPY).added == 0


def test_the_same_english_title_by_other_authors_is_left_for_review(journal):
    harvest(journal)
    add_papers(ENGLISH_COPY | {"authors": ["Sample, Sara"]})
    assert len(titles()) == 2 and Pair.objects.count() == 1


def test_a_paper_that_was_exported_and_imported_counts_as_imported(journal):
    harvest(journal)
    assert add_papers(Paper.objects.get().record.as_json()).added == 0
    journal.put(1)
    harvest(journal)
    assert titles() == [ARABIC]


@pytest.mark.database
def test_a_changed_record_is_updated_under_its_corrections(journal, api):
    harvest(journal)
    paper = Paper.objects.get()
    library.correct(paper, {"year": 2019})
    journal.put(1, title="Trees instead of canvas", description="Brief.", date="2024")
    assert counts(harvest(journal)) == {"updated": 1}
    now = Paper.objects.get()
    assert (now.pk, now.title, now.abstract, now.doi, now.year) == (
        paper.pk,
        "Trees instead of canvas",
        "Brief.",
        "",
        2019,
    )
    assert api.titles("awnings") == [] and api.titles("trees") == [now.title]
    journal.put(1)
    assert counts(harvest(journal)) == {"deleted": 1} and api.titles("trees") == titles() == []
    journal.put(1, **BILINGUAL)
    assert counts(harvest(journal)) == {"added": 1}


def test_a_linked_record_is_updated_where_it_is_until_it_becomes_another_work(journal):
    add_papers(ENGLISH_COPY)
    harvest(journal)
    journal.put(1, **BILINGUAL | {"subject": "canvas"})
    assert counts(harvest(journal)) == {"updated": 1} and Paper.objects.get().keywords == ("canvas",)
    journal.put(1, title="Whale song", creator="Sample, Sara")
    assert counts(harvest(journal)) == {"updated": 1} and titles() == [ENGLISH, "Whale song"]


def test_an_unlinked_record_is_still_followed(journal):
    add_papers(ENGLISH_COPY)
    harvest(journal)
    library.unlink(Copy.objects.get())
    journal.put(1, **BILINGUAL | {"subject": "canvas"})
    assert counts(harvest(journal)) == {"updated": 1} and len(titles()) == 2
    journal.put(1)
    assert counts(harvest(journal)) == {"deleted": 1} and titles() == [ENGLISH]


@pytest.mark.database
def test_two_sites_with_the_same_identifiers(journal, repositories):
    other = repositories()
    other.put(1, title="Whale song")
    other.put(2, **BILINGUAL)
    journal.put(3, title="Editorial", identifier="https://example.org/3")
    other.put(3, title="Editorial", identifier="https://example.com/3")
    harvest(journal)
    assert counts(harvest(other)) == {"added": 2, "duplicates": 1}
    journal.put(1), journal.put(3)
    harvest(journal)
    assert titles() == ["Editorial", "Whale song", ARABIC]
    other.put(2)
    harvest(other)
    assert titles() == ["Editorial", "Whale song"]


def test_removing_a_set_spares_what_another_harvest_holds(repository):
    repository.put(1, sets=["a", "b"], title="In both")
    repository.put(2, sets=["a"], title="Whale song")
    harvest(repository, "--set", "a")
    assert counts(harvest(repository, "--set", "b")) == {"duplicates": 1}
    services.remove(Harvest.objects.get(set_spec="a"), with_papers=True)
    services.remove(Harvest.objects.get())
    assert titles() == ["In both"]
    repository.put(1, sets=["b"], title="Renamed meanwhile")
    assert counts(harvest(repository, "--set", "b")) == {"updated": 1} and titles() == ["Renamed meanwhile"]


def test_a_paper_that_an_administrator_deleted_stays_away_until_a_full_harvest(repository):
    repository.put(1, title="Editorial")
    harvest(repository)
    library.delete(Paper.objects.all())
    assert counts(harvest(repository)) == {"duplicates": 1} and titles() == []
    assert counts(harvest(repository, "--full")) == {"added": 1}


def test_a_full_harvest_removes_unlisted_records_only_after_a_whole_list(repository):
    repository.deletions = "no"
    repository.fill(4)
    assert "does not report deletions" in harvest(repository)["notices"][0]
    repository.records.popitem()
    for verb_or_token in ("metadataPrefix", "resumptionToken"):
        repository.rule = lambda request, name=verb_or_token: (
            refusal("noRecordsMatch") if name in request.query else None
        )
        assert len(harvest(repository, "--full")["notices"]) == 2 and len(titles()) == 4
    repository.rule = lambda request: None
    assert counts(harvest(repository, "--full")) == {"duplicates": 3, "deleted": 1}


def test_an_unreadable_record_is_reported_and_its_last_version_stays(journal):
    harvest(journal)
    journal.put(1, creator="Sample, Sara")
    report = harvest(journal)
    assert counts(report) == {"skipped": 1} and report["problems"][0]["code"] == "no_title" and titles() == [ARABIC]


def test_recorded_mods_records_in_two_languages_are_one_paper(repository, api, shared_data):
    formats = "<ListMetadataFormats><metadataFormat><metadataPrefix>mods_no_ocr</metadataPrefix></metadataFormat></ListMetadataFormats>"
    recorded = (shared_data / "api-replies/oai-pmh/qdl-mods-arabic.xml").read_bytes()
    repository.script = [None, refusal("cannotDisseminateFormat"), xml(envelope(formats)), xml(recorded)]
    assert counts(harvest(repository)) == {"added": 1, "duplicates": 1}
    assert repository.asked[-1]["metadataPrefix"] == "mods_no_ocr"
    assert api.titles("tobacco") == api.titles("التتن") == titles() and Paper.objects.get().year == 1748


def test_the_page_is_for_administrators(journal, pages, admin_client):
    assert "/library/harvests/" not in pages.get("/library/").text
    assert all("/library/harvests/" in admin_client.get(path).text for path in ("/library/", "/admin/"))
    for _ in range(2):
        admin_client.post("/library/harvests/", {"url": journal.address})
    card = f"/library/harvests/{Harvest.objects.get().pk}/"
    for path in ("/library/harvests/", card, f"{card}remove/"):
        assert pages.post(path, {"url": journal.address, "action": "stop", "papers": "delete"}).status_code == 403
    assert "every 1s" in admin_client.get(card, headers={"HX-Request": "true"}).text
    admin_client.post(card, {"action": "stop"})
    assert "Resume the harvest" in admin_client.get("/library/harvests/").text
    admin_client.post(card, {"action": "again"})
    work_off()
    done = admin_client.get(card, headers={"HX-Request": "true"}).text
    assert "Example Journals" in done and "every 1s" not in done and len(journal.asked) == 1
    assert "Records harvested from it: 1." in admin_client.get(f"{card}remove/").text
    for _ in range(2):
        assert admin_client.post(f"{card}remove/", {"papers": "delete"}).status_code == 302
    assert titles() == [] and not Harvest.objects.exists()
    refused = admin_client.post("/library/harvests/", {"url": "example.org/<b>"}).text
    assert "must start with http" in refused and "example.org/&lt;b&gt;" in refused


def test_the_summary_line(journal):
    call_command("harvest", journal.address, stdout=(out := io.StringIO()))
    assert out.getvalue() == f"{journal.address}: read 1, added 1, updated 0, already there 0, deleted 0, left out 0.\n"
