import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discovery.records.names import parse_name
from discovery.records.record import WORK_TYPES, Record
from research_plans.citations import markup, styles
from research_plans.citations.styles import catalogue, parts
from research_plans.citations.styles.items import OWN_STYLES
from research_plans.document import markdown
from research_plans.values import Study
from shamra import text


def work(authors, title="A title", year=2021, **fields):
    names = tuple(parse_name(name) for name in authors.split(";") if name)
    return Record(title, authors=names, year=year, language=text.language_of(title), **fields)


def bibliography(*records, language="en", style="apa", citing="", **options):
    setting = styles.Setting(catalogue.shipped(style), language, parts.mentions_in(citing), **options)
    return styles.in_style([Study(str(key), record) for key, record in enumerate(records)], setting)


def shown(works, stored, first=None):
    return markup.unescape(markdown.spelled_out(stored, works, first))


def cited(works):
    return shown(works, markup.marker(works.records))[1:-1]


ARTICLE = {"venue": "Example Journal", "volume": "12", "issue": "3", "pages": "45-60"}


@pytest.mark.parametrize(
    ("record", "in_text", "entry"),
    [
        (
            work("Sample, Ann-Marie B; Mock, JE", doi="10.5555/a<b>", **ARTICLE),
            "Sample & Mock, 2021",
            "Sample, A.-M. B., & Mock, J. E. (2021). A title. *Example Journal, 12*(3), 45–60. https://doi.org/10.5555/a%3Cb%3E",
        ),
        (
            work("A. Sample; B. Mock; C. Dummy", "Why?", None, venue="IEEE JOURNAL OF GPS EXAMPLES"),
            "Sample et al., n.d.",
            "Sample, A., Mock, B., & Dummy, C. (n.d.). Why? *IEEE Journal of GPS Examples*.",
        ),
        (work("", "No one wrote this: At all", venue="Notes"), "“No one wrote this”, 2021", "No one wrote this: At all. (2021). *Notes*."),
        (
            work("World Example Organization", type="report", publisher="Example Press"),
            "World Example Organization, 2021",
            "World Example Organization. (2021). *A title*. Example Press.",
        ),
        (
            work("Sample, A.", type="chapter", venue="A book", pages="1--9", publisher="Example Press"),
            "Sample, 2021",
            "Sample, A. (2021). A title. In *A book* (pp. 1–9). Example Press.",
        ),
        (
            work("الفلاني، فلان; أبو تجريبي، عبد الله", "عنوان المقال", **{**ARTICLE, "venue": "اسم المجلة"}),
            "الفلاني وأبو تجريبي، 2021",
            "الفلاني، فلان، وأبو تجريبي، عبد الله. (2021). عنوان المقال. *اسم المجلة، 12*(3)، 45–60.",
        ),
        (
            work("الفلاني، فلان", "عنوان الرسالة", 2019, hijri_year=1440, type="thesis", venue="اسم الجامعة"),
            "الفلاني، 1440هـ",
            r"الفلاني، فلان. (1440هـ). *عنوان الرسالة* \[رسالة جامعية غير منشورة\]. اسم الجامعة.",
        ),
    ],
)  # fmt: skip
def test_each_kind_of_work(record, in_text, entry):
    works = bibliography(record)
    assert (cited(works), markdown.reference(works.references[0])) == (in_text, entry)


def test_each_reference_follows_its_own_language_and_the_plans_comes_first():
    records = work("Sample, A; B, B; C, C; D, D", year=2020), work("الفلاني، ف; ب، ب; ج، ج; د، د", "عنوان")
    assert cited(bibliography(*records, language="ar")) == "الفلاني وآخرون، 2021؛ Sample et al., 2020"
    assert cited(bibliography(*records)) == "Sample et al., 2020; الفلاني وآخرون، 2021"


def test_arabic_names_sort_without_their_article():
    works = bibliography(*(work(f"{name}، فلان", "عنوان") for name in ["النموذجي", "تجريبي", "الفلاني", "إلياس"]))
    assert [record.authors[0].family for record in works.records.values()] == ["إلياس", "تجريبي", "الفلاني", "النموذجي"]


