import csv
import io
import re

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from discovery.formats import latex
from discovery.formats.entries import Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.formats.writers import EXPORTS
from discovery.records.names import Name
from discovery.records.record import WORK_TYPES, Record
from tests.discovery.formats.samples import TEXTS, read

PIECES = [*"aZé ع،,;.-–'\"`{}\\$%&#_~^=+@<>|()/\n٣", " and ", " و ", "--", "Jr.", "Sample", "University of", "ER  - ", "@book{", "&amp;", "<i>", "</i>", "<sub>", "</sub>", "et al.", " van", "III", "A."]  # fmt: skip
awkward = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
values = st.fixed_dictionaries(
    {
        "title": awkward.map("{}T".format),
        **dict.fromkeys(("abstract", "venue", "volume", "issue", "publisher", "source_id"), awkward),
        **dict.fromkeys(("edition", "place", "number", "article_number", "genre", "authority", "division"), awkward),
        "year": st.sampled_from(["", "2020", "1440", "1440/2018", "2020-03-14", "1440-09-02", "in press"]),
        **dict.fromkeys(("original_year", "venue_date", "accessed"), st.sampled_from(["", "1932", "2000-03-08"])),
        "eprint": st.sampled_from(["", "1907.99991"]),
        "type": st.sampled_from(["", *WORK_TYPES]),
        "degree": st.sampled_from(["", "MSc", "دكتوراه"]),
        "pages": st.sampled_from(["", "3", "3-9", "e12", "iv-x", "1-2, 7-9"]),
        "doi": st.sampled_from(["", "10.5555/a_b", "10.5555/(abc)12:3<45::x>2.0.co;2-#"]),
        "url": st.sampled_from(["", "https://example.org/a_b?c=%20&d=~#e"]),
        "language": st.sampled_from(["", "fr"]),
        "citations": st.sampled_from(["", "0", "42"]),
        **dict.fromkeys(("retracted", "fictional"), st.sampled_from(["", "yes"])),
    }
)
people = st.lists(st.builds(Name, awkward, awkward), max_size=3)
entries = st.builds(Entry, values, people, st.lists(awkward, max_size=3), editors=people, translators=people)


def exported(name, *records):
    return "".join(EXPORTS[name].write(records))


@pytest.mark.parametrize("name", EXPORTS)
@given(st.lists(entries, min_size=1, max_size=2))
def test_an_export_imports_again_unchanged(name, some):
    try:
        records = list(map(to_record, some))
    except BadRecord:
        reject()
    _kind, again, problems = read(exported(name, *records))
    assert (list(map(vars, again)), problems) == (list(map(vars, records)), [])


@pytest.mark.parametrize("name", EXPORTS)
def test_real_records_import_again_unchanged(name, shared_data):
    files = [*(shared_data / "exports").glob("*.[!j]*"), shared_data / "corpora/arabic_titles.jsonl.gz"]
    records = [record for path in files for record in read(path.read_bytes())[1]]
    assert len(records) > 800 and read(exported(name, *records))[1] == records


@pytest.mark.parametrize(
    ("content", "degree"),
    [
        ("@mastersthesis{a, title={T}}", "masters"),
        ("@phdthesis{a, title={T}}", "doctoral"),
        ("TY  - THES\nTI  - T\nM3  - Ph.D.\nER  - ", "doctoral"),
        ("TY  - THES\nTI  - T\nER  - ", ""),
        ("العنوان,النوع\nت,رسالة ماجستير", "masters"),
    ],
)
def test_a_thesis_keeps_its_degree_in_every_format(content, degree):
    [thesis] = read(content)[1]
    assert (thesis.type, thesis.degree) == ("thesis", degree)
    assert {read(exported(name, thesis))[1][0].degree for name in EXPORTS} == {degree}


def test_bibtex_keys_are_ascii_and_distinct():
    arabic = read(TEXTS["bibtex"])[1][1]
    keys = re.findall(r"^@\w+\{(.*),", exported("bibtex", arabic, arabic, Record("漢字")), re.MULTILINE)
    assert keys == ["alflany2019", "alflany2019-2", "work"]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "'="])
def test_a_cell_that_starts_like_a_formula_stays_text(start):
    cell = f"{start}SUM(1)"
    record = Record(cell, cell, (Name(cell),), venue=cell, keywords=(cell,), source_id=cell)
    _, row = csv.reader(io.StringIO(content := exported("csv", record)))
    assert [value for value in row if "SUM" in value] == [f"'{cell}"] * 6
    assert read(content)[1] == [record]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (
            r"M{\"u}ller, \c{C}elik, \v Simek, Garc\'{\i}a, Stra\ss e, {\O}re",
            "Müller, Çelik, Šimek, García, Straße, Øre",
        ),
        (
            r"{DNA} and $\beta$-cells in CO$_2$ --- ``a \textit{test}''",
            "DNA and β-cells in CO<sub>2</sub> — “a <i>test</i>”",
        ),
        (r"From $5 to $10, 20\% or 30%", "From $5 to $10, 20% or 30%"),
    ],
)
def test_latex_becomes_text(written, plain):
    assert latex.to_text(written) == plain


@given(st.text())
def test_text_survives_latex_and_holds_no_command_of_its_own(content):
    assert latex.to_text(written := latex.from_text(content)) == content
    assert set(re.findall(r"\\([A-Za-z]+)", written)) <= {f"text{name}" for name in ("backslash", "asciitilde", "asciicircum", "asciigrave", "braceleft", "braceright")}  # fmt: skip
