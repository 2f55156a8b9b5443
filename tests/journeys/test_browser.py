from pathlib import Path

import pytest
from playwright.sync_api import expect

from shamra import text
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC
from tests.fakes import Raw, as_model_reply, delta, error, events
from tests.journeys.conftest import fits


def give_topic(page, topic, template="standard"):
    page.click("main a[href='/plans/new/']")
    page.fill("#id_title", topic)
    page.check(f"[name=template][value={template}]")
    assert fits(page)
    page.dblclick("#topic .primary")
    expect(page.locator("#questions")).to_be_visible()
    assert fits(page)


@pytest.mark.parametrize(
    ("language", "topic", "introduction", "width"),
    [("en", ENGLISH_TOPIC, "Introduction", 1280), ("ar", ARABIC_TOPIC, "مقدمة", 375)],
    ids=["en-desktop", "ar-phone"],
)
def test_from_a_topic_to_a_plan(shamra, model, sign_in, language, topic, introduction, width):
    def pausing(request):
        yield events(delta("EARLY (Nobody, 2020). "), done=False).body
        model.hold()
        yield as_model_reply(request, model.default(request)).body

    model.rule = lambda r: Raw(pausing(r), content_type="text/event-stream") if r.task == introduction else None
    shamra.connect(model)
    shamra.serve("--demo")
    page = sign_in(width)
    if language == "ar":
        page.get_by_role("button", name="العربية").click()
    expect(page.locator("html")).to_have_attribute("dir", "rtl" if language == "ar" else "ltr")
    give_topic(page, topic)

    page.fill("#id_q1", "ANSWER")
    unticked = page.locator("#papers label.title").first.inner_text()
    page.locator("#papers input").first.uncheck()
    page.reload()
    expect(page.locator("#id_q1")).to_have_value("ANSWER")
    page.click("#questions .primary")
    page.fill("#id_methodology_type >> xpath=ancestor::form >> #id_title", f"{topic} 2")
    assert fits(page)
    page.click(".heading .primary")

    # Half a section is on the page, sanitised, while the model is still writing it.
    half = page.locator("#section-introduction.writing")
    expect(half).to_contain_text("EARLY")
    expect(half).not_to_contain_text("Nobody")
    expect(page.locator("#section-methodology.done")).to_be_visible()
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(shamra.url)
    page.get_by_role("link", name=f"{topic} 2").click()
    expect(page.locator("#cancel")).to_be_visible()
    model.released.set()
    expect(page.locator("#download")).to_be_visible()
    expect(page.locator(".sheet section.done")).to_have_count(13)
    assert page.locator(".reference").count() >= 8 and fits(page)
    assert text.language_of(page.inner_text("#status")) == text.language_of(page.inner_text(".sheet")) == language
    assert len(model.asked_for("keywords")) == 2 and "ANSWER" in model.asked_for("design")[0].message

    page.locator(".cite").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#source .reference")).to_be_visible()
    page.keyboard.press("Escape")
    page.click("#download")
    with page.expect_download() as download:
        page.click("#as-md")
    markdown = Path(download.value.path()).read_text(encoding="utf-8")
    assert markdown.startswith(f"# {topic} 2") and markdown.count("\n## ") == 13 and unticked not in markdown

    page.go_back()
    page.click("#status summary")
    page.click("#status a[href$='delete/']")
    page.click(".danger")
    expect(page.locator(".empty")).to_be_visible()


def test_without_a_model_a_citation_opens_on_its_passage(shamra, sign_in):
    shamra.serve("--demo")
    page = sign_in(1280)
    give_topic(page, ARABIC_TOPIC)
    page.click("#questions .primary")
    page.click(".heading .primary")
    expect(page.get_by_role("link", name="Connect a model")).to_be_visible()
    quotation = page.locator("#section-literature_review li").first
    quotation.locator(".cite").click()
    expect(quotation).to_contain_text(page.inner_text("#source mark"))
    page.keyboard.press("Escape")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_cancel_failure_and_retry(shamra, model, sign_in):
    model.rule = lambda request: model.hold() if request.task == "Abstract" else None
    shamra.connect(model)
    shamra.serve("--demo")
    page = sign_in(1280)
    give_topic(page, ENGLISH_TOPIC)
    page.click("#questions .primary")
    page.click(".heading .primary")
    expect(page.locator(".sheet section.done")).to_have_count(11)
    page.click("#cancel")
    model.rule = lambda request: error(429, type="insufficient_quota")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("out of credit")).to_be_visible()
    model.rule = lambda request: None
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#download")).to_be_visible()
    assert len(model.asked_for("Introduction")) == 1


def test_in_a_crowd_a_page_waits_as_long_as_it_is_told_and_then_polls_again(shamra, model, sign_in):
    model.rule = lambda request: model.hold()
    shamra.connect(model)
    shamra.serve("--demo")
    page, api = sign_in(1280), shamra.api("--demo", user="owner")
    plans = [api.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC}).json()["id"] for _ in range(30)]
    crowd = page.context.new_page()
    crowd.goto(shamra.url)
    crowd.evaluate(
        "plans => { (async () => { for (;;) for (const n of plans) await fetch(`/plans/${n}/`) })() }", plans
    )

    page.goto(f"{shamra.url}plans/{plans[-1]}/")
    told = page.wait_for_event("response", lambda reply: int(reply.headers.get("retry-after", 0)) >= 2, timeout=120_000)
    following = page.wait_for_event("response", lambda reply: "/live/" in reply.url)
    assert following.request.timing["startTime"] - told.request.timing["startTime"] >= 2000
    model.released.set()
