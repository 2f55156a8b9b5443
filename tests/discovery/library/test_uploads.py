import json
from datetime import timedelta

import pytest
from django.utils import timezone

from discovery.formats import files
from discovery.indexes import upkeep
from discovery.library import imports
from discovery.models import Paper, UploadChunk
from discovery.sources import crossref, http
from shamra.accounts.services import owner
from shamra.runs.execution import execute_here
from shamra.runs.models import Run
from tests import fakes
from tests.conftest import Api, work_off
from tests.discovery.formats.samples import TEXTS

pytestmark = pytest.mark.database


def finished(api, reply, **options):
    assert reply.status_code == 202, reply.json()
    work_off()
    return api.get(reply["Location"], **options).json()


def test_files_are_read_in_the_background_into_the_senders_library(api, user, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 64)
    reply = api.upload(TEXTS["ris"], TEXTS["bibtex"] + "@book{x, year={2020}}", "")
    assert reply.json()["status"] == "waiting" and not Paper.objects.exists()
    done = finished(api, reply, headers={"Accept-Language": "ar"})
    counts = [(file["format"], file["read"], file["added"], file["duplicates"]) for file in done["files"]]
    assert (done["status"], done["percent"], counts) == (
        "done",
        100,
        [("ris", 2, 2, 0), ("bibtex", 2, 0, 2), (None, 0, 0, 0)],
    )
    [problem] = done["files"][1]["problems"]
    assert problem["line"] == 12 and "عنوان" in problem["message"]
    assert Paper.objects.filter(owner=user).count() == len(api.titles(import_id=done["id"])) == 2
    assert not UploadChunk.objects.exists()
    stranger = Api("stranger")
    assert stranger.get(reply["Location"]).status_code == stranger.delete(reply["Location"]).status_code == 404
    assert stranger.get("/api/v1/imports/").json()["count"] == 0
    assert api.delete(reply["Location"]).status_code == 204 and Paper.objects.count() == 2


def test_an_import_that_broke_off_goes_on_where_it_was(api, monkeypatch):
    add_batch, batches = imports.add_batch, []

    def fail_once(*arguments):
        batches.append(outcome := add_batch(*arguments))
        return outcome if len(batches) != 2 else 1 / 0

    monkeypatch.setattr(imports, "BATCH", 2)
    monkeypatch.setattr(imports, "add_batch", fail_once)
    reply = api.upload("title,year\nA,1\nB\nC\nD\nE")
    stopped = finished(api, reply)
    assert (stopped["status"], stopped["percent"], stopped["error_code"]) == ("failed", 40, "internal_error")
    [file] = finished(api, api.post(f"{reply['Location']}retry/"))["files"]
    assert (file["read"], file["added"], len(file["problems"]), api.titles()) == (5, 5, 1, list("ABCDE"))


def test_a_long_import_lets_a_waiting_plan_go_first(api, user, monkeypatch):
    monkeypatch.setattr(upkeep, "TURN_SECONDS", 0)
    reply = api.upload("title\nA")
    plan = Run.objects.create(user=user, kind="plan")
    Run.objects.update(created_at=timezone.now() - timedelta(seconds=5))
    execute_here(Run.objects.get(kind="import").pk)
    assert list(Run.objects.filter(status="waiting").order_by("pk").values_list("kind", flat=True)) == [
        "plan",
        "import",
    ]
    plan.delete()
    assert finished(api, reply)["files"][0]["added"] == 1


def test_only_an_administrator_fills_the_shared_library(api):
    assert api.upload(TEXTS["ris"], library="shared").status_code == 403
    operator = Api(owner().username)
    finished(operator, operator.upload(TEXTS["ris"], library="shared"))
    assert len(api.titles()) == 2


def test_bad_requests_name_their_cause(api, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 10)
    replies = {
        "200 MB": api.upload(TEXTS["ris"]),
        "either files or DOIs": api.post("/api/v1/imports/"),
        "multipart": api.post("/api/v1/imports/", "TY  - JOUR", "text/plain"),
        "100 files": api.upload(*"x" * 101),
        "may call neither": api.post("/api/v1/imports/", {"dois": ["10.5555/a"]}),
    }
    for cause, reply in replies.items():
        assert reply.status_code == 400 and cause in reply.text, cause


@pytest.fixture
def registries(settings):
    servers = fakes.Registry(), fakes.Registry()
    settings.SHAMRA_SOURCES = ["library", "crossref", "openalex"]
    settings.SHAMRA_CROSSREF_URL, settings.SHAMRA_OPENALEX_URL = (server.url for server in servers)
    registered = {"DOI": "10.5555/A(1)", "title": ["Shade"], "author": [{"family": "Sample1"}], "volume": "3"}
    servers[0].known = {"10.5555/a(1)": {"message": registered}}
    servers[1].known = {
        "doi:10.5555/a(1)": fakes.work(1, "Shade", "From OpenAlex.", doi="10.5555/a(1)"),
        "doi:10.48550/b": fakes.work(2, "Registered elsewhere"),
    }
    yield servers
    for server in servers:
        server.close()


def test_pasted_dois(api, registries):
    dois = ["Sample (2020). Shade. https://doi.org/10.5555/A(1).", "10.48550/b, doi:10.5555/unknown", "no such thing"]
    [file] = finished(api, api.post("/api/v1/imports/", {"dois": dois}))["files"]
    assert [(problem["line"], problem["code"]) for problem in file["problems"]] == [
        (2, "doi_unknown"),
        (3, "not_a_doi"),
    ]
    assert list(Paper.objects.values_list("doi", "volume", "abstract")) == [("10.5555/a(1)", "3", "From OpenAlex."), ("10.48550/b", "", "")]  # fmt: skip
    [file] = finished(api, api.upload("DOI\n10.48550/b\n"))["files"]
    assert (file["format"], file["duplicates"]) == ("dois", 1)


def test_a_registered_work_without_a_title_is_unknown_and_no_outage(registries, db):
    registries[0].known["10.5555/untitled"] = {"message": {"DOI": "10.5555/untitled"}}
    assert crossref.Crossref().look_up("10.5555/untitled") is None


def test_an_outage_is_not_called_an_unknown_doi(api, registries):
    registries[0].rule = lambda request: fakes.Raw({}, 503)
    [file] = finished(api, api.post("/api/v1/imports/", {"dois": ["10.5555/unknown", "10.48550/b"]}))["files"]
    assert (file["added"], file["problems"][0]["code"], len(registries[0].requests)) == (
        1,
        "lookup_failed",
        http.ATTEMPTS,
    )


def test_recorded_crossref_works(shared_data):
    def recorded(name):
        return json.loads((shared_data / f"api-replies/crossref/{name}.json").read_text(encoding="utf-8"))["message"]

    retracted, corrected = (crossref.record_of(recorded(f"work-{name}")) for name in ("retracted", "corrected"))
    assert retracted.retracted and not corrected.retracted
    listed = [crossref.record_of(work) for work in recorded("list-with-arabic")["items"] if work.get("title")]
    assert any(record.language == "ar" for record in listed)
    assert all(record.doi and "<jats" not in record.abstract for record in [retracted, corrected, *listed])
