"""Typed text and ticks outlive a cut network, paging and changed answers."""

from playwright.sync_api import expect

from tests.conftest import ENGLISH_TOPIC
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic

RESTORED = "has been put back"


def test_nothing_typed_or_ticked_is_lost(shamra, sign_in):
    shamra.serve("--demo")
    page = sign_in(375)
    give_topic(page, ENGLISH_TOPIC)
    page.click("#questions .primary")
    page.fill("#id_title", "My own title")
    outline = page.url

    page.get_by_role("link", name="Change my answers").click()
    page.fill("#id_q1", "Midwives")
    page.click("#questions .primary")
    expect(page.get_by_text(RESTORED)).to_be_visible()
    expect(page.locator("#id_title")).to_have_value("My own title")
    expect(page.locator("#id_population")).to_have_value("Midwives")
    assert fits(page)

    page.route(outline, lambda route: route.abort(), times=1)
    with page.expect_event("requestfailed"):
        page.click(".heading .primary", no_wait_after=True)
    page.close()
    page = page.context.new_page()
    page.goto(outline)
    expect(page.locator("#id_title")).to_have_value("My own title")
    page.click(".heading .primary")
    expect(page.locator("#download")).to_be_visible()
    assert page.evaluate("Object.keys(localStorage)") == [] and "saved:" not in page.evaluate("document.cookie")

    page.click("#edit-introduction")
    page.fill(".editor textarea", "An edit that Back must not hide.")
    page.click(".editor .primary")
    expect(page.locator("#section-introduction")).to_contain_text("An edit that Back")
    page.click("nav a[href='/library/']")
    page.wait_for_load_state()
    page.go_back()
    expect(page.locator("#section-introduction")).to_contain_text("An edit that Back")

    page.goto(f"{shamra.url}library/")
    page.context.set_offline(True)
    page.set_input_files("[name=file]", {"name": "own.csv", "mimeType": "text/csv", "buffer": b"title\nShade"})
    expect(page.locator("#unsent")).to_be_visible()
    expect(page.locator("#offline")).to_be_hidden()
    page.context.set_offline(False)

    for place in (0, 1):
        page.locator("[name=paper]").nth(place).check()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#tally")).to_have_text("Ticked: 2, of which on other pages: 2")
    page.locator("[type=checkbox][name=paper]").first.check()
    assert fits(page)
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Delete (3)").dblclick()
    expect(page.get_by_text("Papers deleted: 3.")).to_be_visible()
    expect(page.locator("#tally")).to_have_text("Papers: 37")
