"""The user's say in a plan's papers: how many, adding and ticking them, and finding more."""

import re

import pytest
from django.core.management import call_command

from discovery.models import Paper, Search
from research_plans.models import Evidence, Project
from tests.conftest import ENGLISH_TOPIC, add_papers, work_off
from tests.fakes import error, prose, work
from tests.research_plans.conftest import SONG, TOPIC, double_click
from tests.research_plans.editing.test_older_tabs import hidden
from tests.research_plans.test_pages import HTMX, finish, keys, start, to_outline

AVOID = "Harbour seals avoided pile driving at offshore wind farms by 25 km."
SEALS = {
    "title": "Harbour seals near offshore wind farms",
    "abstract": f"We tagged animals for a year. {AVOID} They came back within hours.",
    "authors": ["Demo, C."],
    "year": 2019,
}
SCALE = {
    "title": "Validation of the Marmot Alertness Scale",
    "abstract": "Its twelve items were reliable in two alpine colonies.",
    "authors": ["Trial, D."],
    "year": 2015,
}
ALIKE = {
    "title": "Cargo traffic and the singing of humpbacks",
    "abstract": "Moored recorders near a harbour heard humpback whales stop singing as cargo ships passed.",
    "authors": ["Dummy, E."],
    "year": 2021,
}


def imported(*papers, owner=None):
    add_papers(*papers, owner=owner)
    return [Paper.objects.get(title=paper["title"]).pk for paper in papers]


def form_of(page, **changes):
    """What a browser sends of the page's papers."""
    ticked = re.findall(r'name="papers" value="(\w+)" checked', page.text)
    return {"listed": hidden(page, "listed"), "papers": ticked, **changes}


def test_the_number_of_papers_is_taken_wherever_a_plan_is_asked_for(library, api, pages):
    assert api.initiate(papers=7).status_code == 200
    assert (
        api.generate().json()["papers_wanted"] == 7 and api.generate("Whales", words=5000).json()["papers_wanted"] == 25
    )
    for wrong in (4, 101, "many"):
        replies = api.initiate(papers=wrong), api.post("/api/v1/estimate/", {"title": TOPIC, "papers": wrong})
        assert [reply.status_code for reply in replies] == [400, 400]
        assert pages.post("/plans/new/", {"title": TOPIC, "papers": wrong}).context["form"].errors.keys() == {"papers"}
    call_command("plan", TOPIC, papers="100", user="student")
    assert Project.objects.first().papers == 100
    address = start(pages, papers=9, words=900)
    assert 'value="9"' in pages.get(f"{address}topic/").text
    pages.post(f"{address}topic/", {"title": ENGLISH_TOPIC, "papers": "", "words": ""})
    assert Project.objects.first().papers_wanted == 15


def test_a_plan_from_a_search_takes_as_many_as_it_wants_or_all_that_were_chosen(api):
    add_papers(
        *({"title": f"Whale song at site {n}", "abstract": f"Whale song {n}.", "year": 1980 + n} for n in range(35))
    )
    search = api.search("whale song")
    chosen = [paper["hit_id"] for paper in search["papers"]]
    for sent, count in (({"papers": 6}, 6), ({"papers": 6, "hit_ids": chosen}, 35)):
        plan = api.post(f"/api/v1/searches/{search['search_id']}/plan/", sent).json()["project_id"]
        assert [one.by_user for one in Evidence.objects.filter(project=plan)] == [True] * count


def test_a_papers_reason_is_shown_as_text_and_outlives_a_second_plan(plan, pages):
    Evidence.objects.filter(key=plan.song).update(reason="Counts <b>song</b>", closest=True, difference="In fjords")
    for page in (f"sources/{plan.song}/", "picker/"):
        assert "Counts &lt;b&gt;song" in pages.get(plan.page + page).text
    plan.generate(project_id=plan.get()["id"], mode="quick")
    [told] = (one for one in plan.listed("evidence") if one["key"] == plan.song)
    assert told["reason"] == "Counts <b>song</b>" and told["difference"] != "In fjords"  # That was of another design.


def test_papers_added_beside_the_questions_keep_the_unsaved_ticks_and_the_page_good(library, pages):
    address, ids = start(pages), imported(SEALS, SCALE)
    page, (dropped, *kept) = pages.get(f"{address}questions/"), keys()
    chosen = [f"library:{pk}" for pk in ids]
    listed = pages.post(f"{address}papers/add/", form_of(page, papers=kept, paper=chosen), headers=HTMX)
    assert set(form_of(listed)["papers"]) == set(keys()) - {dropped} and len(keys()) == len(kept) + 3
    pages.post(f"{address}questions/", form_of(listed, asked=hidden(page, "asked"), q1="Nurses"))
    project = Project.objects.get()
    assert project.asked[0].answer == "Nurses" and dropped not in keys() and len(keys()) == len(kept) + 2
    assert all(paper.by_user for paper in project.evidence.all())


