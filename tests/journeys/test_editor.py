import json

import pytest
from playwright.sync_api import expect

from tests.fakes import prose
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic
from tests.research_plans.conftest import FALSE, PAPERS, SONG, TOPIC, TRUE, Written, song_key


@pytest.fixture
def written(shamra, model, sign_in):
    """Opens a finished plan."""
    plan = Written(None, model)
    seals = {
        "title": "Seals near wind farms",
        "abstract": "Seals avoid pile driving.",
        "authors": ["Demo, C."],
        "year": 2019,
    }
    (shamra.folder / "papers.jsonl").write_text("\n".join(map(json.dumps, [*PAPERS, seals])))
    shamra.run("import", "papers.jsonl")
    shamra.connect(model)
    shamra.serve()

    def open_plan(width, refused=()):
        page = sign_in(width, refused)
        give_topic(page, TOPIC)
        page.click("#questions .primary")
        page.click(".heading .primary")
        expect(page.locator("#download")).to_be_visible()
        return page, plan.replies

    return open_plan


@pytest.mark.parametrize("width", [1280, 360])
def test_edit_cite_revise_and_restore(written, width):
    page, replies = written(width)
    introduction = page.locator("#section-introduction")
    first_draft = introduction.locator(".text").inner_text()

    page.click("#edit-introduction")
    page.fill("#text-introduction", f"{prose(260)} {FALSE} [@sample2020]. Seals avoid it (Demo, 2019). {TRUE}")
    page.get_by_role("button", name="Cite…").click()
    page.locator(".picker li", has_text="Whale song under").get_by_role("button", name="Cite", exact=True).click()
    expect(page.locator("#source")).to_be_hidden()
    page.keyboard.type(".")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview")).to_contain_text(f"{TRUE} (Sample, 2020).")
    assert fits(page)
    page.get_by_role("button", name="Save").click()
    expect(introduction.locator(".flag")).to_have_text(["Not supported", "Not linked"])
    expect(introduction.locator(".job")).to_have_count(0)
    introduction.locator(".cite").last.click()
    expect(page.locator("#verdict")).to_contain_text("Supported.")
    expect(page.locator("#source mark")).to_have_text(SONG)
    page.keyboard.press("Escape")

    introduction.locator(".typed").click()
    page.click("#from-search")
    expect(page.locator("#from-search")).to_have_attribute("aria-current", "page")
    page.fill("#picker-query", "seals wind farms")
    page.keyboard.press("Enter")
    page.locator(".picker li", has_text="Seals near").get_by_role("button", name="Link").click()
    expect(page.locator("#section-references")).to_contain_text("Seals near wind farms")

    mended = "Singing resumed soon after ships left"
    replies["repair"] = lambda r: {"sentence_1": {"action": "replace", "text": f"{mended} [@{song_key(r)}]."}}
    page.get_by_role("link", name="Suggestions").click()
    page.click("#review")
    expect(page.locator(".diff del")).to_contain_text("Cheddar")
    assert fits(page)
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("link", name="Plan", exact=True).click()
    expect(introduction).to_contain_text(mended)

    replies["Objectives"] = f"BRIEFER. {prose(100, seed='briefer')}"
    page.click("#rewrite-objectives")
    expect(page.locator("textarea:focus")).to_be_visible()
    page.keyboard.type("shorter")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#section-objectives")).to_contain_text("BRIEFER")

    introduction.get_by_role("link", name="History").click()
    page.get_by_role("link", name="1. First draft").click()
    assert fits(page)
    page.click("#restore")
    expect(introduction.locator(".text")).to_have_text(first_draft)
    expect(page.locator("#section-objectives")).to_contain_text("BRIEFER")


def test_typed_text_outlives_a_failed_save_a_reload_and_a_conflict(written):
    page, _ = written(1280, refused=["/edit/"])
    page.click("#edit-objectives")
    page.fill("#text-objectives", "Mine.")
    page.context.set_offline(True)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Not saved:")).to_be_visible()
    page.context.set_offline(False)

    address = f"{page.url}sections/objectives/edit/"
    form = {name: page.input_value(f".editor [name={name}]") for name in ("csrfmiddlewaretoken", "base")}
    assert page.request.post(address, form={**form, "text": "Theirs."}).ok
    page.reload()
    expect(page.locator("#text-objectives")).to_have_value("Mine.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#theirs-objectives")).to_have_value("Theirs.")
    page.fill("#text-objectives", "Theirs and mine.")
    page.get_by_role("button", name="Save this over").click()
    expect(page.locator("#section-objectives .text")).to_have_text("Theirs and mine.")
    page.reload()
    assert page.evaluate("localStorage.length") == 0
