import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.forms.paper import PaperForm, typed
from discovery.models import Paper
from discovery.records import limits
from discovery.records.names import Name
from discovery.records.record import Record
from discovery.sources import openalex, works
from tests.conftest import add_papers

TOO_LONG = {
    "venue": "Journal " * 200,
    "publisher": "Press " * 200,
    "volume": "1 " * 200,
    "issue": "2 " * 200,
    "pages": "3 " * 200,
    "doi": "10.5555/" + "x" * 400,
    "url": "https://example.org/" + "x" * 4000,
    "abstract": "Word " * 10_001,
    "keywords": [f"keyword {number}" for number in range(2000)],
    "authors": ["Sample" * 100 + ", Anna"],
}


def test_a_file_reports_every_field_that_was_cut(db):
    report = add_papers({"title": "Shade", "id": "x" * 2000, **TOO_LONG})
    assert {problem["details"]["field"] for problem in report.problems} == {"source_id", *TOO_LONG}
    record = Paper.objects.get().record
    assert limits.held(record) == (record, []) and record.doi == record.url == ""
    assert record.venue[-1] == record.keywords[-1] == record.authors[0].family[-1] == "…"
    assert any("1,000 characters of its field “Journal" in problem["message"] for problem in report.explained)


def test_the_form_and_the_api_refuse_and_keep_what_was_typed(api, pages):
    refusal = api.post("/api/v1/papers/", {"title": "Shade", **TOO_LONG})
    assert refusal.status_code == 400 and all(name in refusal.text for name in TOO_LONG)
    page = pages.post("/library/papers/new/", {"title": "Shade", "venue": TOO_LONG["venue"]}).text
    assert (
        "up to 1,000 characters" in page and TOO_LONG["venue"].strip() in page and "maxlength" not in str(PaperForm())
    )
    assert not Paper.objects.exists()


def test_thousands_of_authors_are_kept_and_a_longer_list_keeps_its_last(db):
    assert not add_papers({"title": "Shade", "authors": ["Sample, Anna"] * 15_000}).problems
    assert len(Paper.objects.get().authors) == 15_000
    names = (*[Name("Sample", "A.")] * limits.MOST_AUTHORS, Name("Last", "Z."))
    record, cut = limits.held(Record("Shade", authors=names))
    assert (cut, len(record.authors), record.authors[-2:]) == (["authors"], limits.MOST_AUTHORS, (Name("…"), names[-1]))


def test_an_outside_record_is_held_to_the_limits_and_shows_the_cut():
    [found] = works.found("crossref", {"title": "Shade", "venue": TOO_LONG["venue"]})
    other = openalex.to_record({"id": "W1", "title": "Shade", "primary_location": {"source": {"display_name": TOO_LONG["venue"]}}})  # fmt: skip
    assert found.record.venue == other.venue and len(other.venue) <= 1000 and other.venue.endswith("…")


def test_merging_does_not_heap_keywords_up(db):
    work = {"title": "Shade in school yards", "doi": "10.5555/a"}
    add_papers(*(work | {"keywords": [f"{letter} {n:08}" for n in range(1500)]} for letter in "abc"))
    assert sum(map(len, Paper.objects.get().keywords)) <= limits.LONGEST["keywords"]


@pytest.mark.parametrize("through", ["page", "api"])
def test_a_paper_stored_with_more_opens_and_is_corrected_whole(api, pages, user, through):
    add_papers({"title": "Shade"}, owner=user)
    Paper.objects.update(venue=(venue := "Journal " * 900 + "end"), keywords=TOO_LONG["keywords"])
    paper = Paper.objects.get()
    assert pages.get(paper.get_absolute_url()).status_code == 200
    if through == "api":
        api.patch(f"/api/v1/papers/{paper.pk}/", {"year": 2020}, "application/json")
    else:
        pages.post(f"{paper.get_absolute_url()}edit/", typed(paper.record) | {"year": "2020", "retracted": ""})
    assert Paper.objects.values_list("year", "venue", "keywords").get() == (2020, venue, tuple(TOO_LONG["keywords"]))


@given(st.lists(st.integers(1, 30_000), max_size=5), st.integers(0, 900))
def test_holding_twice_changes_nothing(sizes, authors):
    words = tuple("x" * size for size in sizes)
    names = tuple(Name(word[:2000], "A.") for word in words[:1]) * authors
    once, _cut = limits.held(Record("Shade", venue=" ".join(words), keywords=words, authors=names))
    assert limits.held(once) == (once, [])
