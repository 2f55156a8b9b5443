"""Styles that the engine sets whole, choosing and uploading them, and keeping the engine off the page's path."""

import re
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from research_plans.citations.styles import catalogue, engine, parts
from research_plans.models import CitationStyle, Typesetting
from tests.research_plans.conftest import TRUE
from tests.research_plans.references.test_footnotes import ARTICLE, BOOK, CHAPTER, LATIN, RULING, STATUTE, THESIS
from tests.research_plans.references.test_styles import bibliography, shown, work

CITING = "[@0; @1] [+@0] (p. 4) [@1] (ص 5)"


@pytest.mark.parametrize(
    ("style", "cited"),
    [
        ("harvard", "(الفلاني، 2015؛ Sample, 2020) Sample (2020, p. 4) (الفلاني، 2015، ص. 5)"),
        ("chicago", "(Sample 2020؛ الفلاني 2015) Sample (2020, 4) (الفلاني 2015، 5)"),
        ("mla", "(Sample؛ الفلاني) Sample (4) (الفلاني 5)"),
        ("nlm-citation-sequence-brackets", "[1،2] Sample [1] (p. 4) [2] (ص. 5)"),  # It has no place for a page.
    ],
)
def test_each_work_is_cited_in_its_own_language(style, cited):
    assert shown(bibliography(LATIN, BOOK, style=style, language="ar", citing=CITING), CITING, 0) == cited


@pytest.mark.parametrize("style", ["harvard", "chicago", "mla", "oscola", "nature", "american-medical-association"])
def test_arabic_works_keep_arabic_terms_and_punctuation(style):
    team = work("الفلاني، فلان; ب، ب; ج، ج; د، د; س، س; ش، ش; ز، ز", "عنوان", None, type="book")
    records, citing = (
        [BOOK, ARTICLE, CHAPTER, THESIS, STATUTE, RULING, team],
        "[@0] [@1; @2] [@3] [@4] [@5] [@6] [@0] (ص 3)",
    )
    works = bibliography(*records, style=style, language="ar", citing=citing)
    cited = (works.cite(mention, at) for at, mention in enumerate(works.setting.mentions))
    written = [parts.plain(one.spans) for one in (*works.references, *cited)]
    assert [line for line in written if re.search("[A-Za-z,;“&]| و ", line)] == []
    assert all(record.title in "".join(written) for record in records) and not works.failed


def test_arabic_lists_ignore_the_article_and_letter_their_years_in_arabic():
    names = ["النموذجي", "تجريبي", "الفلاني", "إلياس"]
    records = [*(work(f"{name}، فلان", "ألف", type="book") for name in names), work("إلياس، فلان", "باء", type="book")]
    citing = "[@0] [@1] [@2] [@3; @4]"
    works = bibliography(*records, style="harvard", language="ar", citing=citing)
    assert [record.authors[0].family for record in works.records.values()] == [
        "إلياس",
        "إلياس",
        "تجريبي",
        "الفلاني",
        "النموذجي",
    ]
    assert shown(works, citing, 0).endswith("(إلياس، 2021أ، 2021ب)")


def test_two_works_with_no_plain_year_can_still_be_told_apart():
    records = [replace(BOOK, title=title, hijri_year=1436) for title in ("ألف", "باء")]
    works = bibliography(*records, style="harvard", language="ar", citing="[@0] [@1]")
    assert shown(works, "[@0] [@1]", 0) == "(الفلاني، 1436هـأ) (الفلاني، 1436هـب)"


def test_a_range_opens_each_of_its_works_on_the_page():
    works = bibliography(*(work(f"{name}, X.") for name in "ABCD"), style="nature", citing="[@0; @1; @2; @3]")
    [mention] = works.setting.mentions
    assert parts.plain(works.cite(mention, 0).spans) == "1–4"
    assert [(span.text, span.key) for span in works.cite(mention, 0, each_apart=True).spans if span.key] == [
        (str(number + 1), str(number)) for number in range(4)
    ]


@pytest.mark.parametrize("name", ["", "..", "../apa", "APA", "apa.csl", "dependent/nature-reviews-cancer", "a" * 300])
def test_a_name_is_never_a_path(name):
    assert catalogue.shipped(name) is None


def test_a_style_is_found_by_its_title_and_used(plan, pages):
    found = plan.api.get("/api/v1/styles/", {"q": "Nature  REVIEWS cancer"}).json()["results"]
    assert found[0] == {"id": "nature-reviews-cancer", "title": "Nature Reviews Cancer"}
    assert 'value="nature-reviews-cancer"' in pages.get("/styles/", {"style_query": "nature reviews cancer"}).text
    plan.settled(f"{TRUE} [@{plan.song}].")
    plan.model.requests.clear()
    changed = plan.send("patch", "", style="nature-reviews-cancer").json()
    assert changed["sections"][1]["content"].endswith("40%.<sup>1</sup>") and plan.model.requests == []
    assert "Nature Reviews Cancer" in pages.get(f"{plan.page}hand-in/").text


@pytest.mark.database
@pytest.mark.parametrize("style", ["apa", "footnotes", "harvard"])
def test_pages_and_exports_do_not_run_the_engine_again(plan, pages, style, monkeypatch):
    plan.settled(f"{TRUE} [@{plan.song}]. Propeller noise halved the range [@{plan.fjords}].")
    before = plan.send("patch", "", style=style).json()
    monkeypatch.setattr(engine, "_program", lambda: "no-such-program")
    engine._pandoc.cache_clear()
    assert plan.get()["references"] == before["references"] and plan.get()["warnings"] == before["warnings"]
    for address in ("", "hand-in/", f"sources/{plan.song}/", "export.md"):
        page = pages.get(plan.page + address).text.lower()
        assert "whale song under shipping noise" in page and "could not be applied" not in page
    plan.send("delete", "")
    assert not Typesetting.objects.exists()