def test_an_older_questions_page_changes_only_the_ticks_that_were_changed_on_it(library, pages, model):
    address = start(pages)
    page, (first, second, *rest) = pages.get(f"{address}questions/"), keys()
    sent = form_of(page, asked=hidden(page, "asked"), papers=[second, *rest], q1="Nurses")
    pages.post(f"{address}questions/", sent)
    work_off()
    project, record = Project.objects.get(), Paper.objects.get(pk=imported(SEALS)[0]).record
    project.evidence.create(key="later", record=record, relevance=0.5)  # As a later search would.
    project.evidence.filter(key=second).update(included=False)  # As another tab would.
    before = keys()
    assert pages.post(f"{address}questions/", sent).url == address
    work_off()
    assert keys() == before and first not in before and len(model.asked_for("design")) == 1
    assert not project.evidence.get(key="later").by_user


def test_on_the_outline_a_paper_is_unticked_and_another_reaches_the_writer_that_it_suits(library, pages, model):
    address = to_outline(pages)
    dropped, *kept = keys()
    sent = form_of(pages.get(f"{address}outline/"), papers=kept)
    pages.post(f"{address}papers/add/", {"paper": f"library:{imported(SCALE)[0]}"})
    model.requests.clear()
    finish(pages, address, **sent)
    readers = {request.task for request in model.requests if "Marmot" in request.message}
    assert {"Methodology", "Literature Review"} <= readers and not {"Objectives", "design"} & readers
    assert not any(dropped in request.message for request in model.requests)


def test_papers_added_between_initiate_and_generate_are_analysed(unwritten, api):
    url = f"/api/v1/plans/{api.initiate(TOPIC).json()['project_id']}/evidence/"
    api.post(url, {"paper_ids": imported(SCALE)})
    unwritten.generate(mode="agents")
    assert "Marmot" in unwritten.model.asked_for("analysis")[-1].message


@pytest.mark.database
def test_adding_is_all_or_nothing_and_never_twice(plan, admin_user, monkeypatch):
    seals, scale = imported(SEALS, SCALE)
    [private] = imported(ALIKE, owner=admin_user)
    assert plan.post("evidence", paper_ids=[seals, private]).status_code == 404
    for wrong in ({}, {"paper_ids": []}, {"paper_id": seals, "hit_ids": [1]}, {"paper_ids": [seals] * 101}):
        assert plan.post("evidence", **wrong).status_code == 400
    monkeypatch.setattr("research_plans.limits.MOST_EVIDENCE", 3)
    assert plan.post("evidence", paper_ids=[seals, scale]).status_code == 400 and len(plan.listed("evidence")) == 2
    double_click("student", f"{plan.page}papers/add/", {"paper": f"library:{seals}"})
    hit = plan.api.search("harbour seals")["papers"][0]["hit_id"]
    [added] = plan.post("evidence", paper_ids=[seals], hit_ids=[hit]).json()["papers"]
    assert added["title"] == SEALS["title"] and len(plan.listed("evidence")) == 3


def test_ticking_by_api_and_by_adding(plan):
    plan.settled(f"{SONG[:-1]} [@{plan.song}].")
    assert plan.send("patch", f"evidence/{plan.song}", included=False).json()["error_code"] == "paper_is_cited"
    paper = plan.send("patch", f"evidence/{plan.fjords}", included=False).json()
    assert not paper["included"] and Evidence.objects.get(key=plan.fjords).by_user
    assert plan.post("evidence", paper_id=int(paper["paper_id"])).json()["included"]


def test_a_refused_addition_is_explained_and_its_ticks_stay(plan, pages):
    seals, scale = imported(SEALS, SCALE)
    Paper.objects.filter(pk=scale).delete()
    reply = pages.post(f"{plan.page}papers/add/", {"paper": [f"library:{seals}", f"library:{scale}"]}, headers=HTMX)
    assert reply.status_code == 409 and f'value="library:{seals}" checked' in reply.text
    assert "Tick the papers" in pages.post(f"{plan.page}papers/add/", headers=HTMX).text


