import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from discovery.forms.paper import typed
from discovery.models import Copy, Import, Pair, Paper
from shamra.accounts.services import owner
from tests.conftest import add_papers, work_off
from tests.discovery.formats.samples import TEXTS, read
from tests.discovery.library.test_linking import FIRST, FULLER, LATER

pytestmark = pytest.mark.database

THESIS = {"type": "thesis", "title": "القراءة الحرة", "authors": "الفلاني، فلان\r\n{دار, المثال}", "year": "١٤٤٠هـ"}


def test_typing_a_record_and_typing_it_again(pages, user):
    assert "was added" in pages.post("/library/papers/new/", THESIS | {"library": "shared"}, follow=True).text
    assert "already in the library" in pages.post("/library/papers/new/", THESIS, follow=True).text
    record = Paper.objects.get(owner=user).record
    assert ([author.family for author in record.authors], record.hijri_year, record.type) == (["الفلاني", "دار, المثال"], 1440, "thesis")  # fmt: skip


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("year", "19", "four digits"), ("doi", "x/y", "not a DOI"), ("url", "javascript:x", "http://"), ("title", "<b>", "no title")],
)  # fmt: skip
def test_a_bad_field_is_named_and_nothing_typed_is_lost(pages, api, field, value, cause):
    page = pages.post("/library/papers/new/", THESIS | {field: value}).text
    assert cause in page and "الفلاني، فلان" in page and not Paper.objects.exists()
    assert cause in api.post("/api/v1/papers/", {"title": "A", field: value}).json()["message"]


def test_only_what_was_changed_counts_as_a_correction(pages, user):
    add_papers(FULLER | {"year": "1440", "language": "fr", "keywords": ["a, b"], "citations": 3}, owner=user)
    paper = Paper.objects.get()
    shown = {name: value for name, value in typed(paper.record).items() if value}
    pages.post(f"/library/papers/{paper.pk}/edit/", shown | {"doi": "", "retracted": "on"})
    assert Paper.objects.values_list("corrections", "citations").get() == ({"doi": "", "retracted": True}, 3)


def test_a_form_opened_before_an_import_does_not_erase_it(pages, user):
    add_papers(FIRST, owner=user)
    paper = Paper.objects.get()
    shown = {name: value for name, value in typed(paper.record).items() if value}
    add_papers(FULLER | {"retracted": True}, owner=user)
    pages.post(f"/library/papers/{paper.pk}/edit/", shown | {"issue": "2"})
    assert Paper.objects.values_list("corrections", "abstract", "retracted").get() == ({"issue": "2"}, "Whales.", True)


def test_papers_text_stays_text_on_every_page(pages, user):
    markup = '<script>alert("x")</script>'
    fields = dict.fromkeys(("title", "abstract", "venue", "volume", "keywords"), f"{markup} in school yards")
    add_papers(FIRST | fields, FIRST | fields | {"publisher": markup}, LATER | fields, owner=user)
    report = pages.post(
        "/library/", {"file": SimpleUploadedFile("<img src=x>.csv", f"title,doi\nA,{markup}".encode())}
    ).url
    work_off()
    paper = Paper.objects.first().get_absolute_url()
    for address in ("/library/", f"/library/?q={markup}", paper, f"{paper}edit/", "/library/duplicates/", "/library/delete/", report):  # fmt: skip
        page = pages.get(address).text
        assert "&lt;script&gt;" in page and "<script>alert" not in page and "<img src=x" not in page, address


def test_nobody_else_can_see_or_change_a_private_paper(pages, user):
    add_papers(FIRST, FULLER, LATER, owner=user)
    pages.post("/library/", {"file": SimpleUploadedFile("private.ris", b"")})
    paper, copy, pair, upload = (model.objects.first().pk for model in (Paper, Copy, Pair, Import))
    (administrator := Client()).force_login(owner())
    for address in (f"papers/{paper}/", f"papers/{paper}/edit/", f"copies/{copy}/unlink/", f"imports/{upload}/", f"imports/{upload}/progress/"):  # fmt: skip
        assert administrator.post(f"/library/{address}").status_code == 404
        assert Client().post(f"/library/{address}").url.startswith("/sign-in/")
    administrator.post(f"/library/duplicates/{pair}/", {"decision": "same"})
    administrator.post(f"/library/delete/?paper={paper}", {"count": 1})
    assert administrator.get(f"/library/export/?paper={paper}&format=ris").getvalue() == b""
    assert "Shade" not in administrator.get("/library/duplicates/").text and Paper.objects.count() == 2


def test_deleting_asks_first_and_spares_the_shared_library(pages, api, user):
    add_papers({"title": "Shared whale"})
    add_papers({"title": "Own whale"}, {"title": "Own fire"}, owner=user)
    assert "Delete (1)" in pages.get("/library/delete/?q=whale").text
    assert "Delete (1)" in pages.post("/library/delete/?q=whale", {"count": 7}).text
    pages.post("/library/delete/?q=whale", {"count": 1})
    shared = f"/api/v1/papers/{Paper.objects.first().pk}/"
    assert api.delete(shared).status_code == api.patch(shared, {}, "application/json").status_code == 404
    assert api.titles() == ["Shared whale", "Own fire"]


@pytest.mark.parametrize("extension", ["ris", "bib", "csv", "json"])
def test_exporting_what_is_listed_or_ticked(pages, api, extension):
    api.upload(TEXTS["ris"])
    work_off()
    arabic = Paper.objects.last()
    for reply in (
        pages.get("/library/export/", {"format": extension, "language": "ar"}),
        pages.get("/library/export/", {"format": extension, "paper": arabic.pk}),
        api.get(f"/api/v1/papers/export.{extension}", {"q": "القراءة"}),
    ):
        assert read(reply.getvalue())[1] == [arabic.received] and extension in reply["Content-Disposition"]


def test_a_bad_filter_is_explained(pages, api):
    add_papers(FIRST)
    assert "comes before" in pages.get("/library/?year_from=2020&year_to=2019").text
    assert "year_from" in api.get("/api/v1/papers/?year_from=soon").json()["message"]


def test_refused_dois_stay_in_their_form(pages):
    page = pages.post("/library/", {"dois": "10.5555/kept"}).text
    assert "may call neither" in page and "10.5555/kept" in page


def test_an_import_can_be_stopped_and_taken_up_again(pages):
    report = pages.post("/library/?back=/plans/1/", {"file": SimpleUploadedFile("a.txt", TEXTS["wos"].encode())}).url
    assert "No worker is running" in pages.get(report).text
    assert "Import stopped" in pages.post(report, {"action": "stop"}, follow=True).text
    work_off()
    assert not Paper.objects.exists()
    pages.post(report, {"action": "go_on"})
    work_off()
    assert "Import finished" in (page := pages.get(report).text) and 'href="/plans/1/"' in page
