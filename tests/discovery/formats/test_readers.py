import datetime
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.formats import files, readers
from discovery.formats.errors import BadFile
from shamra import stored, text
from tests import fakes
from tests.discovery.formats.samples import EXPECTED, TEXTS, facts, read, workbook


def zipped(*contents, name="file"):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(name + "x" * number, content)
    return file.getvalue()


SAVED = {
    "plain": str.encode,
    "marked": lambda content: content.encode("utf-8-sig"),
    "utf-16": lambda content: content.encode("utf-16"),
    "utf-16 unmarked": lambda content: content.encode("utf-16-be"),
    "windows-1256": lambda content: text.western_digits(content).encode("cp1256"),
    "crlf": lambda content: content.replace("\n", "\r\n").encode(),
    "cr": lambda content: content.replace("\n", "\r").encode(),
    "no last line end": lambda content: content.strip().encode(),
    "empty lines": lambda content: f"\n\n{content}\n\n".encode(),
    "gzip": lambda content: gzip.compress(content.encode()),
    "zip": zipped,
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", TEXTS)
def test_every_format_reads_the_same_however_it_was_saved(name, saved):
    found, records, faults = read(SAVED[saved](TEXTS[name]))
    assert (found, facts(records), faults) == (name, EXPECTED, [])


@pytest.mark.parametrize("name", TEXTS)
def test_any_letter_case(name):
    assert [record.title for record in read(TEXTS[name].lower())[1]] == [work[0].lower() for work in EXPECTED]


@pytest.mark.parametrize("name", TEXTS)
def test_a_record_may_lie_across_the_blocks_that_are_read(name, monkeypatch):
    monkeypatch.setattr(files.Text, "blocks", files.Text.lines)
    assert facts(read(TEXTS[name])[1]) == EXPECTED


def test_windows_1252_is_told_from_arabic():
    title = "L’élève à l’école: “Größe” – ação"
    assert read(f"title\n{title}".encode("cp1252"))[1][0].title == title


def test_a_workbook_gives_every_sheet_that_has_titles():
    english = [
        ["Notes"],
        [],
        ["Title", "Authors", "Year", "Pages"],
        ["One", "Sample A., Mock B.", 2020.0, datetime.date(2026, 3, 9)],
        [None, "Mock, B."],
    ]
    found, records, faults = read(
        workbook([["Read me"]], english, [["العنوان", "تاريخ النشر"], ["اثنان", datetime.date(2019, 1, 2)]])
    )
    assert [(r.title, len(r.authors), r.year, r.pages) for r in records] == [
        ("One", 2, 2020, ""),
        ("اثنان", 0, 2019, ""),
    ]
    assert (found, faults) == ("xlsx", [(4, "field_is_date"), (5, "no_title")])


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("أثر القراءة في التحصيل", "cp1256"), ("Reading in São Paulo", "cp1252"), ("A study of 10μm", "utf-8")],
)
@pytest.mark.parametrize("before", [0, 5000])
def test_the_only_letters_outside_ascii_may_come_last(title, encoding, before):
    content = "title\n" + "Reading for pleasure in the primary school\n" * before + title
    assert list(files.lines_of(io.BytesIO(content.encode(encoding))))[-1] == title


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_the_sample_that_decides_the_encoding_splits_no_character(encoding, shift):
    content = "title\n" + "x" * shift + "أثر القراءة في التحصيل 😀\n" * 2000
    assert "".join(files.lines_of(io.BytesIO(content.encode(encoding)))) == content


def test_a_stray_byte_late_in_a_utf8_file_costs_only_its_record():
    _, records, faults = read(("title\n" + "أثر القراءة في التحصيل\n" * 500).encode() + b"Caf\xe9")
    assert (len(records), faults) == (500, [(502, "bad_bytes")])


@pytest.mark.parametrize(
    "entry",
    [
        "@book{title={A}, year=2020}",
        '@string{y = "20"}\n@book{a, title={A}, year=y # "20"}',
        "% @book{old, title={Old}}\n@book{a,\n% Checked, twice\ntitle={A}, year=2020}",
        "@book{a, title={A}\n year={2020}}",
        "@book{a, title={A},, year={2020}}",
        "@book{a, title={A}, abstract={As\n@name (2019) said}, year=2020}",
        "@book(z, title={A}, title={Again}, year=2020)",
    ],
)
def test_irregular_bibtex_is_read_whole(entry):
    _, records, faults = read(entry + "\n@book{z, title={B}, year=2021}")
    assert ([(record.title, record.year) for record in records], faults) == ([("A", 2020), ("B", 2021)], [])


