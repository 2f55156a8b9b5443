import json
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import fakes
from tests.discovery.formats.samples import EXPECTED, TEXTS, facts, read
from tests.journeys.conftest import fits, until

DROP = """(content) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], "مراجعي.txt"));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
DOUBTFUL = (
    "title,authors,year\nShade in school yards,Sample A.,2020\nShade in school yards,Sample A.,2021\n,Mock B.,2020"
)


@pytest.mark.parametrize("width", [1280, 360])
def test_from_dropped_files_to_an_export(shamra, sign_in, width):
    shamra.serve()
    page = sign_in(width)
    page.click("nav a[href='/library/']")
    page.wait_for_load_state()
    page.evaluate(DROP, TEXTS["ris"])
    expect(page.locator("h1")).to_have_text("Import finished")
    page.get_by_text("Back to the library").click()
    page.wait_for_load_state()
    page.set_input_files("[name=file]", {"name": "own.csv", "mimeType": "text/csv", "buffer": DOUBTFUL.encode()})
    expect(page.get_by_text("Line 4:")).to_be_visible()
    page.get_by_text("Review them").click()
    expect(page.get_by_text("their years differ")).to_be_visible()
    assert fits(page)
    page.get_by_text("One work: merge").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    page.click("[name=language][value=ar]")
    page.click("nav a[href='/library/']")
    page.fill("[name=q]", "قراءة cafe")
    page.keyboard.press("Enter")
    expect(page.locator("#results li")).to_have_count(2)
    assert fits(page)
    page.click("#results .menu summary")
    with page.expect_download() as download:
        page.click("[name=format][value=bib]")
    assert facts(read(Path(download.value.path()).read_bytes())[1]) == EXPECTED


def test_import_export_and_dedupe_from_the_terminal(shamra):
    for name in ("ris", "csv"):
        (shamra.folder / name).write_text(TEXTS[name], encoding="utf-8")
    found = json.loads(shamra.run("dedupe", "ris", "csv", "--out", "merged.bib", "--json")[0])
    assert (found["clusters"], found["possible"]) == ([["ris:2", "csv:4"], ["ris:18", "csv:6"]], [])
    assert facts(read((shamra.folder / "merged.bib").read_bytes())[1]) == EXPECTED
    assert json.loads(shamra.run("library")[0]) == []
    assert "overwrite" in shamra.run("dedupe", "merged.bib", "--out", "merged.bib", expect=2)[1]
    reports = json.loads(shamra.run("import", "ris", "csv", "--json")[0])["files"]
    assert [(report["added"], report["duplicates"]) for report in reports] == [(2, 0), (0, 2)]
    assert facts(read(shamra.run("library", "--format", "csl-json")[0])[1]) == EXPECTED


@pytest.mark.database
def test_a_killed_server_finishes_its_import_and_its_embeddings(shamra):
    embeddings = fakes.Embeddings()
    shamra.env |= {"SHAMRA_EMBEDDING_MODEL": "concepts", "SHAMRA_EMBEDDING_BASE_URL": embeddings.url}
    shamra.serve()
    api = shamra.api()
    rows = "".join(f"Paper {number}\n" for number in range(8000))
    upload = api.post("/api/v1/imports/", files={"file": f"title\n{rows}Whale song"}).headers["Location"]
    until(lambda: api.get(upload).json()["files"][0]["read"])
    shamra.server.kill()
    shamra.serve()
    api.base_url = shamra.url
    until(lambda: api.get(upload).json()["status"] == "done")
    assert api.get(upload).json()["files"][0]["added"] == api.get("/api/v1/papers/").json()["count"] == 8001
    [paper] = until(lambda: api.get("/api/v1/papers/", params={"q": "الحيتان"}).json()["results"])
    assert paper["title"] == "Whale song"

    with socket.create_connection(("127.0.0.1", urlsplit(shamra.url).port)) as connection:
        connection.sendall(b"POST /api/v1/imports/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 300000000\r\n\r\n")
        assert b'"error_code": "request_too_large"' in connection.makefile("rb").read()
    embeddings.close()
