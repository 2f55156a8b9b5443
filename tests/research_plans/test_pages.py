import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from discovery.models import Paper
from research_plans.models import Citation, Project
from shamra.runs.models import Run
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC, work_off
from tests.fakes import error, prose

pytestmark = pytest.mark.usefixtures("library")
HTMX = {"HX-Request": "true"}


def start(pages, title=ENGLISH_TOPIC, **fields):
    address = pages.post("/plans/new/", {"title": title, **fields}).url
    work_off()
    return address


def keys():
    return [study.key for study in Project.objects.first().studies()]


def to_outline(pages, title=ENGLISH_TOPIC, **answers):
    address = start(pages, title)
    pages.post(f"{address}questions/", {"papers": keys(), **answers})
    work_off()
    return address


def finish(pages, address, **changes):
    pages.post(f"{address}outline/", changes)
    work_off()
    return pages.get(address)


@pytest.mark.database
def test_a_double_click_starts_one_run_at_every_stage(pages):
    topic = {"title": ENGLISH_TOPIC, "submission": uuid.uuid4()}
    [address] = {pages.post("/plans/new/", topic).url for _ in range(2)}
    for runs, (stage, data) in enumerate([("questions", {}), ("outline", {}), ("retry", {})], start=1):
        assert Run.objects.count() == runs
        work_off()
        pages.post(f"{address}{stage}/", data)
        pages.post(f"{address}{stage}/", data)
    assert Run.objects.count() == 3 and Project.objects.get().status == "done"


def test_an_unticked_paper_is_neither_shown_to_the_model_nor_cited(pages, model):
    address = start(pages)
    dropped, *kept = keys()
    pages.post(f"{address}questions/", {"papers": kept})
    model.requests.clear()
    model.rule = lambda request: f"{prose(300)} It rose [@{dropped}]." if request.task == "Introduction" else None
    work_off()
    page = finish(pages, address)
    assert not any(dropped in request.message for request in model.requests)
    assert f"sources/{dropped}" not in page.text and f"sources/{kept[0]}" in page.text


def test_changes_to_the_outline_reach_the_writers(pages, model):
    changes = {"title": "My own title", "aim3-question": "A fourth question?", "objectives-words": 222}
    page = finish(pages, to_outline(pages), **changes, **{"objectives-points": "First point\r\nSecond point"})
    [request] = model.asked_for("Objectives")
    assert all(part in request.message for part in ("4. A fourth question?", "- Second point", "about 222 words"))
    assert "My own title" in page.text


def test_a_fact_typed_into_the_outline_is_not_taken_for_an_invention(pages, model):
    fact = "Ethics approval was granted (IRB no. 2291). We follow Sample and Mock (2006)."
    model.rule = lambda request: f"{prose(400)} {fact}" if request.task == "Methodology" else None
    told, untold = finish(pages, to_outline(pages), procedure=fact).text, finish(pages, to_outline(pages)).text
    assert "granted (IRB no. 2291). We follow" in told and "Sample and Mock (2006)</bdi><span" in told
    assert "granted (IRB no. 2291). We follow" not in untold and "Not linked" not in untold


def test_a_section_that_a_filter_blocks_is_named_and_can_get_another_brief(pages, model):
    blocked = error(400, code="content_filter")
    model.rule = lambda r: blocked if r.task == "Limitations" and "Milder" not in r.message else None
    address = to_outline(pages)
    assert "<bdi>Abstract, Limitations</bdi>" in finish(pages, address).text
    assert 'id="download"' in finish(pages, address, **{"limitations-points": "Milder"}).text
    assert len(model.asked_for("Introduction")) == 1


def test_a_topic_corrected_after_going_back_is_not_taken_for_a_double_click(pages):
    submission = uuid.uuid4()
    for title in ("Flipped clasrooms", "Flipped classrooms"):
        assert title in pages.post("/plans/new/", {"title": title, "submission": submission}, follow=True).text


def test_searching_again_keeps_the_answers_and_what_was_unticked(pages):
    address = start(pages)
    kept = keys()[1:]
    pages.post(f"{address}questions/", {"papers": kept, "q1": "Nurses"})
    pages.post(f"{address}topic/", {"title": ENGLISH_TOPIC, "words": 1900})
    work_off()
    assert set(keys()) == set(kept) and "Nurses" in pages.get(address, follow=True).text


def test_the_outline_is_redone_only_if_the_answers_change(pages, model):
    address = to_outline(pages, q1="Nurses")
    assert "Nurses" in pages.get(f"{address}questions/").text
    for answer, designs in (("Nurses", 1), ("Teachers", 2)):
        pages.post(f"{address}questions/", {"papers": keys(), "q1": answer})
        work_off()
        assert len(model.asked_for("design")) == designs


