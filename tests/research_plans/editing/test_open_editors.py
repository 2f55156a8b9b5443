"""A page that was drawn before something changed still means what it showed."""

import re
from dataclasses import replace

import pytest

from discovery.models import Paper
from research_plans.editing import design
from research_plans.models import Evidence, Project
from tests.conftest import add_papers

pytestmark = pytest.mark.database


def hand_in_tab(plan, pages):
    """What a browser would send."""
    page = pages.get(f"{plan.page}hand-in/")
    hidden = dict(re.findall(r'type="hidden" name="(shown|page)" value="([^"]*)"', page.text))
    assert 'data-keep="' in page.text
    return page.context["form"].initial | hidden


def test_a_download_from_an_older_tab_keeps_the_cover_and_the_style(plan, pages):
    older, newer, address = hand_in_tab(plan, pages), hand_in_tab(plan, pages), f"{plan.page}hand-in/"
    pages.post(address, newer | {"style": "ieee", "cover-university": "Example University"})
    reply = pages.post(address, older | {"download": "tex", "cover-student": "A. Sample"}, follow=True)
    assert b"Example University" in reply.content
    assert (plan.get()["style"], plan.get()["cover"]["student"]) == ("ieee", "A. Sample")


def test_a_tab_that_has_downloaded_can_change_back_and_does_not_save_again(plan, pages):
    tab, address = hand_in_tab(plan, pages) | {"download": "md"}, f"{plan.page}hand-in/"
    pages.post(address, tab | {"style": "ieee", "cover-student": "Typo"})
    pages.post(address, tab | {"cover-student": "A. Sample"})
    assert plan.get()["style"] == "apa"
    plan.send("patch", "", cover={"student": "B. Mock"})
    pages.post(address, tab | {"cover-student": "A. Sample"})
    assert plan.get()["cover"]["student"] == "B. Mock"


def test_an_older_design_form_changes_the_question_that_it_showed_and_adds_beside_anothers(plan, pages):
    plan.send("patch", "design", aims=[{"question": "First?"}, {"question": "Second?"}])
    form = pages.get(f"{plan.page}design/").context["form"]
    plan.send("patch", "design", aims=[{"question": name} for name in ("Second?", "Theirs?", "Theirs too?")])
    for _twice in range(2):
        typed = {"shown": form.shown, "aim1-objective": "To count", "aim2-question": "Mine?"}
        pages.post(f"{plan.page}design/", form.initial | typed)
    assert [(aim["question"], aim["objective"]) for aim in plan.get("design")["aims"]] == [
        ("Second?", "To count"),
        ("Theirs?", ""),
        ("Theirs too?", ""),
        ("Mine?", ""),
    ]


def test_two_changes_of_design_that_cross_both_stand(plan):
    read = Project.objects.get()
    plan.send("patch", "design", sample="Forty whales")
    design.change(read, replace(read.design, setting="A fjord"))
    assert (plan.get("design")["sample"], plan.get("design")["setting"]) == ("Forty whales", "A fjord")


@pytest.fixture
def namesakes(plan):
    add_papers(*({"title": title, "authors": ["Li, C."], "year": 2021} for title in ("Seals", "Porpoises", "Orcas")))
    return [plan.post("evidence", paper_id=Paper.objects.get(title=t).pk).json()["key"] for t in ("Seals", "Porpoises")]


@pytest.mark.parametrize("correction", [{"year": 2020}, {"authors": ["Wu, C."]}])
def test_handles_stay_with_their_papers_when_one_is_corrected(plan, namesakes, pages, correction):
    assert plan.send("patch", f"evidence/{namesakes[0]}", **correction).status_code == 200
    third = pages.post(f"{plan.page}cite/", {"paper": f"library:{Paper.objects.get(title='Orcas').pk}"})
    assert third.json() == {"handle": "li2021-3"}
    saved = plan.edit("Seals [@li2021]. Porpoises [@li2021-2].").json()
    assert [citation["key"] for citation in saved["citations"]] == namesakes


def test_a_paper_that_was_corrected_before_handles_were_stored_keeps_the_one_that_it_showed(plan, namesakes, pages):
    Evidence.objects.filter(key=namesakes[0]).update(corrections={"year": 2020})
    plan.edit(f"Seals [@{namesakes[0]}]. Porpoises [@{namesakes[1]}].")
    assert "Seals [@li2020]. Porpoises [@li2021]." in pages.get(f"{plan.page}sections/introduction/edit/").text
