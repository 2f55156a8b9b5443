"""The details of a reference in the library: the form, the API, matching, searching, and what was stored before."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from discovery.models import Copy, Paper
from discovery.records import dates, inline
from discovery.sources import crossref, openalex, pubmed
from shamra.commands import prepare_data_folder
from tests.conftest import add_papers

BOOK = {
    **{"title": "Moss and <i>Exemplum</i>", "type": "book", "authors": ["Sample, Ann, III"], "cut_short": ["authors"]},
    **{"editors": ["Mock, Ben"], "translators": ["Filler, Cara"], "edition": "2nd", "place": "Town", "year": 2004},
    **{"month": 3, "day": 14, "original_year": 1932},
}
RULING = {
    "type": "ruling",
    "number": "12345",
    "authority": "المحكمة العليا",
    "division": "الغرفة المدنية",
    "year": "4 مايو 2010",
}


@pytest.mark.database
def test_the_api_carries_every_detail_and_changes_one_alone(api):
    added = api.post("/api/v1/papers/", BOOK).json()
    changes = {
        "title": "Moss and Exemplum",
        "title_markup": BOOK["title"],
        "authors": ["Sample, Ann III"],
        "edition": "2",
    }
    assert {name: added[name] for name in BOOK | changes} == BOOK | changes
    address = f"/api/v1/papers/{added['paper_id']}/"
    assert api.patch(address, {"place": "City"}, "application/json").json() == added | {"place": "City"}
    changed = api.patch(address, {"cut_short": [], "day": None, "title": "Moss"}, "application/json").json()
    assert changed == added | {"place": "City", "cut_short": [], "day": None, "title": "Moss", "title_markup": None}


def test_a_ruling_needs_no_title_and_a_bad_date_is_named(pages):
    assert "Type a date such as" in pages.post("/library/papers/new/", RULING | {"venue_date": "soon"}).text
    pages.post("/library/papers/new/", RULING)
    record = Paper.objects.get().record
    assert (record.title, record.year, record.month, record.day, record.language) == (
        "قرار رقم 12345",
        2010,
        5,
        4,
        "ar",
    )
    assert "The record has no title" in pages.post("/library/papers/new/", {"type": "book"}).text


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2020/03/14/", "2020-03-14"), ("March 14, 2020", "2020-03-14"), ("2020 Mar", "2020-03"), ("14/03/2020", "2020-03-14"),
        ("03/04/2020", "2020"), ("2010/11", "2010"), ("٣ كانون الثاني ٢٠٠٠", "2000-01-03"), ("25 فيفري 2009", "2009-02-25"),
        ("1 ذي الحجة 1443هـ", "1443-12-01"), ("2020-13-01", "2020"), ("soon", ""),
    ],
)  # fmt: skip
def test_dates_as_people_write_them(written, iso):
    assert dates.as_iso(written) == iso


def test_laws_and_editions_are_told_apart_by_their_numbers(db):
    law = {"title": "قانون حماية المستهلك وقمع الغش", "type": "statute", "year": 2009, "number": "09-03"}
    book = {"title": "Survey basics for school teachers", "authors": ["Sample, A."], "year": 2009, "type": "book"}
    add_papers(
        law,
        law | {"number": "09-04"},
        law | {"number": "09/03", "issue": "15"},
        book | {"edition": 2},
        book | {"edition": 3},
    )
    assert (Paper.objects.count(), Copy.objects.count()) == (4, 1)


def test_a_fuller_record_completes_a_cut_list_and_ends_in_press(db):
    paper = {"title": "Shade in school yards and reading", "doi": "10.5555/a"}
    add_papers(paper | {"authors": ["Sample, A.", "et al."], "year": "in press"})
    add_papers(paper | {"authors": ["Sample, A.", "Mock, B."], "year": 2020})
    assert Paper.objects.values_list("cut_short", "in_press", "year").get() == ((), False, 2020)


def test_outside_sources_give_the_details_too():
    chapter = {
        "title": ["Of 10<sup>5</sup> ants"],
        "type": "book-chapter",
        "editor": [{"family": "Mock", "given": "B."}],
    }
    found = crossref.record_of(chapter | {"article-number": "7", "publisher-location": "Town"})
    assert (found.title, found.authors, found.editors[0].family, found.place) == ("Of 10⁵ ants", (), "Mock", "Town")
    found = openalex.to_record(
        {"id": "W1", "title": "CO<sub>2</sub> in <i>Mus</i>", "doi": "10.48550/arxiv.1907.99991"}
    )
    assert (found.title_markup, found.eprint, found.type) == ("CO₂ in <i>Mus</i>", "1907.99991", "preprint")
    [hit] = pubmed.found_of(pubmed.fromstring(
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>Ants</ArticleTitle><Abstract><AbstractText>10<sup>5</sup> ants</AbstractText></Abstract>"
        "<AuthorList CompleteYN='N'><Author><LastName>Sample</LastName><ForeName>Ben</ForeName><Suffix>3rd</Suffix></Author></AuthorList></Article></MedlineCitation></PubmedArticle>"
    ))  # fmt: skip
    assert (hit.record.abstract, hit.record.authors[0].suffix, hit.record.cut_short) == (
        "10⁵ ants",
        "III",
        ("authors",),
    )


SPELLINGS = {
    "One": {"authors": ["Møckby, Ann"], "queries": ["Mockby"]},
    "Two": {"authors": ["Wałmock, Ann"], "queries": ["Walmock"]},
    "Reading the Qur'an": {"queries": ["Quran", "Qur’an", "Qurʾān"]},
    "Ḥadāʾiq": {"queries": ["Hadaiq"]},
    "برنامج لتنمية مهارات الكتابة بمكتبات القرى": {"queries": ["مہارات", "مھارات", "الكتابۃ", "تنمية", "التنمية", "مكتبات", "المكتبات", "لبرنامج"]},
    "الأول": {"authors": ["عبدالرحمن، فلان", "أبوبكر، سالم"], "queries": ["عبد الرحمن", "أبو بكر"]},
    "الثالث": {"authors": ["بن داود، بوعلام", "عبدربه، فلان"], "queries": ["بنداود", "بو علام", "عبد ربه"]},
    "الثاني": {"authors": ["عبد الحميد، فلان", "أبو زيد، نور الدين"], "queries": ["عبدالحميد", "أبوزيد", "نورالدين"]},
}  # fmt: skip


@pytest.mark.database
def test_a_word_is_found_however_it_is_spelt(api):
    add_papers(*({"title": title, "authors": paper.get("authors", [])} for title, paper in SPELLINGS.items()))
    for title, paper in SPELLINGS.items():
        for query in paper["queries"]:
            assert api.titles(query)[:1] == [title], query


@pytest.mark.database
@pytest.mark.slow
def test_records_stored_with_fewer_fields_migrate(api):
    state = [("discovery", "0014_grades_and_focus"), ("research_plans", "0011_closest_studies")]
    papers = MigrationExecutor(connection).migrate(state).apps.get_model("discovery", "Paper").objects
    names = [{"family": "Sample", "given": "Ben T. 3rd"}, {"family": "Mock", "given": "Dr. Ann von"}]
    old = {"title": "برنامج لتنمية القراءة", "authors": names, "pages": "1204-11", "language": "ar"}
    papers.create(**old, original=json.loads(json.dumps(old)))
    deleted = papers.create(title="Deleted", language="en").pk
    papers.filter(pk=deleted).delete()
    prepare_data_folder()
    paper = Paper.objects.get()
    for record in (paper.record, paper.received):
        assert [(n.family, n.given, n.suffix) for n in record.authors] == [
            ("Sample", "Ben T.", "III"),
            ("von Mock", "Ann", ""),
        ]
        assert record.pages == "1204-1211"
    assert api.titles("تنمية") == [old["title"]] and Paper.objects.create(title="New").pk > deleted


def test_a_copy_that_has_its_powers_mends_one_that_lost_them(db):
    for power in ("5", "<sup>5</sup>"):
        add_papers(
            {
                "title": f"Counts of 10{power} spores on school walls",
                "abstract": f"We found 10{power}.",
                "doi": "10.5555/a",
            }
        )
    assert Paper.objects.values_list("title", "abstract").get() == (
        "Counts of 10⁵ spores on school walls",
        "We found 10⁵.",
    )


@pytest.mark.parametrize(
    ("markup", "plain"),
    [("2<sup>kd</sup>", "2^(kd)"), ("m<sup>0.75</sup>", "m^(0.75)"), ("21<sup>st</sup> X<sup>®</sup>", "21st X®"), ("HbA<sub>1c</sub>", "HbA1c")],
)  # fmt: skip
def test_a_script_that_unicode_lacks_keeps_its_meaning_in_plain_text(markup, plain):
    assert inline.plain_text(markup) == plain