def test_headings_that_name_a_language_or_number_the_authors():
    [record] = read("عنوان البحث باللغة العربية,Title in English,Author 1,Author 2\nأثر,Effect,Sample A,Mock B")[1]
    assert (record.title, [author.family for author in record.authors]) == ("أثر", ["Sample", "Mock"])


def test_numbers_as_sheets_show_them():
    [record] = read(
        "title;year;volume;issue;page start;page end;cited by\nA;2020,0;1.2E+01;３;7.0;9.0;1.234\nTotal;;12"
    )[1]
    assert (record.year, record.volume, record.issue, record.pages, record.citations) == (2020, "12", "3", "7-9", 1234)


@pytest.mark.parametrize("name", TEXTS)
def test_text_copied_from_a_chat_or_a_word_processor(name):
    content = TEXTS[name] if name == "endnote-xml" else f"```{name}\n{TEXTS[name]}```"
    content = content.replace("TI  - ", "TI\xa0 – ").replace("\nTI ", "\nTI\xa0").removesuffix("```" * (name == "nbib"))
    assert facts(read(content)[1]) == EXPECTED


def test_a_one_record_file_with_a_mark_and_an_empty_tag():
    [record] = read("TY  - JOUR\nTI  - One\nIS  - 4\nSP  -\nER  - \n".encode("utf-8-sig"))[1]
    assert (record.title, record.issue, record.pages) == ("One", "4", "")


@pytest.mark.parametrize(
    ("content", "faults"),
    [
        ("TY  - JOUR\nTI  - A\nER  -\nTY  - JOUR\nAU  - Sample\nER  -\nTY  - JOUR\nTI  - B\nER  -", [(4, "no_title")]),
        ("TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B", [(3, "cut_short")]),
        ("@book{a, title={A}}\n@book{x, title={Open,\n year={2020}\n@book{b, title={B}}", [(2, "bad_bibtex")]),
        ("@book{a, title={A}} @book{b, title={B}}\n@book{x, title={X} oops}", [(2, "bad_bibtex")]),
        ("PMID- 1\nTI  - A\n\nPMID- 2\nDP  - 2020\n\nPMID- 3\nTI  - B", [(4, "no_title")]),
        ("PT J\nTI A\nER\nPT J\nPY 2020\nER\nPT J\nTI B\nER", [(4, "no_title")]),
        ("<xml><record><titles><title>A</title></titles></record>\n<record><titles></record>\n<record><titles><title>B</title></titles></record>", [(2, "bad_xml")]),
        ('[\n{"title": "A"},\n{"title": oops},\n{"title": "B", "note": "} {"},\n{"title": "Cut', [(3, "bad_json"), (5, "bad_json")]),
        ('{"count": 2, "results": [{"title": "A"}, {"title": "B"}], "next": null}', []),
        ('title,year\nA,2020\n"Open,2020\nB,soon\nToo,2020,many', [(3, "open_quote"), (4, "field_dropped"), (5, "extra_cells")]),
        ('title,abstract\nA,"Two\nlines"\n????? ???,x\ntitle,abstract\nB,"A "bare" quote"', [(4, "lost_letters")]),
        ('[\n{"title": "Open",\n{"title": "A"},\n{"title": "B"}\n]', [(2, "bad_json")]),
        ('{\n"title": "My list",\n"items": [{"title": "A"}, {"title": "B"}]}', []),
        ('title\tjournal\tyear\nA\t"\t2019\nB\t"\t2020', []),
        ("@book\n{a, title={A}}, @book{b, year={2020}}, title={B}}", []),
        ("DOI,Title\n10.5555/a,A\n10.5555/b,B", []),
        ("TY  - JOUR\nAB  - More\nER - visits\n\u200fTI  - A\nER  -\nPMID- 1\nTI  - C\nTY  - JOUR\nTI  - B\nER  -", [(6, "joined_formats")]),
        ("@book{a, title={A}}\n@book{b, title={B}}\nTY  - JOUR\nTI  - C\nER  -", [(3, "joined_formats")]),
        (workbook([["Title"], ["A"], ["B"]], [["Name", "Year"], ["C", 1], ["D", 2]]), [(None, "sheet_skipped")]),
        ("title,year\nA,in press\nB,n.d.", []),
    ],
    ids=lambda value: "" if isinstance(value, list) else str(value)[:12],
)  # fmt: skip
def test_a_bad_record_is_reported_with_its_line_and_the_others_are_kept(content, faults):
    _, records, found = read(content)
    assert ([record.title for record in records], found) == (["A", "B"], faults)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b" \n", "file_empty"),
        (b"Dear colleague, here is my list.", "unknown_format"),
        (b"Name,Authors,Year\nA,B,2020", "no_title_column"),
        (workbook([["Name", "Year"], ["A", 2020]]), "no_title_column"),
        (workbook([["Title"], ["A"]])[:-200], "file_damaged"),
        (b"%PDF-1.7", "document"),
        (b"<!DOCTYPE html><html>Sign in</html>", "document"),
        (zipped("", name="word/document.xml"), "document"),
        (zipped("a", "b"), "archive"),
        (b"\xd0\xcf\x11\xe0", "old_excel"),
        (b'<?xml version="1.0"?><PubmedArticleSet/>', "other_xml"),
        ("title\nСвободное чтение в школе".encode("cp1251"), "unknown_encoding"),
        ("title\nالتعليم في المدارس".encode("iso8859_6"), "unknown_encoding"),
        ("title\nأثر القراءة\n".encode() + "التعليم في المدارس والجامعات\n".encode("cp1256"), "unknown_encoding"),
        (b"TY  - JOUR\nTI  - A\nER  -\n" * 2 + "TY  - JOUR\nTI  - C".encode("utf-16"), "unknown_encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(content, code):
    with pytest.raises(BadFile) as refusal:
        read(content)
    assert refusal.value.code == code


@pytest.mark.parametrize("name", [*TEXTS, "xlsx"])
def test_too_many_records_are_refused_before_any_is_read(name, monkeypatch):
    content = (
        workbook([["Title"], ["A"], ["B"]])
        if name == "xlsx"
        else TEXTS[name].replace("@string", "%").replace("@comment", "%").encode()
    )
    monkeypatch.setattr(readers, "MOST_RECORDS", 2)
    assert readers.open_file(io.BytesIO(content)).total == 2
    monkeypatch.setattr(readers, "MOST_RECORDS", 1)
    with pytest.raises(BadFile, match="500,000"):
        readers.open_file(io.BytesIO(content))


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, zipped, lambda content: zipped(content, name="xl/workbook.xml")]
)
def test_the_size_limit_counts_what_is_unpacked(pack, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 1000)
    with pytest.raises(BadFile, match="200 MB"):
        read(pack(b"title\n" + b"a" * 1000))