def test_bad_input_is_explained_in_arabic_and_nothing_typed_is_lost(pages):
    pages.post("/language/", {"language": "ar"})
    topic = pages.post("/plans/new/", {"title": "ع" * 301, "description": "وصف محفوظ"})
    assert topic.status_code == 400 and "وصف محفوظ" in topic.text and "300" in topic.text and 'dir="rtl"' in topic.text
    address = start(pages, ARABIC_TOPIC)
    questions = pages.post(f"{address}questions/", {"q1": "x" * 2001, "q3": "مكان محفوظ", "papers": keys()[:1]})
    assert questions.status_code == 400 and "مكان محفوظ" in questions.text and questions.text.count(" checked>") == 3
    outline = pages.post(f"{to_outline(pages)}outline/", {"title": "عنوان محفوظ", "methodology-words": "0"})
    assert outline.status_code == 400 and "عنوان محفوظ" in outline.text


def test_with_nothing_found_the_user_can_import_and_search_again(pages, user):
    address = start(pages, "Medieval Icelandic sagas")
    page = pages.get(address, follow=True).text
    assert all(offer in page for offer in ("Searched: Library", "Import papers", "Reword", "Go on without citations"))
    upload = SimpleUploadedFile("a.jsonl", b'{"title": "Medieval Icelandic sagas"}\nbroken')
    report = pages.post("/library/", {"file": upload}).url
    work_off()
    assert "Line 2" in pages.get(report).text
    assert Paper.objects.last().owner == user
    assert pages.post(f"{address}topic/", {"title": "Medieval Icelandic sagas"}).url == address
    work_off()
    assert len(keys()) == 1


def test_starting_again_never_overwrites_a_written_plan(pages):
    address = to_outline(pages)
    finish(pages, address)
    assert pages.post(f"{address}topic/", {"title": ARABIC_TOPIC}).url != address
    assert ENGLISH_TOPIC in pages.get(address).text


def test_quick_mode_goes_from_the_questions_to_the_plan(pages, model):
    address = start(pages, mode="quick")
    pages.post(f"{address}questions/", {"papers": keys()})
    work_off()
    assert "The plan in brief" in pages.get(address).text and len(model.requests) == 1


@pytest.mark.database
def test_the_live_page_sends_only_what_changed_and_then_stops(pages, model):
    address = to_outline(pages)
    model.rule = lambda request: error(401) if request.task == "Abstract" else None
    page = finish(pages, address)
    assert "refused the API key" in page.text and "hx-trigger" not in page.text
    pages.post(f"{address}retry/")
    page = pages.get(address)
    assert "No worker is running" in page.text
    since = page.context["rendering"].position
    assert pages.get(f"{address}live/", {"since": since}).status_code == 204
    Run.objects.filter(status="waiting").update(status="running")
    assert 'id="section-introduction"' not in pages.get(f"{address}live/", {"since": since}).text
    Run.objects.filter(status="running").update(status="waiting")
    model.rule = lambda request: None
    work_off()
    last = pages.get(f"{address}live/", {"since": since})
    assert last.status_code == 286 and last.text.count("<section") == 13


def test_a_live_page_reloads_when_its_stage_or_session_ends(pages):
    address = pages.post("/plans/new/", {"title": ENGLISH_TOPIC}).url
    since = pages.get(address).context["rendering"].position
    work_off()
    for client in (pages, Client()):
        assert client.get(f"{address}live/", {"since": since}, headers=HTMX)["HX-Refresh"] == "true"


@pytest.mark.database
def test_a_citation_opens_on_its_passage_even_after_the_library_is_emptied(pages):
    address = to_outline(pages, ARABIC_TOPIC)
    page = finish(pages, address)
    Paper.objects.all().delete()
    citation = Citation.objects.first()
    link = f"{address}sources/{citation.evidence.key}/?citation={citation.pk}"
    assert link in page.text and f"<mark>{citation.passage}</mark>" in pages.get(link, headers=HTMX).text
    assert '<bdi dir="ltr">13–38</bdi>' in page.text


@pytest.mark.database
def test_deleting_asks_first_and_stops_the_run(pages):
    address = pages.post("/plans/new/", {"title": ENGLISH_TOPIC}).url
    assert "Delete this plan?" in pages.get(f"{address}delete/").text and Project.objects.exists()
    assert "Start with a topic" in pages.post(f"{address}delete/", follow=True).text
    assert Run.objects.get().status == "cancelled"


@pytest.mark.database
def test_deleting_an_account_takes_its_plans_without_showing_them(pages, user, admin_client):
    finish(pages, to_outline(pages))
    address = f"/admin/auth/user/{user.pk}/delete/"
    assert "flipped" not in admin_client.get(address).text
    admin_client.post(address, {"post": "yes"})
    assert not Project.objects.exists()
