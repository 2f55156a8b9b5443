import json
import signal

import pytest

from discovery import demo
from shamra import text
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC
from tests.fakes import error
from tests.journeys.conftest import until


@pytest.mark.unmigrated
@pytest.mark.database
def test_import_library_and_plan_in_a_new_data_folder(shamra):
    [report] = json.loads(shamra.run("import", demo.RECORDS, "--json")[0])["files"]
    assert report == {
        "file": str(demo.RECORDS),
        "format": "jsonl",
        "read": 40,
        "added": 40,
        "duplicates": 0,
        "ignored_columns": [],
        "problems": [],
    }
    shamra.run("token", "student")
    (shamra.folder / "own.jsonl").write_text('{"id": "mine", "title": "Mine"}')
    shamra.run("import", "own.jsonl", "--user", "student")
    for user, last in (([], "demo-ar-20"), (["--user", "student"], "mine")):
        assert json.loads(shamra.run("library", *user)[0])[-1]["source_id"] == last
    (shamra.folder / "answers.json").write_text('{"population": "طالبات التمريض"}', encoding="utf-16")
    out, progress = shamra.run("plan", ARABIC_TOPIC, "--answers", "answers.json", "--out", "خطة.md", "--json")
    written = (shamra.folder / "خطة.md").read_text(encoding="utf-8")
    assert written == json.loads(out)["research_plan"] and "البشرية (أو مادة البحث): طالبات التمريض" in written
    assert "Searching the literature" in progress


def test_one_plan_is_saved_in_every_format(shamra):
    files = [word for name in ("خطة.docx", "خطة.PDF", "خطة.tex") for word in ("--out", name)]
    options = ["--template", "arabic-thesis", "--style", "ieee", "--cover", "university=جامعة المثال"]
    shamra.run("plan", ARABIC_TOPIC, "--demo", *options, *files)
    starts = {path.suffix: path.read_bytes()[:2] for path in shamra.folder.glob("خطة.*")}
    assert starts == {".docx": b"PK", ".PDF": b"%P", ".tex": b"% ", ".bib": b"@a"}
    assert "جامعة المثال" in (shamra.folder / "خطة.tex").read_text(encoding="utf-8")


@pytest.mark.unmigrated
def test_the_demo_keeps_to_a_data_folder_of_its_own(shamra):
    assert "fictional example records" in shamra.run("plan", ENGLISH_TOPIC, "--demo")[0]
    out, warnings = shamra.run("plan", ENGLISH_TOPIC)
    assert "This plan cites no sources" in out and "No paper matches" in warnings


def test_bad_input_exits_2_and_names_its_cause(shamra):
    cases = {
        "title": ["plan", "ab"],
        "words": ["plan", "Whales", "--words", "5"],
        ".docx": ["plan", "Whales", "--out", "plan.xyz"],
        "no such file": ["import", "missing.jsonl"],
        "no user named": ["library", "--user", "nobody"],
        "Unknown command": ["paln"],
    }
    for cause, arguments in cases.items():
        out, err = shamra.run(*arguments, expect=2)
        assert out == "" and cause in err
    message = shamra.run("library", expect=2, SHAMRA_SOURCES="libary", LANGUAGE="ar")[1]
    assert "SHAMRA_SOURCES" in message and text.is_arabic(message)


def test_an_interrupted_or_failed_plan_exits_1_and_can_be_finished(shamra, model):
    shamra.connect(model)
    model.rule = lambda request: model.hold() if request.task == "Abstract" else None
    process = shamra.start("plan", ENGLISH_TOPIC, "--demo")
    until(lambda: model.asked_for("Abstract"))
    process.send_signal(signal.SIGINT)
    assert "--retry 1" in process.communicate(timeout=30)[1] and process.returncode == 1
    model.rule = lambda request: error(401)
    assert (
        json.loads(shamra.run("plan", "--retry", 1, "--demo", "--json", expect=1)[0])["error_code"] == "model_bad_key"
    )
    model.rule = lambda request: None
    model.requests.clear()
    assert shamra.run("plan", "--retry", 1, "--demo")[0].count("\n## ") == 13
    # Checks that were in flight at the interrupt are made again, but no section is.
    assert [request.task for request in model.requests if "Your section" in request.message] == ["Abstract"]


@pytest.mark.parametrize(
    ("corpus", "topic"),
    [
        ("english", "Machine learning for the early diagnosis of chronic disease in primary care"),
        ("arabic_with_placeholders", "دور التشريعات في حماية البيئة وتحقيق التنمية المستدامة"),
    ],
    ids=["en", "ar"],
)
def test_plans_on_real_corpora(shamra, model, shared_data, corpus, topic):
    shamra.connect(model)
    shamra.run("import", shared_data / f"corpora/{corpus}.jsonl.gz")
    library = {paper["source_id"]: paper for paper in json.loads(shamra.run("library")[0])}
    for mode in ("evidence", "agents"):
        plan = json.loads(shamra.run("plan", topic, "--mode", mode, "--json")[0])
        assert len(plan["sections"]) == 13 and len(plan["references"]) >= 8 and plan["warnings"] == []
        assert all(library[paper["source_id"]]["title"] == paper["title"] for paper in plan["references"])
        quoted = [c for c in plan["citations"] if c["verdict"] == "quoted"]
        assert quoted == (plan["citations"] if mode == "evidence" else [])
