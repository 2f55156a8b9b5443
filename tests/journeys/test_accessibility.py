"""axe-core on the main pages. The browser also reports anything that the Content-Security-Policy blocks."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic

PAGES = """/ /plans/new/ /plans/1/readiness/ /plans/1/comments/ /plans/1/blanks/ /plans/1/design/ /plans/1/ai-use/
/plans/1/hand-in/ /plans/1/share/ /plans/1/sections/introduction/edit/ /plans/1/sections/introduction/versions/ /library/
/library/papers/1/ /library/papers/new/ /library/imports/ /searches/ /searches/systematic/ /searches/1/ /searches/1/gaps/
/usage/ /settings/ /connect-a-model/ /password/forgot/ /sign-in/ /admin/runs/usagelog/dashboard/""".split()
# In Arabic, a Latin name would draw the day of the date that follows it to its own side.
BYLINES_OUT_OF_ORDER = """[...document.querySelectorAll(".byline > * + *")].filter(item => {
  const rtl = getComputedStyle(item.parentElement).direction == "rtl";
  const precedes = (a, b) => a.bottom <= b.top + 4 || (rtl ? a.left >= b.right - 1 : a.right <= b.left + 1);
  const [before, own] = [item.previousElementSibling, item].map(element => [...element.getClientRects()]);
  return !before.every(a => own.every(b => precedes(a, b)));
}).map(item => item.parentElement.innerText)"""


@pytest.mark.parametrize(
    ("language", "topic", "width", "scheme"), [("en", ENGLISH_TOPIC, 1280, "light"), ("ar", ARABIC_TOPIC, 360, "dark")]
)
def test_nothing_serious(shamra, model, sign_in, language, topic, width, scheme):
    shamra.connect(model)
    shamra.serve("--demo")
    shamra.run("search", topic, "--demo")
    page, axe, found = sign_in(width), Axe(), []
    page.context.add_cookies([{"name": "django_language", "value": language, "url": shamra.url}])
    page.emulate_media(color_scheme=scheme)

    def examine():
        assert page.get_attribute("html", "lang") == language and fits(page), page.url
        found.extend((page.url, "byline", text) for text in page.evaluate(BYLINES_OUT_OF_ORDER))
        results = axe.run(page, options={"resultTypes": ["violations"], "preload": False}).response
        assert results["passes"]
        serious = (v for v in results["violations"] if v["impact"] in ("serious", "critical"))
        found.extend((page.url, v["id"], v["nodes"][0]["html"][:120]) for v in serious)

    page.reload()
    give_topic(page, topic)
    examine()
    page.click("#questions .primary")
    expect(page.locator("#id_duration_months")).to_be_visible()
    examine()
    page.click(".heading .primary")
    expect(page.locator("#download")).to_be_visible()
    examine()
    page.locator("a.cite").first.click()
    expect(page.locator("#source .reference")).to_be_visible()
    examine()
    for path in PAGES:
        page.goto(shamra.url + path[1:])
        examine()
    page.goto(f"{shamra.url}api/v1/docs/")
    expect(page.get_by_text("/api/v1/estimate/").first).to_be_visible()
    assert not found, "\n".join(map(str, found))
