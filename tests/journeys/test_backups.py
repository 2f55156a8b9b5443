import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.conftest import ARABIC_TOPIC
from tests.journeys.conftest import until

pytestmark = pytest.mark.database

KEPT = Path(__file__).parents[1] / "backups"
PLAN = "/api/v1/plans/1/"
ROUTES = [PLAN, *(f"{PLAN}{part}/" for part in ("versions", "comments", "members", "evidence", "design"))]
ROUTES += ["/api/v1/papers/?limit=500", "/api/v1/searches/1/", "/api/v1/usage/", "/api/v1/templates/"]
RECORD = {
    "title": "التفكير الناقد في الصف المقلوب",
    "authors": ["الفلاني، فلانة"],
    "year": 1440,
    "abstract": "دراسة افتراضية.",
}


def fill(shamra):
    """A little of all that users store. Returns the student's client."""
    shamra.run("import", Path(__file__).parents[2] / "discovery/demo/records.jsonl")
    shamra.run("token", "supervisor")
    api = shamra.api()
    api.post("/api/v1/papers/", json=RECORD).raise_for_status()
    for _ in range(2):
        api.post("/api/playground/research-plan/generate", json={"title": ARABIC_TOPIC, "template": "arabic-thesis"})
    api.delete("/api/v1/plans/2/").raise_for_status()
    section = api.get(f"{PLAN}sections/objectives/").json()
    edit = {"markdown": "تهدف الباحثة إلى قياس [[المتغير]].", "version": section["version"]}
    api.put(f"{PLAN}sections/objectives/", json=edit).raise_for_status()
    api.post(f"{PLAN}members/", json={"user": "supervisor", "role": "commenter"}).raise_for_status()
    api.post(f"{PLAN}comments/", json={"section": "objectives", "text": "حددي المتغير."}).raise_for_status()
    api.post("/api/v1/searches/", json={"query": "الصف المقلوب"}).raise_for_status()
    until(lambda: api.get("/api/v1/searches/1/").json()["status"] == "done")
    until(lambda: all(job["status"] == "done" for job in api.get(f"{PLAN}jobs/").json()["results"]))
    return api


def contents(api):
    return {route: api.get(route).raise_for_status().json() for route in ROUTES}


def holds(now, then):
    """All that was there. A later release may add fields."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("to_postgresql", [False, True])
def test_a_backup_of_a_running_server_restores_whole(shamra, model, install, new_database, to_postgresql):
    restored = install(new_database() if to_postgresql else "")
    shamra.connect(model), restored.connect(model)
    shamra.serve()
    before = contents(api := fill(shamra))
    model.rule = lambda request: model.hold() if request.task == "Methodology" else None
    api.post("/api/v1/plans/", json={"title": "The flipped classroom"})
    until(lambda: model.asked_for("Methodology"))
    shamra.run("backup", backup := shamra.folder / "نسخة.zip")
    assert backup.stat().st_mode & 0o077 == 0 and "running" in shamra.run("restore", backup, "--overwrite", expect=1)[1]

    restored.run("library")  # It now has an owner, and is still empty.
    restored.run("restore", backup)
    assert "--overwrite" in restored.run("restore", backup, expect=2)[1]
    restored.run("token", "stranger")
    said = restored.run("restore", backup, "--overwrite")[1]
    assert re.findall(r"Accounts: (\d+)\. Plans: 2\. Papers: 41\.", said) == ["4", "3"]
    [safety_copy] = restored.home.glob("before-restore-*.zip")
    assert str(safety_copy) in said and safety_copy.stat().st_mode & 0o077 == 0
    restored.run("library", "--user", "stranger", expect=2)
    model.rule = lambda request: None
    restored.serve()
    api.base_url = restored.url
    after = contents(api)
    for found in (before, after):  # Without the third plan's calls.
        found["/api/v1/usage/"] = None
    assert after == before and api.get("/api/v1/usage/").json()["count"] > 40
    assert (
        api.get("/api/v1/papers/", params={"q": "دراسة افتراضية التفكير"}).json()["results"][0]["title"]
        == RECORD["title"]
    )
    until(lambda: api.get("/api/v1/plans/3/").json()["status"] == "done")
    assert api.post("/api/v1/plans/", json={"title": "Whales"}).json()["id"] == 4


@pytest.mark.parametrize("backup", sorted(KEPT.glob("*.zip")), ids=lambda path: path.stem)
def test_each_releases_backup_still_opens(shamra, backup):
    """Never replace these files. A release that stores something new adds its own."""
    shamra.run("restore", backup)
    shamra.serve()
    now, then = contents(shamra.api()), json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
    assert [route for route in then if not holds(now[route], then[route])] == []


@pytest.mark.unmigrated
@pytest.mark.parametrize("folder", sorted(KEPT.glob("data-folders/*.zip")), ids=lambda path: path.stem)
def test_each_releases_data_folder_still_opens(install, folder):
    """Unlike a backup, it holds the search index, a secret key (made for this test) and a signed-in session."""
    shamra = install()
    shutil.unpack_archive(folder, shamra.home)
    then = json.loads((shamra.home / "expected.json").read_text(encoding="utf-8"))
    with closing(sqlite3.connect(shamra.home / "shamra.sqlite3", isolation_level=None)) as opened:
        opened.execute("UPDATE django_session SET expire_date = '2999-01-01 00:00:00'")
    shamra.serve()
    now = contents(api := httpx.Client(base_url=shamra.url, headers={"Authorization": then["token"]}, timeout=120))
    assert [route for route, reply in then["replies"].items() if not holds(now[route], reply)] == []
    found = api.get("/api/v1/papers/", params={"q": "الصف المقلوب"}).json()["results"]
    assert {paper["title"] for paper in found} == set(then["search"])
    assert httpx.get(f"{shamra.url}settings/", cookies={"sessionid": then["session"]}, timeout=120).status_code == 200


def test_a_deleted_plans_id_is_not_given_out_again(shamra):
    shamra.run("restore", KEPT / "format-1.zip")
    assert json.loads(shamra.run("plan", "Whales", "--json")[0])["id"] == 3


def test_a_file_that_cannot_be_restored_is_named_and_changes_nothing(shamra):
    whole = (KEPT / "format-1.zip").read_bytes()
    middle = len(whole) // 2
    for name, content in {
        "notes": b"Notes",
        "cut": whole[:middle],
        "spoiled": whole[:middle] + bytes(9) + whole[middle + 9 :],
    }.items():
        (shamra.folder / name).write_bytes(content)
        assert "damaged" in shamra.run("restore", name, expect=2)[1]
    with zipfile.ZipFile(KEPT / "format-1.zip") as kept, zipfile.ZipFile(shamra.folder / "later", "w") as later:
        with sqlite3.connect(database := kept.extract("shamra.sqlite3", shamra.folder), isolation_level=None) as opened:
            opened.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '9999_later', '')")
        opened.close()
        later.write(database, "shamra.sqlite3")
        later.writestr("shamra-backup.json", kept.read("shamra-backup.json"))
    assert "later release" in shamra.run("restore", "later", expect=2)[1]
    assert "no such file" in shamra.run("restore", "missing", expect=2)[1]
    assert (
        "not a backup" in shamra.run("backup", "notes", expect=2)[1]
        and (shamra.folder / "notes").read_text() == "Notes"
    )
    (shamra.folder / "good.zip").write_bytes(whole)
    assert (
        "is empty" in shamra.run("backup", "good.zip", expect=2)[1]
        and (shamra.folder / "good.zip").read_bytes() == whole
    )
    assert json.loads(shamra.run("library")[0]) == []