def test_a_paper_ticked_under_one_tab_is_listed_once_under_another(plan, pages):
    seals, scale = imported(SEALS, SCALE)
    ticked = [f"hit:{plan.api.search('harbour seals')['papers'][0]['hit_id']}", f"library:{scale}"]
    page = pages.get(f"{plan.page}papers/", {"from": "library", "q": "seals", "paper": ticked})
    assert re.findall(r'name="paper" value="([^"]+)" checked', page.text) == ticked[::-1]
    assert f"library:{seals}" not in page.text


def test_more_like_this_leaves_out_the_plans_own_the_unlike_and_the_retracted(plan, pages, admin_user):
    imported(
        SEALS | {"title": "Seals"}, SCALE, ALIKE, ALIKE | {"title": "RETRACTED: Humpback song and ships", "year": 1999}
    )
    imported(ALIKE | {"title": "Private humpback song"}, owner=admin_user)
    assert [paper["title"] for paper in plan.get(f"evidence/{plan.song}/similar")["papers"]] == [ALIKE["title"]]
    assert ALIKE["title"] in pages.get(f"{plan.page}papers/", {"like": plan.song}).text


def test_more_like_this_finds_the_other_language_by_meaning(plan, embedder):
    imported({"title": "غناء حيتان البحر"}, {"title": "حرائق الغابات"})
    work_off()
    assert [paper["title"] for paper in plan.get(f"evidence/{plan.song}/similar")["papers"]] == ["غناء حيتان البحر"]


@pytest.mark.database
def test_outside_sources_are_asked_once_and_a_failure_is_told(plan, openalex):
    route = f"evidence/{plan.song}/similar"
    openalex.rule = lambda request: error(400)
    assert "OpenAlex" in plan.job(route)["notes"][0]
    openalex.rule, openalex.works = (lambda request: None), [work(7, ALIKE["title"], ALIKE["abstract"])]
    assert plan.post(route).json()["status"] == "running"
    [paper] = plan.job(route)["papers"]
    assert plan.post("evidence", hit_ids=[paper["hit_id"]]).json()["papers"][0]["source_id"] == "W7"
    assert plan.job(route)["papers"] == [] and Search.objects.filter(for_plan=False).count() == 2


@pytest.mark.parametrize(
    "written",
    [
        "Seals avoid pile driving at wind farms [[source for this claim]].",
        "Seals avoid pile driving at wind farms. [[source needed]]",
        "Our volunteers will watch from cliffs, boats and drones each autumn [[source on seals and pile driving]].",
        "About 30% of seals avoid pile driving at wind farms.",
    ],
)
def test_a_source_is_found_with_its_passage_and_cited_in_one_click(plan, pages, written):
    imported(SEALS, SCALE, ALIKE)
    plan.settled(f"{prose(30)} {written}")
    plan.model.requests.clear()
    address = re.search(r'href="([^"]*picker/\?link=(introduction[^"]*))"', pages.get(plan.page).text)
    [offer] = pages.get(address[1]).context["papers"]
    assert (offer.passage, offer.missing_figures) == (AVOID, ["30"] * ("30" in written)) and not plan.model.requests
    [paper] = plan.get("find-source", section="introduction", offset=address[2].rpartition(":")[2])["papers"]
    assert (paper["passage"], paper["key"]) == (AVOID, None)
    pages.post(f"{plan.page}cite/", {"link": address[2], "paper": offer.name})
    work_off()
    section = plan.section()
    assert "(Demo, 2019)" in section["content"] and section["citations"][0]["reason"] != "not_judged"


def test_sources_come_best_first_and_none_for_what_no_paper_bears_on(plan):
    arabic = {"title": "الضغوط المهنية", "abstract": "تمهيد عام. تخفض الضغوط المهنية الرضا الوظيفي للمعلمين."}
    imported(ALIKE, arabic)

    def found(sentence):
        return [(paper["key"], paper["passage"]) for paper in plan.get("find-source", text=sentence)["papers"]]

    assert found("Humpback whales sing 40% less near cargo ships.") == [(plan.song, SONG), (None, ALIKE["abstract"])]
    assert found("يتراجع الرضا الوظيفيّ بالضغوط المهنية") == [(None, "تخفض الضغوط المهنية الرضا الوظيفي للمعلمين.")]
    for sentence in ("Whales evolved from hoofed land mammals.", "It is about the whales.", "[[source]]", "?"):
        assert found(sentence) == []
    for wrong in ({}, {"text": "x" * 1001}, {"text": "Whales", "offset": 0}, {"section": "introduction", "offset": 3}):
        assert plan.get("find-source", **wrong)["error_code"] == "invalid_input"
