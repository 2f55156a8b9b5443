import pytest

from discovery.forms.paper import typed
from discovery.models import Copy, Pair, Paper
from tests.conftest import add_papers
from tests.discovery.library.test_linking import FIRST, FULLER, decide, detail, unlink

pytestmark = pytest.mark.database

RETRACTED = {**FIRST, "id": "r", "doi": "10.5555/retracted", "retracted": True}


def patch(api, source_id, **values):
    return api.patch(f"/api/v1/papers/{Paper.objects.get(source_id=source_id).pk}/", values, "application/json").json()


@pytest.mark.parametrize("order", [1, -1])
def test_a_corrected_doi_is_matched_anew_and_the_retraction_travels(api, user, order):
    add_papers(*[RETRACTED, {**FULLER, "id": "a"}][::order], owner=user)
    paper_id = Paper.objects.get(source_id="a").pk
    paper = patch(api, "a", doi=RETRACTED["doi"])
    assert (paper["paper_id"], paper["retracted"], paper["copies"][0]["reason"]) == (str(paper_id), True, "doi")
    assert api.titles("shade") == [FIRST["title"]] and not Pair.objects.exists()


def test_the_page_says_what_a_correction_led_to(pages, user):
    add_papers(RETRACTED, {**FIRST, "doi": "10.5555/mistyped"}, owner=user)
    paper = Paper.objects.get(source_id="a")
    values = {name: value for name, value in typed(paper.record).items() if value} | {"doi": RETRACTED["doi"]}
    address = f"{paper.get_absolute_url()}edit/"
    assert f'data-keep="{user.pk}:paper:{paper.pk}"' in pages.get(address).text
    page = pages.post(address, values, follow=True).text
    assert "now linked to it" in page and "now marked as retracted" in page


@pytest.mark.parametrize("undo", [lambda api: decide(api, same=False), lambda api: patch(api, "b", doi="10.5555/b")])
def test_under_another_title_the_retraction_holds_until_it_is_settled(api, user, undo):
    add_papers(RETRACTED, {"id": "b", "title": "الظل في ساحات المدارس"}, owner=user)
    assert patch(api, "b", doi=RETRACTED["doi"])["retracted"] and Pair.objects.get().reason == "shared_doi"
    undo(api)
    assert list(Paper.objects.values_list("retracted", flat=True)) == [True, False]
    assert not Pair.objects.filter(kept_apart=False).exists()


def test_a_retraction_travels_from_the_shared_library_but_not_from_a_strangers(api, user, django_user_model):
    add_papers(RETRACTED, owner=django_user_model.objects.create_user("stranger"))
    add_papers(RETRACTED | {"doi": "10.5555/shared"})
    add_papers(FIRST, owner=user)
    assert not patch(api, "a", doi=RETRACTED["doi"])["retracted"] and patch(api, "a", doi="10.5555/shared")["retracted"]


def test_an_unticked_retraction_is_not_held_against_another_doi(api, user):
    add_papers(RETRACTED, {"id": "b", "title": "Other", "doi": "10.5555/b", "retracted": True}, owner=user)
    assert not patch(api, "b", retracted=False)["retracted"] and patch(api, "b", doi=RETRACTED["doi"])["retracted"]


def test_what_was_unlinked_is_not_merged_back_by_a_correction(api, user):
    add_papers(FIRST, FULLER, owner=user)
    unlink(api)
    assert patch(api, "a", doi=FULLER["doi"])["copies"] == [] and Paper.objects.count() == 2


def test_a_correction_leaves_with_the_record_that_it_was_typed_over(api, user):
    add_papers(FIRST | {"keywords": ["shade"]}, FULLER | {"keywords": ["sea"]}, owner=user)
    patch(api, "a", abstract="Blue whales.", title="Shade in yards", keywords=["shade", "sea", "typed"])
    assert patch(api, "a", abstract="Grey whales.")["abstract"] == "Grey whales."
    freed, left = unlink(api), detail(api)
    assert (freed["abstract"], freed["title"], freed["keywords"]) == ("Grey whales.", FULLER["title"], ["sea"])
    assert (left["abstract"], left["title"], left["keywords"]) == (None, "Shade in yards", ["shade", "typed"])
    assert api.titles("grey") == [FULLER["title"]]


def test_a_correction_from_before_the_link_stays(api, user):
    add_papers(FIRST, owner=user)
    patch(api, "a", abstract="Whales, typed.")
    add_papers(FULLER, owner=user)
    patch(api, "a", abstract="Typed again.")
    assert (unlink(api)["abstract"], detail(api)["abstract"]) == (FULLER["abstract"], "Typed again.")


def test_a_second_click_on_unlink_is_no_failure(pages, user):
    add_papers(FIRST, FULLER, owner=user)
    address = f"/library/copies/{(copy := Copy.objects.get()).pk}/unlink/"
    assert [pages.post(address, {"paper": copy.paper_id}).status_code for _ in range(2)] == [302, 302]
    assert Paper.objects.count() == 2
