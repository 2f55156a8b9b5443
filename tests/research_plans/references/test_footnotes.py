"""The `footnotes` style, and statutes and rulings."""

from dataclasses import replace

import pytest
from django.utils.html import strip_tags

from discovery.records.names import Name
from research_plans.document import markdown, reference_groups
from tests.research_plans.references.test_styles import bibliography, shown, work

SALIM = (Name("النموذجي", "سالم"),)
BOOK = work("الفلاني، فلان", "عنوان الكتاب", 2015, type="book", translators=SALIM, edition="2", publisher="دار المثال", place="المدينة")  # fmt: skip
ARTICLE = work(
    "الفلاني، فلان", "عنوان المقال", type="article", venue="اسم المجلة", volume="12", issue="3", pages="45-60"
)
CHAPTER = work("الفلاني، فلان", "عنوان الفصل", 2016, type="chapter", venue="عنوان الكتاب", editors=SALIM, publisher="دار المثال", place="المدينة")  # fmt: skip
THESIS = work("الفلاني، فلان", "عنوان الرسالة", 2019, type="thesis", degree="masters", division="كلية الحقوق", publisher="جامعة المثال")  # fmt: skip
STATUTE = work("", "المتعلق بكذا", 2000, type="statute", number="00-01", month=3, day=3, venue="الجريدة الرسمية", issue="15", venue_date="2000-03-08")  # fmt: skip
RULING = work("", "قرار رقم 12345", 2010, type="ruling", number="12345", month=5, day=4, authority="المحكمة العليا", division="الغرفة المدنية", venue="مجلة المثال", issue="2", venue_date="2010")  # fmt: skip
LATIN = work("Sample, Ann", "Yards and Law: A History", 2020, type="book", publisher="Example Press", place="Town")


def notes(citing, *records, language="ar", **options):
    works = bibliography(*records, style="footnotes", language=language, citing=citing, **options)
    return [note.partition(": ")[2] for note in shown(works, citing, 0).split("\n\n")[1:]]


@pytest.mark.parametrize(
    ("record", "place", "note"),
    [
        (BOOK, "ص 45", "فلان الفلاني، *عنوان الكتاب*، ترجمة سالم النموذجي، ط 2، دار المثال، المدينة، 2015، ص 45."),
        (ARTICLE, "p. 47", "فلان الفلاني، «عنوان المقال»، *اسم المجلة*، المجلد 12، العدد 3، 2021، ص 47."),
        (CHAPTER, "ص. ٥٠", "فلان الفلاني، «عنوان الفصل»، ضمن *عنوان الكتاب*، تحرير سالم النموذجي، دار المثال، المدينة، 2016، ص 50."),
        (THESIS, "ص 12", "فلان الفلاني، *عنوان الرسالة*، رسالة ماجستير، كلية الحقوق، جامعة المثال، 2019، ص 12."),
        (STATUTE, "المادة 7", "المادة 7 من القانون رقم 00-01 المؤرخ في 3 مارس 2000، المتعلق بكذا، الجريدة الرسمية، العدد 15، الصادر في 8 مارس 2000."),
        (RULING, "ص 101", "المحكمة العليا، الغرفة المدنية، قرار رقم 12345 بتاريخ 4 مايو 2010، *مجلة المثال*، العدد 2، 2010، ص 101."),
        (work("الفلاني، فلان", "عنوان", None, type="book"), "ص 1-3", "فلان الفلاني، *عنوان*، د. ن.، د. م.، د. ت.، ص ص 1–3."),
    ],
)  # fmt: skip
def test_a_first_note_is_in_full(record, place, note):
    assert notes(f"قول [@0] ({place}).", record) == [note]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"title": "حماية المستهلك", "genre": "مرسوم تنفيذي"}, "المرسوم التنفيذي رقم 00-01 المؤرخ في 3 مارس 2000، المتعلق بحماية المستهلك،"),
        ({"title": "القانون رقم 00-01 المتعلق بكذا"}, "القانون رقم 00-01 المؤرخ في 3 مارس 2000، المتعلق بكذا،"),
        ({"title": "قانون حماية المستهلك", "number": "67", "month": None, "day": None}, "قانون حماية المستهلك رقم 67 لسنة 2000،"),
        ({"title": "نظام الشركات", "number": "م/132", "hijri_year": 1443, "month": 12, "day": 1}, "نظام الشركات رقم م/132 المؤرخ في 1 ذي الحجة 1443هـ،"),
    ],
)  # fmt: skip
def test_a_statutes_title_may_be_its_name_or_its_subject(fields, named):
    assert notes("[@0]", replace(STATUTE, **fields))[0].startswith(named)


def test_later_notes_point_back():
    citing = "[@0] (ص 45) [@0] (ص 46) [@0] (ص 46) [@1] (م 7) [@0] (ص 50) [@1] (المادة 8 مكرر) [@0; @1] [@0]"
    assert notes(citing, BOOK, STATUTE)[1:] == [
        "المرجع نفسه، ص 46.",
        "المرجع نفسه.",
        notes("[@0] (المادة 7)", STATUTE)[0],
        "فلان الفلاني، المرجع السابق، ص 50.",
        "المادة 8 مكرر من القانون رقم 00-01، المرجع السابق.",
        "فلان الفلاني، المرجع السابق؛ القانون رقم 00-01، المرجع السابق.",
        "فلان الفلاني، المرجع السابق.",  # المرجع نفسه could mean either work of the note before.
    ]