def test_works_of_one_author_and_year_are_lettered_by_title():
    works = bibliography(work("Sample, A.", "Zebras"), work("Sample, A.", "The ants"))
    assert (cited(works), shown(works, "[+@0]")) == ("Sample, 2021a, 2021b", "Sample (2021b)")
    assert cited(bibliography(work("الفلاني، فلان", "باء"), work("الفلاني، فلان", "ألف"))) == "الفلاني، 2021أ، 2021ب"


def test_different_teams_are_named_until_they_differ():
    works = bibliography(work("A, A; B, B; C, C; D, D"), work("A, A; X, X; C, C; D, D"))
    assert cited(works) == "A, B, et al., 2021; A, X, et al., 2021"


def test_more_than_twenty_authors_are_elided():
    [entry] = bibliography(work(";".join(f"N{number}, A." for number in range(1, 23)))).references
    assert "N19, A., . . . N22, A. (2021)" in entry.plain


def test_arabic_et_al_takes_the_case_of_its_place():
    works = bibliography(work("الفلاني، ف; ب، ب; ج، ج", "عنوان"))
    assert shown(works, "وقد وجد [+@0]") == "وقد وجد الفلاني وآخرون (2021)"
    assert shown(works, "أما دراستا [+@0] و[+@0]") == "أما دراستا الفلاني وآخرين (2021) والفلاني وآخرين (2021)"


TWO, ARABIC_TWO = "Sample, Ann B; Mock, Jo", "الفلاني، فلان; أبو تجريبي، عبد الله"
PRESS = {"publisher": "Example Press"}


@pytest.mark.parametrize(
    ("record", "apa", "ieee", "vancouver"),
    [
        (
            work(TWO, doi="10.5555/a", **{**ARTICLE, "pages": "123-129"}),
            "Sample, A. B., & Mock, J. (2021). A title. Example Journal, 12(3), 123–129. https://doi.org/10.5555/a",
            "A. B. Sample and J. Mock, “A title,” Example Journal, vol. 12, no. 3, pp. 123–129, 2021, doi: 10.5555/a.",
            "Sample AB, Mock J. A title. Example Journal. 2021;12(3):123–9. doi:10.5555/a",
        ),
        (
            work("Sample, A.", type="thesis", degree="masters", publisher="Example University"),
            "Sample, A. (2021). A title [Unpublished master's thesis]. Example University.",
            "A. Sample, “A title,” M.S. thesis, Example University, 2021.",
            "Sample A. A title [master's thesis]. Example University; 2021.",
        ),
        (
            work("Sample, A.", year=None, type="book", **PRESS),
            "Sample, A. (n.d.). A title. Example Press.",
            "A. Sample, A title. Example Press, n.d.",
            "Sample A. A title. Example Press; [date unknown].",
        ),
        (
            work("Sample, A.", type="conference", venue="Proceedings of Examples", pages="7"),
            "Sample, A. (2021). A title. In Proceedings of Examples (p. 7).",
            "A. Sample, “A title,” in Proceedings of Examples, 2021, p. 7.",
            "Sample A. A title. In: Proceedings of Examples. 2021. p. 7.",
        ),
        (
            work("", type="preprint", venue="arXiv", url="https://example.org/1"),
            "A title [Preprint]. (2021). arXiv. https://example.org/1",
            "“A title,” arXiv, preprint, 2021. Available: https://example.org/1",
            "A title [preprint] [Internet]. arXiv; 2021. Available from: https://example.org/1",
        ),
        (
            work("Example Agency", type="report", publisher="Example Agency"),
            "Example Agency. (2021). A title.",
            "Example Agency, “A title,” Example Agency, 2021.",
            "Example Agency. A title. Example Agency; 2021.",
        ),
        (
            work(ARABIC_TWO, "عنوان", 2019, hijri_year=1440, **{**ARTICLE, "venue": "المجلة"}),
            "الفلاني، فلان، وأبو تجريبي، عبد الله. (1440هـ). عنوان. المجلة، 12(3)، 45–60.",
            "فلان الفلاني وعبد الله أبو تجريبي، «عنوان»، المجلة، مج. 12، ع. 3، ص ص. 45–60، 1440هـ.",
            "الفلاني فلان، أبو تجريبي عبد الله. عنوان. المجلة. 1440هـ؛ 12(3): 45–60.",
        ),
        (
            work("الفلاني، فلان", "عنوان الرسالة", type="thesis", degree="masters", publisher="اسم الجامعة"),
            "الفلاني، فلان. (2021). عنوان الرسالة [رسالة ماجستير غير منشورة]. اسم الجامعة.",
            "فلان الفلاني، «عنوان الرسالة»، رسالة ماجستير، اسم الجامعة، 2021.",
            "الفلاني فلان. عنوان الرسالة [رسالة ماجستير]. اسم الجامعة؛ 2021.",
        ),
    ],
)
def test_each_kind_in_each_style(record, apa, ieee, vancouver):
    listed = [bibliography(record, style=style).references[0].plain for style in OWN_STYLES]
    assert listed == [apa, f"[1] {ieee}", f"1. {vancouver}"]