@pytest.mark.parametrize("style", ["apa", "footnotes"])
def test_a_failed_engine_is_named_and_loses_no_reference(plan, pages, style, monkeypatch):
    plan.settled(f"{TRUE} [@{plan.song}].")
    Typesetting.objects.all().delete()
    monkeypatch.setattr(engine, "_program", lambda: "no-such-program")
    engine._pandoc.cache_clear()
    changed = plan.send("patch", "", style=style).json()
    assert "style_failed" in [warning["code"] for warning in changed["warnings"]]
    assert "Whale song under shipping noise" in changed["references"][0]["formatted"]
    assert "could not be applied" in pages.get(plan.page).text and "could not be applied" in changed["research_plan"]
    monkeypatch.undo()
    assert "style_failed" not in str(plan.get()["warnings"])


OWN_STYLE = """<?xml version="1.0" encoding="{}"?>
<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
  <info><title>Faculté d'exemple</title><id>example</id></info>
  <citation><layout prefix="&lt;" suffix="&gt;"><names variable="author"><name form="short"/></names></layout></citation>
  <bibliography><layout><text variable="title" prefix="«" suffix="»"/></layout></bibliography>
</style>"""


def upload(client, content, name="faculty"):
    return client.post(
        "/admin/research_plans/citationstyle/add/", {"name": name, "file": SimpleUploadedFile("a.csl", content)}
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_an_administrator_uploads_a_style_which_stays_while_it_is_used(plan, pages, admin_client, encoding):
    assert upload(admin_client, OWN_STYLE.format(encoding).encode(encoding)).status_code == 302
    plan.settled(f"{TRUE} [@{plan.song}].")
    assert "Faculté d&#x27;exemple" in pages.get(f"{plan.page}hand-in/").text
    [entry] = plan.send("patch", "", style="faculty").json()["references"]
    assert entry["formatted_plain"] == "«Whale song under shipping noise»" and "&lt;" in pages.get(plan.page).text
    admin_client.post(f"/admin/research_plans/citationstyle/{CitationStyle.objects.get().pk}/delete/", {"post": "yes"})
    assert CitationStyle.objects.exists()


PARENT = '<link rel="independent-parent" href="http://127.0.0.1:9/styles/absent"/></info>'


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("%PDF-1.4", "faculty", "not valid XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "faculty", "not valid XML"),
        ("<html/>", "faculty", "not a CSL style"),
        (OWN_STYLE.replace("</info>", PARENT), "faculty", "only names another style"),
        (OWN_STYLE.replace('variable="title"', 'macro="absent"'), "faculty", "does not define it"),
        (OWN_STYLE.replace("<names", "<unknown/><names"), "faculty", "cannot be used"),
        (OWN_STYLE + " " * 1_000_000, "faculty", "larger than 1 MB"),
        (OWN_STYLE, "harvard", "has this id"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_usable_style_is_refused_with_the_reason(admin_client, content, name, message):
    assert message in upload(admin_client, content.replace("{}", "utf-8").encode(), name).text
    assert not CitationStyle.objects.exists()


def test_what_a_style_has_no_place_for_is_added_before_the_address():
    numbered = work("Sample, A.", type="article", venue="Yards", article_number="e40217", doi="10.5555/a")
    [entry] = bibliography(numbered, style="harvard", citing="[@0]").references
    assert entry.plain == "Sample, A. (2021) ‘A title’, Yards. Article e40217. Available at: https://doi.org/10.5555/a."


def test_a_long_page_number_keeps_its_label():
    citing = "[@0] (p. 1123) [@1] (ص 1123)"
    works = bibliography(LATIN, BOOK, style="harvard", citing=citing)
    assert shown(works, citing, 0) == "(Sample, 2020, p. 1123) (الفلاني، 2015، ص. 1123)"


@pytest.mark.parametrize(
    "style", ["national-archives-of-australia", "common-market-law-review", "cold-spring-harbor-laboratory-press"]
)
def test_a_work_for_which_a_style_prints_nothing_is_still_cited(style):
    citing, page = "[@0; @1] [+@1] [+@0]", work("", "A page", None, type="webpage", url="https://example.org/a")
    works = bibliography(LATIN, page, style=style, citing=citing)
    for at, mention in enumerate(works.setting.mentions):
        cited = works.cite(mention, at)
        assert {span.key for span in cited.spans + (cited.names if not cited.note else [])} >= set(mention.keys)


@pytest.mark.parametrize("style", ["apa", "vancouver", "chicago"])
def test_an_arabic_title_is_never_taken_for_a_date(style):
    title = "من تمارس 15 مهنة في مايو، 2020 عند 3:30 بمقياس 2020b, وغيره"
    [entry] = bibliography(work("الفلاني، فلان", title, type="book"), style=style, citing="[@0]").references
    assert title in entry.plain


def test_a_very_long_list_of_authors_says_that_it_goes_on():
    team = work(";".join(f"N{number}, A." for number in range(150)), type="book")
    apa, chicago = (bibliography(team, style=style, citing="[@0]").references[0].plain for style in ("apa", "chicago"))
    assert ". . . N149, A." in apa and "et al." in chicago