def test_xml_entities_are_never_expanded_or_fetched():
    server = fakes.OpenAlex()
    record = "<xml><record><titles><title>&e;</title></titles></record></xml>"
    for declaration in ('<!ENTITY e "expanded">', f'<!ENTITY e SYSTEM "{server.url}">'):
        for content in (
            xml := f"<!DOCTYPE xml [{declaration}]>{record}",
            xml.encode("utf-16"),
            zipped(xml, name="xl/workbook.xml"),
        ):
            with pytest.raises(BadFile, match="entities"):
                read(content)
    assert read(f'<!DOCTYPE xml SYSTEM "{server.url}">{record}')[1:] == ([], [(1, "bad_xml")])
    server.close()
    assert server.requests == []


def test_bibtex_macros_cannot_multiply():
    doubling = "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(60))
    [record] = read(f'@string{{m0 = "ha"}}\n{doubling}@book{{k, title = m60}}')[1]
    assert len(record.title) == 1000


@given(st.sampled_from(list(TEXTS)), st.lists(st.tuples(st.integers(0, 900), st.integers(0, 30), st.text('{}[]"<>&\\@,;=#\n\x00 -aع', max_size=5)), max_size=4))  # fmt: skip
def test_a_damaged_file_gives_storable_records_or_a_named_cause(name, edits):
    content = TEXTS[name]
    for at, length, inserted in edits:
        content = content[:at] + inserted + content[at + length :]
    try:
        records = read(content)[1]
    except BadFile as refusal:
        assert refusal.message
    else:
        assert all(
            record.title and "\\u0000" not in json.dumps(stored.dump(record)).replace("\\\\", "") for record in records
        )


def test_real_exports(shared_data):
    expected = json.loads((shared_data / "exports/expected.json").read_text(encoding="utf-8"))
    for name, wanted in expected.items():
        found, records, faults = read((shared_data / "exports" / name).read_bytes())
        first = {
            "title": records[0].title,
            "year": records[0].year,
            "first_author_family": records[0].authors[0].family,
        }
        assert (found, len(records), first, faults) == (wanted["format"], wanted["count"], wanted["first"], []), name
    assert len(expected) == 20
