import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery import demo
from discovery.formats import files, jsonl
from discovery.library.services import import_file
from discovery.models import Paper
from discovery.records import fields
from discovery.records.names import Name, parse_name
from discovery.records.record import Record
from shamra import stored
from tests.conftest import add_papers

pytestmark = pytest.mark.database

PAPER = {"id": 7, "title": "القراءة <i>الحرة</i> &amp; p < .05", "authors": ["الفلاني، فلان"], "year": "١٤٤٠هـ"}
LINE = json.dumps(PAPER, ensure_ascii=False)


def load(content):
    return import_file(io.BytesIO(content), "file", None)


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode(),
        f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig"),
        LINE.encode("utf-16"),
        gzip.compress(LINE.encode(), mtime=0),
    ],
    ids=["plain", "marked", "utf-16", "gzip"],
)
def test_a_file_reads_the_same_however_it_was_saved(db, content):
    assert load(content).added == 1
    paper = Paper.objects.get().record.as_json()
    assert (paper["source_id"], paper["title"], paper["language"]) == ("7", "القراءة الحرة & p < .05", "ar")
    assert (paper["authors"], paper["year"], paper["hijri_year"]) == (["الفلاني, فلان"], 2019, 1440)
    assert paper["citations"] is paper["doi"] is paper["abstract"] is None


def test_bad_lines_are_reported_and_the_good_ones_kept(db):
    lines = [
        b'{"title": "One"}',
        b"{oops",
        b"[1]",
        b'{"id": 1}',
        '{"title": "Undated ٣ ٤", "year": "soon"}'.encode(),
    ]
    report = load(b"\n".join([*lines, b'{"title": "Two", "citations": 0}']))
    assert [problem["line"] for problem in report.problems] == [2, 3, 4, 5]
    for problem, cause in zip(report.problems, ["valid JSON", "JSON object", "no title", "Year"], strict=True):
        assert cause in problem["message"]
    assert list(Paper.objects.values_list("title", "citations")) == [("One", None), ("Undated ٣ ٤", None), ("Two", 0)]


@pytest.mark.xfail(strict=True, reason="charset-normalizer takes short UTF-8 with a stray byte for Windows text.")
def test_a_stray_byte_in_a_short_utf8_file_is_reported(db):
    report = load('{"title": "Undated ٣ ٤"}\n'.encode() + b'{"title": "\xe9"}')
    assert "UTF-8" in " ".join(problem["message"] for problem in report.problems)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no record"), (gzip.compress(LINE.encode())[:-9], "damaged"), (gzip.compress(b" " * 2000), "200 MB")],
    ids=["empty", "cut", "large"],
)
def test_a_file_that_gives_nothing_says_why(db, monkeypatch, content, cause):
    monkeypatch.setattr(files, "LARGEST_FILE", 1000)
    report = load(content)
    assert report.read == 0 and cause in report.problems[0]["message"]


BASE = {"title": "Survey Basics", "authors": ["Sample, A."], "year": 2001}


@pytest.mark.parametrize(
    ("first", "second", "papers"),
    [
        ({"title": "Bare"}, {"title": "Bare"}, 1),
        (BASE, {**BASE, "title": "SURVEY BASICS.", "doi": "10.5555/x"}, 1),
        ({**BASE, "title": "أثر القصص في الإملاء"}, {**BASE, "title": "اثر القصـص في الاملاء"}, 1),
        ({**BASE, "title": "القراءة الحرة في رؤية 2030"}, {**BASE, "title": "تدريب المعلمين في رؤية 2030"}, 2),
        (BASE, {**BASE, "year": 2015}, 2),
        ({**BASE, "issue": 1}, {**BASE, "issue": 2}, 2),
        (
            {"title": "Shade in school yards", "doi": "10.5555/s"},
            {"title": "Salt in canteen meals", "doi": "10.5555/s"},
            2,
        ),
        ({"title": "Editorial", "abstract": "On whales."}, {"title": "Editorial", "abstract": "On forest fires."}, 2),
    ],
)
def test_only_the_same_work_is_merged(db, first, second, papers):
    add_papers(first, second)
    assert add_papers(first, second).added == 0
    assert Paper.objects.count() == papers


def test_a_later_copy_fills_gaps_and_brings_a_retraction(db):
    add_papers(BASE)
    add_papers({**BASE, "abstract": "Added later.", "retracted": True})
    assert list(Paper.objects.values_list("abstract", "retracted")) == [("Added later.", True)]


def test_the_demo_records_are_half_arabic_and_all_marked_fictional(db):
    demo.load()
    demo.load()
    assert Paper.objects.count() == Paper.objects.filter(fictional=True, doi="").count() == 40
    assert Paper.objects.filter(language="ar").count() == 20


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Sample, JE", Name("Sample", "JE")),
        ("J. A. Sample", Name("Sample", "J. A.")),
        ("Sample JA", Name("Sample", "JA")),
        ("Jan van der Sample", Name("van der Sample", "Jan")),
        ("World Example Organization", Name("World Example Organization")),
        ("عبد الله أبو تجريبي", Name("أبو تجريبي", "عبد الله")),
        ("عبد الله", Name("عبد الله")),
    ],
)
def test_names(written, name):
    assert parse_name(written) == name


def test_a_doi_is_bare_whole_and_lower_case():
    written = "(see https://doi.org/10.5555/(ABC)12:3%3C45::X%3E2.0.CO;2-1)."
    assert fields.bare_doi(written) == "10.5555/(abc)12:3<45::x>2.0.co;2-1"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["family", "given", "name"]), inner),
    max_leaves=4,
)


@given(
    st.dictionaries(
        st.sampled_from("id title abstract authors year doi url citations keywords language".split()), values
    )
)
def test_any_object_gives_a_storable_record_or_a_problem(fields):
    [(_, item)] = jsonl.read([json.dumps({"title": "A title", **fields})])
    if isinstance(item, Record):
        value = json.loads(json.dumps(stored.dump(item), ensure_ascii=False).encode())
        assert stored.load(Record, value) == item
        assert item.url == "" or item.url.lower().startswith("http")
    else:
        assert str(item).encode()
