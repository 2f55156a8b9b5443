import json

import pytest
from playwright.sync_api import expect

from tests.conftest import ARABIC_TOPIC
from tests.journeys.conftest import fits


@pytest.mark.parametrize("width", [1280, 360])
def test_from_a_query_through_screening_and_the_diagram_to_a_plan(shamra, sign_in, width):
    shamra.serve("--demo")
    page = sign_in(width)
    page.click("nav a[href='/searches/']")
    page.get_by_text("Start a systematic search").click()
    page.fill("#id_question", "Does the flipped classroom improve critical thinking?")
    page.fill("#id_exclusion", "Not university students")
    page.fill("#id_query", '"flipped classroom" AND (critical OR reason*)')
    page.get_by_text("Freeze the protocol").click()
    page.click(".tabs a[href$='/screen/']")

    def press(key, decided):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator("#screened")).to_contain_text(f"Decided: {decided} of")

    for key, decided in (("i", 1), ("i", 2), ("1", 3), ("i", 4)):
        press(key, decided)
    assert fits(page)
    page.get_by_text("2. Full texts").click()
    for key, decided in (("i", 1), ("i", 2), ("1", 3)):
        press(key, decided)
    page.get_by_text("See the flow diagram").click()
    for line in ("Records screened (n = 4)", "Not university students (n = 1)", "Studies included in review (n = 2)"):
        expect(page.locator(".flow")).to_contain_text(line)
    assert fits(page)
    page.get_by_text("Write a plan from this").click()
    expect(page.get_by_text("papers from your search: 2")).to_be_visible()
    page.get_by_text("Go on to the questions").click()
    expect(page.locator("[name=papers]")).to_have_count(2)
    page.click("#questions .primary")
    page.get_by_text("Build the evidence outline").first.click()
    expect(page.locator(".reference")).to_have_count(2)


def test_searching_from_the_terminal(shamra):
    search = json.loads(shamra.run("search", ARABIC_TOPIC, "--demo", "--json", "--limit", 5)[0])
    assert [paper["language"] for paper in search["papers"]] == ["ar"] * 5
    assert "Results: 5." in shamra.run("search", "flipped classroom", "--demo", "--refine-from", "last")[0]
    assert "1 to 500" in shamra.run("search", "whales", "--limit", 501, expect=2)[1]
    (shamra.folder / "protocol.txt").write_text("Question: Does it help?\nSources: library")
    shamra.run(
        "search", "flipped OR diabet*", "--demo", "--preregister", "--protocol", "protocol.txt", "--out", "review"
    )
    assert (
        "Does it help?" in (shamra.folder / "review/protocol.md").read_text()
        and (shamra.folder / "review/flow.svg").exists()
    )
    assert "✓ Database" in shamra.run("doctor")[0]


def test_the_protocol_ticks_and_decisions_are_kept(shamra, sign_in):
    shamra.serve("--demo")
    page = sign_in(375)
    page.goto(f"{shamra.url}/searches/systematic/")
    page.fill("#id_question", "Does shade help?")
    page.fill("#id_exclusion", "\n".join(f"Criterion {number}" for number in range(1, 12)))
    page.fill("#id_query", "TITLE-ABS-KEY(shade)")
    page.reload()
    expect(page.locator("#id_question")).to_have_value("Does shade help?")
    export = "title\n" + "".join(f"Shade {number}\n" for number in range(30))
    page.set_input_files("#files", {"name": "export.csv", "mimeType": "text/csv", "buffer": export.encode()})
    page.get_by_text("Freeze the protocol").dblclick()

    page.locator("[name=hit]").nth(1).check()
    page.get_by_role("link", name="Next").click()
    page.locator("[type=checkbox][name=hit]").first.check()
    assert fits(page)
    page.get_by_text("Write a plan from this").click()
    expect(page.get_by_text("papers from your search: 2")).to_be_visible()
    page.goto(f"{shamra.url}/searches/")
    page.locator(".rows .title").click()  # The only one.
    page.click(".tabs a[href$='/screen/']")
    first = page.locator("article h2").inner_text()
    for key, decided in (("i", 1), ("u", 0), ("i", 1)):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator("#screened")).to_contain_text(f"Decided: {decided} of")
        assert (page.locator("article h2").inner_text() == first) == (key == "u")
    page.get_by_text("2. Full texts").click()
    page.fill("[name=reason]", "Adults")
    page.fill("[name=study]", "One trial")
    page.keyboard.press("Enter")
    page.get_by_text("See the flow diagram").click()
    expect(page.locator(".flow")).to_contain_text("Adults (n = 1)")
    page.goto(f"{shamra.url}/searches/systematic/")
    expect(page.locator("#id_question")).to_have_value("")
