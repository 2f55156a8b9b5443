"""What changed, and whose doing it was."""

import pytest
from django.urls import reverse

from research_plans.collaboration import news

pytestmark = pytest.mark.database


def added(edit):
    return "".join(piece["text"] for piece in edit["diff"] if piece["kind"] == "added").strip()


def test_each_edit_is_credited_to_its_own_author_and_the_readers_to_nobody(plan, join, pages):
    first, second = join("editor", "first"), join("editor", "second")
    plan.edit("Start.")
    plan.post("changes")
    written = "Start."
    for person, more in ((first, "Seals."), (first, "Orcas."), (plan, "Krill."), (second, "Squid.")):
        person.edit(written := f"{written} {more}")
    [change] = plan.get("changes")["sections"]
    assert [([author["user"] for author in edit["by"]], added(edit)) for edit in change["edits"]] == [
        (["first"], "Seals. Orcas."),
        (["second"], "Squid."),
    ]
    page = pages.get(f"{plan.page}changes/").text
    assert page.index(">first<") < page.index("<ins>Seals.") < page.index(">second<") < page.index("<ins>Squid.")


def test_the_earliest_of_many_turns_are_shown_as_one_under_all_their_names(plan, join, monkeypatch):
    monkeypatch.setattr(news, "MOST_TURNS", 2)
    people = [join("editor", name) for name in ("first", "second", "third")]
    for number, person in enumerate(people):
        person.edit(f"Take {number}.")
    edits = plan.get("changes")["sections"][0]["edits"]
    assert [[author["user"] for author in edit["by"]] for edit in edits] == [["first", "second"], ["third"]]


def test_a_rewrite_is_said_to_be_a_models(plan, join, pages):
    join("editor").job("sections/introduction/rewrite", instruction="plainer")
    [author] = plan.get("changes")["sections"][0]["edits"][0]["by"]
    assert (author["written_by"], author["user"]) == ("model", "supervisor")
    assert f"A language model ({author['model']}), for supervisor" in pages.get(f"{plan.page}changes/").text


def test_a_new_title_and_design_are_news_until_they_are_undone(plan, join, pages, user):
    theirs, was = join("editor"), plan.get("design")
    theirs.send("patch", "design", title="Orca calls", sample="Forty orcas")
    found = plan.get("changes")
    assert {edit["part"]: edit["by"][0]["user"] for edit in found["design"]} == {
        "title": "supervisor",
        "sample": "supervisor",
    }
    assert theirs.get("changes")["design"] == []
    assert "The title or the design was changed." in pages.get(plan.page).text
    assert (
        "Forty orcas" in pages.get(f"{plan.page}changes/").text
        and pages.get(reverse("plans")).context["rows"][0][2] == 1
    )
    theirs.send("patch", "design", title=was["title"], sample=was["sample"])
    assert plan.get("changes")["design"] == [] and pages.get(reverse("plans")).context["rows"][0][2] == 0