@pytest.mark.parametrize(
    ("stored", "apa", "ieee", "vancouver"),
    [
        ("[@4; @0; @1; @2]", "(A, 2021; B, 2021; C, 2021; E, 2021)", "[1], [2], [3], [5]", "(1–3,5)"),
        ("[+@1] found", "B (2021) found", "B [2] found", "B (2) found"),
        ("[@1] (ص 15)", "(B, 2021, p. 15)", "[2, p. 15]", "(2, p. 15)"),
    ],
)
def test_citations_in_each_style(stored, apa, ieee, vancouver):
    records = [work(f"{name}, X.") for name in "ABCDE"]
    assert [shown(bibliography(*records, style=style), stored) for style in OWN_STYLES] == [apa, ieee, vancouver]


def test_an_arabic_page_and_namesakes():
    assert shown(bibliography(work("الفلاني، فلان", "عنوان")), "[@0] (ص. 15)") == "(الفلاني، 2021، ص. 15)"
    assert cited(bibliography(work("Sample, Ann"), work("Sample, Bo"))) == "A. Sample, 2021; B. Sample, 2021"


def test_a_template_can_sort_without_ibn_and_abu():
    records = [work(f"{name}، فلان", "عنوان") for name in ["أبو النموذج", "تجريبي"]]
    assert [list(bibliography(*records, skips_kinship=skips).records) for skips in (False, True)] == [
        ["0", "1"],
        ["1", "0"],
    ]


field = st.text("aب1 .-*[]()&", max_size=6).map(text.one_line)


@settings(max_examples=15)
@given(st.sampled_from(list(OWN_STYLES)), st.sampled_from(["", *WORK_TYPES]), st.lists(field, min_size=6, max_size=6))
def test_any_record_gives_an_entry_that_holds_its_title(style, kind, values):
    authors, title, venue, volume, pages, publisher = values
    record = work(authors, f"x{title}x", None, type=kind, venue=venue, volume=volume, pages=pages, publisher=publisher)
    [entry] = bibliography(record, style=style).references
    assert record.title in entry.plain and "None" not in entry.plain


@pytest.mark.parametrize(
    ("style", "names"),
    [
        ("apa", "الفلاني، فلان، وتجريبي، سالم، ومثالي، علي. ("),
        ("ieee", "فلان الفلاني وسالم تجريبي وعلي مثالي، "),
        ("harvard", "الفلاني، فلان وتجريبي، سالم ومثالي، علي ("),
    ],
)
def test_arabic_joins_every_name_with_and(style, names):
    record = work("الفلاني، فلان; تجريبي، سالم; مثالي، علي", "عنوان")
    assert names in bibliography(record, style=style, citing="[@0]").references[0].plain


def test_a_hyphenated_given_name_keeps_both_initials():
    listed = [bibliography(work("Sample, Bo-yu"), style=style).references[0].plain for style in OWN_STYLES]
    assert ["Sample, B.-Y. (" in listed[0], "B.-Y. Sample," in listed[1], "Sample BY." in listed[2]] == [True] * 3
