"""From a new installation, through the set-up page, to a checked plan."""

import re
import zipfile

import httpx
import pytest
from playwright.sync_api import expect

from tests.conftest import ENGLISH_TOPIC
from tests.fakes import gemini_quota
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic
from tests.journeys.test_machines import RECORDS

FACT = "In Victoria, 45% of lectures are recorded."


@pytest.mark.unmigrated
def test_the_owner_connects_a_model_on_a_page_and_gets_a_checked_plan(shamra, gemini, sign_in):
    shamra.serve()
    shamra.run("import", RECORDS)
    page = sign_in(375)
    page.click("#connect")
    page.get_by_role("link", name="Another server").click()
    page.fill("#id_address", gemini.url)
    page.fill("#id_key", "mistyped")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_contain_text("API key not valid")
    page.fill("#id_key", gemini.KEY)
    page.click("#list")
    page.select_option("#id_model", "gemini-pro-latest")
    assert fits(page)
    page.dblclick("#test")
    expect(page.get_by_text("is connected: gemini-pro-latest")).to_be_visible()
    assert len(gemini.requests) == 1

    def free_key(request):
        if request.task == "check_citations":
            return gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", 20)
        if request.task == "Methodology" and refusals:
            return refusals.pop()
        if request.task == "Abstract":
            gemini.hold()
        return f"{gemini.default(request)} {FACT}" if request.task == "Introduction" else None

    gemini.rule, refusals = free_key, [gemini_quota(delay=1)]
    page.goto(shamra.url)
    give_topic(page, ENGLISH_TOPIC)
    page.click("#questions .primary")
    expect(page.locator("#id_duration_months")).to_be_visible()
    page.click(".heading .primary")
    expect(page.locator("#slowed")).to_be_visible()
    gemini.released.set()
    expect(page.locator("#unchecked")).to_contain_text(
        re.compile(r"not checked: (\d+) of \1\..*daily quota", re.DOTALL)
    )
    gemini.rule = lambda request: None
    page.dblclick("#retry")
    expect(page.get_by_text("claims are checked against abstracts")).to_be_visible()
    page.locator("a.cite:not(.doubtful)").first.click()
    expect(page.locator("#source")).to_contain_text("Supported")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Needs a source").click()
    expect(page.locator("#source")).to_contain_text(FACT)
    page.get_by_role("button", name="It is right as it stands").click()
    expect(page.locator(".remark")).to_have_count(0)
    assert fits(page)


def test_a_connection_holds_on_every_machine_and_its_key_is_in_no_backup(install, new_database, gemini):
    database = new_database()
    web, other = install(database), install(database)
    web.serve("--workers", 0)
    browser = httpx.Client(base_url=web.url, follow_redirects=True)
    browser.get(web.link)
    fields = {"provider": "compatible", "address": gemini.url, "key": gemini.KEY, "model": gemini.MODELS[0]}
    fields |= {"action": "test", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    assert "is connected" in browser.post("/connect-a-model/", data=fields).text
    assert gemini.MODELS[0] in other.run("doctor")[0] and len(gemini.requests) == 2

    other.run("backup", backup := other.folder / "backup.zip")
    with zipfile.ZipFile(backup) as archive:
        copied = archive.read("shamra.sqlite3")
    assert gemini.url.encode() in copied and gemini.KEY.encode() not in copied and b"gAAAA" not in copied
    restored = install()
    restored.run("restore", backup)
    assert "No language model is connected" in restored.run("doctor")[0]

    web.stop(), web.servers.clear()
    other.run("restore", backup, "--overwrite")
    assert gemini.MODELS[0] in other.run("doctor")[0]