def test_an_author_of_two_works_gets_a_short_title_and_a_faculty_its_own_words():
    assert (
        notes("[@0] [@1] [@0]", BOOK, ARTICLE, earlier_work="مرجع سابق")[2]
        == "فلان الفلاني، *عنوان الكتاب*، مرجع سابق."
    )


def test_latin_works_have_ibid_and_a_short_form_between_arabic_notes():
    assert notes("[@0] (ص 4) [@0] (p. 5) [@1] [@0] (p. 6)", LATIN, BOOK)[:2] + notes(
        "[@0] [@1] [@0] (p. 6)", LATIN, BOOK
    )[2:] == [
        "Ann Sample, *Yards and Law: A History* (Town: Example Press, 2020), 4.",
        "Ibid., 5.",
        "Sample, *Yards and Law: A History*, 6.",
    ]


@pytest.mark.parametrize(
    ("language", "marked"), [("ar", "One[^1]. Sample[^2] two."), ("en", "One.[^1] Sample[^2] two.")]
)
def test_a_notes_number_follows_its_word_or_in_english_its_stop(language, marked):
    citing = "One [@0]. [+@0] two."
    assert shown(bibliography(LATIN, style="footnotes", language=language, citing=citing), citing, 0).startswith(marked)


def test_the_bibliography_has_legislation_by_rank_and_rulings_apart():
    decree, constitution = (replace(STATUTE, genre="مرسوم", year=1990), work("", "دستور المثال", 2020, type="statute"))
    records = [LATIN, RULING, ARTICLE, decree, THESIS, STATUTE, BOOK, constitution]
    works = bibliography(*records, style="footnotes", language="ar", citing="[@0; @1; @2; @3; @4; @5; @6; @7]")
    listed = list(reference_groups.headed(works))
    assert [entry.study.record for _, entry in listed] == [
        constitution,
        STATUTE,
        decree,
        BOOK,
        THESIS,
        ARTICLE,
        RULING,
        LATIN,
    ]
    assert [title for headings, _ in listed for _depth, title in headings] == [
        *(
            "References in Arabic",
            "Legislation",
            "Books",
            "Theses",
            "Articles",
            "Court rulings",
            "References in Latin script",
        )
    ]
    assert (
        markdown.reference(listed[5][1])
        == "الفلاني، فلان، «عنوان المقال»، *اسم المجلة*، المجلد 12، العدد 3، 2021، ص ص 45–60."
    )


@pytest.mark.parametrize(
    ("record", "typed", "shown_as"),
    [
        (BOOK, "ج 2، ص 45", "2015، ج 2، ص 45."),
        (BOOK, "ص 45 وما بعدها", "2015، ص 45 وما بعدها."),
        (STATUTE, "المادة 7 فقرة 2", "المادة 7 فقرة 2 من القانون"),
        (STATUTE, "المادة الأولى", "المادة الأولى من القانون"),
        (STATUTE, "المادتان 7 و8", "المادتان 7 و8 من القانون"),
        (LATIN, "para. 4", "para. 4."),
    ],
)
def test_places_as_students_write_them(record, typed, shown_as):
    assert shown_as in notes(f"[@0] ({typed})", record)[0]


def test_a_later_note_tells_apart_laws_of_one_number_and_volumes_of_one_title():
    laws = [replace(STATUTE, number="10", year=year) for year in (2005, 2010)]
    assert notes("[@0] [@1] [@0] (م 3)", *laws)[2] == "المادة 3 من القانون رقم 10 لسنة 2005، المرجع السابق."
    volumes = [
        replace(BOOK, title=f"الوسيط: {part}", volume=str(at)) for at, part in enumerate(("المصادر", "الإثبات"), 1)
    ]
    assert notes("[@0] [@1] [@0]", *volumes)[2] == "فلان الفلاني، *الوسيط: المصادر*، ج 1، المرجع السابق."


def test_numbers_after_italics_and_beside_each_other_and_a_page_after_several_works():
    citing = "- [@0] *in vitro* [@0] (p. 1) [@1] (p. 2)... [@0; @1] (p. 7) and [@0; @1] (p. 7)"
    works = bibliography(LATIN, BOOK, style="footnotes", citing=citing)
    assert shown(works, citing, 0).startswith("- [^1] *in vitro*...[^2]\u2009[^3]")
    assert [note[-8:] for note in notes(citing, LATIN, BOOK)[3:]] == [" (ص. 7)."] * 2


def test_a_place_is_part_of_its_citation_in_every_check(plan, pages):
    section = plan.settled(f"Ships are banned [@{plan.song}] (art. 1448) in 95% of harbours.")
    assert section["unlinked"] == [] and section["citations"][0]["claim"] == "Ships are banned in 95% of harbours."
    assert ") in 95% of harbours" in strip_tags(pages.get(plan.page).text)
