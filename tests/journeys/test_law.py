"""A law student types a statute, cites it, and hands the plan in with footnotes that stay live in Word."""

import re
import zipfile

from playwright.sync_api import expect

from tests.conftest import ARABIC_TOPIC
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic

STATUTE = {
    "title": "حماية المتعلمين",
    "year": "25 فبراير 2009",
    "number": "09-03",
    "venue": "الجريدة الرسمية",
    "issue": "15",
}


def test_from_a_typed_statute_to_footnotes_in_word(shamra, sign_in):
    shamra.serve("--demo")
    page = sign_in(375)
    page.get_by_role("button", name="العربية").click()
    give_topic(page, ARABIC_TOPIC)
    page.click("#questions .primary")
    page.click(".heading .primary")
    expect(page.locator("#download")).to_be_visible()
    plan = page.url

    page.goto(f"{shamra.url}/library/papers/new/")
    expect(page.locator("#id_number")).to_be_hidden()
    page.select_option("#id_type", "statute")
    expect(page.locator("#id_edition")).to_be_hidden()
    for name, value in STATUTE.items():
        page.fill(f"#id_{name}", value)
    assert fits(page)
    page.dblclick("form.card .primary")
    expect(page.locator(".facts")).to_contain_text("2009-02-25")

    page.goto(plan)
    page.click("#edit-introduction")
    page.fill("#text-introduction", "نص القانون على ذلك")
    page.locator("#desk-introduction [data-cite]").click()
    page.click("#from-library")
    page.fill("#picker-query", "09-03")
    page.keyboard.press("Enter")
    page.locator(".picker li", has_text="حماية المتعلمين").get_by_role("button").first.click()
    expect(page.locator("#source")).to_be_hidden()
    page.keyboard.type(" (المادة 7).")
    page.locator("#desk-introduction .primary").click()
    expect(page.locator("#section-introduction .text")).to_contain_text("المادة 7")

    page.goto(f"{plan}hand-in/")
    page.click("#other-styles summary")
    page.fill("#style-query", "oscola")
    expect(page.locator("#found-styles [value=oscola]")).to_be_visible()
    page.check("[name=style][value=footnotes]")
    page.check("[name=fields]")
    assert fits(page)
    with page.expect_download() as download:
        page.click("#as-docx")
    notes = zipfile.ZipFile(download.value.path()).read("word/footnotes.xml").decode()
    assert "ZOTERO_ITEM" in notes and "المادة 7 من القانون رقم" in re.sub("<[^>]*>", "", notes)

    page.goto(plan)
    expect(page.locator("#note-1")).to_contain_text("المؤرخ في 25 فبراير 2009، المتعلق بحماية المتعلمين")
    expect(page.locator("#section-references h3").first).to_have_text("التشريعات")
    assert fits(page)
    page.locator("#section-introduction .cite sup").click()
    expect(page.locator("#source .reference")).to_contain_text("09-03")
