import pytest

from discovery.names import parse_name
from discovery.records import Record
from research_plans.citations.apa import Bibliography
from research_plans.exports import markdown
from research_plans.values import Study
from shamra import text


def work(authors, title="A title", year=2021, **fields):
    names = tuple(parse_name(name) for name in authors.split(";") if name)
    return Record(title, authors=names, year=year, language=text.language_of(title), **fields)


def bibliography(*records, language="en"):
    return Bibliography([Study(str(key), record) for key, record in enumerate(records)], language)


def cited(works, keys=None):
    return "".join(separator + label for separator, label, _ in works.parenthetical(keys or list(works.records)))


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
            r"الفلاني، فلان. (1440هـ). *عنوان الرسالة* \[رسالة جامعية\]. اسم الجامعة.",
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
    assert (cited(works), works.narrative("0")) == ("Sample, 2021a, 2021b", "Sample (2021b)")
    assert cited(bibliography(work("الفلاني، فلان", "باء"), work("الفلاني، فلان", "ألف"))) == "الفلاني، 2021أ، 2021ب"


def test_different_teams_are_named_until_they_differ():
    works = bibliography(work("A, A; B, B; C, C; D, D"), work("A, A; X, X; C, C; D, D"))
    assert cited(works) == "A, B, et al., 2021; A, X, et al., 2021"


def test_more_than_twenty_authors_are_elided():
    [entry] = bibliography(work(";".join(f"N{number}, A." for number in range(1, 23)))).references
    assert "N19, A., . . . N22, A. (2021)" in entry.plain


def test_arabic_et_al_takes_the_case_of_its_place():
    works = bibliography(work("الفلاني، ف; ب، ب; ج، ج", "عنوان"))
    assert works.narrative("0", "وقد وجد ") == "الفلاني وآخرون (2021)"
    assert (
        works.narrative("0", "وتوصلت دراسة ") == works.narrative("0", "أما دراستا [+@p1] و") == "الفلاني وآخرين (2021)"
    )
