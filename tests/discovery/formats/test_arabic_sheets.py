import io

import openpyxl
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from discovery.formats.vocabulary import field_of
from discovery.library.services import import_file
from discovery.models import Paper
from discovery.records.name_lists import parse_names, unambiguous
from discovery.records.names import Name
from tests.conftest import add_papers

THREE = "فلان الفلاني وسالم النموذجي ووليد التجريبي"
SHEET = f"العنوان,المؤلف,سنة الإصدار,مصدر النشر,ملاحظاتي,<b>ISSN</b>,\nأثر الظل,{THREE},2019,مجلة الأمثلة,مهم,,x\n"
PEOPLE = [
    "فلان الفلاني",
    "وليد التجريبي",
    "وفاء علان",
    "عبد الله وائل النموذجي",
    "سالم وهبي",
    "أحمد فلان وهدان المثالي",
]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (THREE, ["الفلاني, فلان", "النموذجي, سالم", "التجريبي, وليد"]),
        ("فلان الفلاني، سالم النموذجي، وعلان التجريبي وآخرون", ["الفلاني, فلان", "النموذجي, سالم", "التجريبي, علان"]),
        ("فلان الفلاني،وسالم النموذجي", ["الفلاني, فلان", "النموذجي, سالم"]),
        ("الفلاني، فلان والنموذجي، سالم", ["الفلاني, فلان", "النموذجي, سالم"]),
        ("الفلاني، فلان، والنموذجي، سالم", ["الفلاني, فلان", "النموذجي, سالم"]),
        (
            "فلان الفلاني؛ سالم علان وعلي المثالي؛ وأحمد فلان",
            ["الفلاني, فلان", "علان, سالم", "المثالي, علي", "فلان, أحمد"],
        ),
        ("فلان الفلاني وَسالم النموذجي وهبة المثالي", ["الفلاني, فلان", "النموذجي, سالم", "المثالي, هبة"]),
        ("فلان الفلاني والحسن النموذجي", ["الفلاني, فلان", "النموذجي, الحسن"]),
        ("الفلاني والنموذجي", ["الفلاني", "النموذجي"]),
        ("فلان الفلاني ووزارة الأمثلة والتجارب", ["الفلاني, فلان", "وزارة الأمثلة والتجارب"]),
        ("فلان علان وليد التجريبي", ["التجريبي, فلان علان وليد"]),
        ("فلان علان وهبة التجريبي", ["التجريبي, فلان علان وهبة"]),
        ("فلان علان وشتاتي", ["وشتاتي, فلان علان"]),
        ("فلان بن وشتات التجريبي", ["التجريبي, فلان بن وشتات"]),
        ("الفلاني، وفاء وائل", ["الفلاني, وفاء وائل"]),
        ("قسم المناهج وطرق التدريس", ["قسم المناهج وطرق التدريس"]),
        ("فريق البحث والتطوير التربوي", ["فريق البحث والتطوير التربوي"]),
        ("الهيئة العامة للأمثلة وتقنية المعلومات", ["الهيئة العامة للأمثلة وتقنية المعلومات"]),
        ("{رواد الأمثلة وصناع التجارب}", ["رواد الأمثلة وصناع التجارب"]),
    ],
)
def test_names_joined_by_an_attached_waw(written, names):
    assert list(map(str, parse_names(written, in_a_cell=True))) == names


@given(st.lists(st.sampled_from(PEOPLE), min_size=1, max_size=4), st.sampled_from([" و", " و ", "، و", "؛ "]))
def test_any_joining_gives_the_same_people(people, joint):
    assert parse_names(joint.join(people), in_a_cell=True) == [parse_names(person)[0] for person in people]


@given(st.lists(st.lists(st.sampled_from(["و", "وأحمد", "وسالم", "وليد", "الفلاني", "فلان"]), min_size=2, max_size=4)))
def test_exported_names_read_back(spellings):
    names = [Name(words[0], " ".join(words[1:])) for words in spellings]
    assert parse_names("; ".join(map(unambiguous, names)), in_a_cell=True) == names


def test_three_people_who_were_stored_as_one_are_mended_by_importing_again(db):
    add_papers(
        {"title": "أثر الظل في ساحات المدارس", "authors": [{"family": "التجريبي", "given": THREE.rpartition(" ")[0]}]}
    )
    assert add_papers({"title": "أثر الظل في ساحات المدارس", "authors": THREE}).added == 0
    assert len(Paper.objects.get().authors) == 3


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("year", ["سنة الاصدار", "سنة الطبع", "سنة نشر البحث", "سنة الدراسة"]),
        ("date", ["تاريخ الإصدار"]),
        ("place", ["مكان النشر"]),
        ("venue", ["مصدر النشر", "عنوان المجلة", "مصدر الدراسة", "Published in"]),
        ("url", ["رابط الدراسة"]),
        ("publisher", ["جهة الإصدار"]),
        (None, ["نوع الدراسة", "عدد الصفحات", "منهج البحث"]),
    ],
)
def test_headings(name, headings):
    assert {found and found[0] for found in map(field_of, headings)} == {name}


def test_the_report_names_every_ignored_column(api, pages, tmp_path, capsys):
    upload = api.finish(api.upload(SHEET))
    assert upload["files"][0]["ignored_columns"] == ["ملاحظاتي", "<b>ISSN</b>", "#7"]
    assert Paper.objects.values_list("year", "venue").get() == (2019, "مجلة الأمثلة")
    page = pages.get(f"/library/imports/{upload['id']}/").text
    assert "ملاحظاتي" in page and "&lt;b&gt;ISSN" in page
    (path := tmp_path / "sheet.csv").write_text(SHEET, encoding="utf-8")
    call_command("import", str(path))
    assert "Columns that were ignored: ملاحظاتي, <b>ISSN</b>, #7" in capsys.readouterr().err


def test_outranked_columns_other_sheets_and_json_keys_are_named_too(db):
    workbook = openpyxl.Workbook()
    for rows in ([["Title", "Year", "Date"], ["One", 2019, 2020]], [["Title", "Notes"], ["Two", "Read it"]]):
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(file := io.BytesIO())
    assert import_file(file, "book.xlsx", None).ignored_columns == ["Date", "Notes"]
    assert add_papers({"title": "Three", "shelf": "4", "paper_id": "1"}).ignored_columns == ["shelf"]
