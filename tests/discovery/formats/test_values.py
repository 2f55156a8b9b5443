import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.records import dates, fields, inline
from discovery.records.name_lists import parse_names


@pytest.mark.parametrize(
    "written",
    [
        "10.5555/AB.c",
        "DOI: 10.5555/ab.c.",
        "https://doi.org/10.5555%2Fab.c",
        "http://dx.doi.org/10.5555/ab.c?utm_source=mail",
        "https://proxy.example.org/login?url=https%253A%252F%252Fdoi.org%252F10.5555%252Fab.c",
        "https://example.org/articles/10.5555/ab.c/full",
        "10.5555/ab.c,10.5555/another",
        "urn:doi:10.5555/ab.c",
        "<10.5555/ab.c>",
        "[10.5555 / ab.c]",
        "10.5555/ab.c [doi]",
        "\u200f١٠.٥٥٥٥/ab.c\u200e، 2020",
    ],
)
def test_every_spelling_of_a_doi(written):
    assert fields.bare_doi(written) == "10.5555/ab.c"


@pytest.mark.parametrize(
    ("written", "years"),
    [("2019/03/04", (2019, None)), ("20190304", (2019, None)), ("2,019", (2019, None)), ("١٤٤٠هـ", (2019, 1440)), ("1440هـ/2018م", (2018, 1440)), ("19", (None, None))],
)  # fmt: skip
def test_years(written, years):
    assert dates.years(written) == years


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Sample, A., Mock, B. C.", ["Sample, A.", "Mock, B. C."]),
        ("Sample A., Mock B.C., de Test D.", ["Sample, A.", "Mock, B.C.", "de Test, D."]),
        ("Sample AB, Mock C, et al.", ["Sample, AB", "Mock, C"]),
        ("Sample, A., & Mock, B.", ["Sample, A.", "Mock, B."]),
        ("A. Sample, B. Mock", ["Sample, A.", "Mock, B."]),
        ("Anna Sample, Ben Mock and Carl Test", ["Sample, Anna", "Mock, Ben", "Test, Carl"]),
        ("Ejemplo Prueba, Ana María", ["Ejemplo Prueba, Ana María"]),
        ("Anna Sample, Ben Mock", ["Sample, Anna", "Mock, Ben"]),
        ("Sample AB, Mock C, Example Study Group", ["Sample, AB", "Mock, C", "Example Study Group"]),
        ("MO Y; SA X", ["Mo, Y", "Sa, X"]),
        ("van Sample, Anna Maria", ["van Sample, Anna Maria"]),
        ("Sample, Anna B.", ["Sample, Anna B."]),
        ("Sample, Jr., John", ["Sample, John Jr."]),
        ("Sample, Anna (57190000001); Mock, Ben (57190000002)", ["Sample, Anna", "Mock, Ben"]),
        ("Ministry of Examples, Samples and Tests", ["Ministry of Examples, Samples and Tests"]),
        ("[No author name available]", []),
        ("فلان الفلاني و عبد الله التجريبي وآخرون", ["الفلاني, فلان", "التجريبي, عبد الله"]),
        ("فلان الفلاني، علان التجريبي", ["الفلاني, فلان", "التجريبي, علان"]),
        ("أبو تجريبي، عبد الله", ["أبو تجريبي, عبد الله"]),
        ("الفلاني، فلان علان", ["الفلاني, فلان علان"]),
        ("الفلاني، وليد؛ وزارة الأمثلة و التجارب", ["الفلاني, وليد", "وزارة الأمثلة و التجارب"]),
    ],
)
def test_lists_of_authors(written, names):
    assert list(map(str, parse_names(written, in_a_cell=True))) == names


@given(st.lists(st.sampled_from(["&", "amp;", "lt;", "gt;", "<", ">", "i", "/", " ", "e\u0301", "&#10;"]), max_size=8))
def test_cleaning_twice_changes_nothing(pieces):
    once = inline.plain_text("".join(pieces))
    assert inline.plain_text(once) == once
