"""A reply is typed in one tab while its thread is deleted in another."""

from playwright.sync_api import expect

from tests.conftest import ENGLISH_TOPIC
from tests.journeys.conftest import fits


def test_a_reply_outlasts_its_thread_and_a_reload(shamra, sign_in):
    shamra.serve("--demo")
    page = sign_in(360, refused=("/comments/1/", "?thread=1"))
    headers = {"X-CSRFToken": page.locator("[name=csrfmiddlewaretoken]").first.input_value()}
    page.request.post(
        f"{shamra.url}api/playground/research-plan/generate", data={"title": ENGLISH_TOPIC}, headers=headers
    )
    page.goto(f"{shamra.url}plans/1/")
    page.click("#comment-on-objectives")
    page.fill(".commenter [name=text]", "Which grade?")
    page.dblclick(".commenter .primary")
    page.get_by_label("Your reply").fill("The tenth.")
    assert page.request.delete(f"{shamra.url}api/v1/plans/1/comments/1/", headers=headers).ok

    page.get_by_role("button", name="Reply").click()
    expect(page.locator(".unsent [name=text]")).to_have_value("The tenth.")
    page.reload()
    expect(page.locator(".unsent [name=text]")).to_have_value("The tenth.")
    assert fits(page)
    page.select_option(".unsent [name=section]", "methodology")
    page.get_by_role("button", name="Post as a new comment").click()
    expect(page.locator(".said")).to_have_text("The tenth.")
    page.reload()
    expect(page.locator("#threads-methodology .said")).to_have_text("The tenth.")
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes(':reply:'))") == []
