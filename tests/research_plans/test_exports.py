"""Word, PDF, LaTeX and the rest, read back as their programs would read them."""

import io
import re
import shutil
import subprocess
import zipfile
from urllib.parse import unquote

import docx
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from research_plans.citations import editor_text, styles
from research_plans.exports import gantt
from research_plans.exports.prose import Prose
from research_plans.exports.typeset import directions, latex, pdf
from research_plans.exports.typeset.blocks import Layout, Run, paragraphs
from research_plans.exports.typeset.word import body as word
from research_plans.outlines.templates import Page
from shamra import text
from tests.conftest import ARABIC_TOPIC, add_papers
from tests.research_plans.conftest import SONG, TRUE

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
HOSTILE = r'\input{/etc/passwd} #read("/etc/passwd") $x^2$ <b>50%</b> &amp; a_b'


def layout_of(markdown, rtl=True):
    blocks = Prose(rtl, styles.in_style([], styles.Setting()), {}).blocks(markdown)
    return Layout("T", rtl, Page(), "C", cover={"top": [], "title": [], "bottom": []}, blocks=blocks)


def xml_of(content, part="document"):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"word/{part}.xml"))


def text_of(extension, content):
    if extension == "docx":
        return "\n".join("".join(p.xpath(".//w:t/text()", namespaces=W)) for p in xml_of(content).iterfind(".//w:p", W))
    if extension == "pdf":
        return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages).split())
    return content.decode()


def export(plan, extension, **query):
    return plan.api.get(f"{plan.url}export.{extension}", query).content


@pytest.mark.parametrize(
    ("rtl", "written", "against"),
    [
        (True, "الأداة (استبانة) وبرنامج SPSS.", ["SPSS"]),
        (True, "في 2019-2023 بنسبة 23.5% من 40 طالبًا", ["2019-2023", "23.5%"]),
        (True, "برنامج SPSS (v26) وC++ (الإصدار الأخير)", ["SPSS (v26)", "C++"]),
        (True, "عند (α ≤ 0.05) في (CNN) (RNN)", ["α ≤ 0.05", "CNN", "RNN"]),
        (True, "قال «Ships are loud!» ثم سكت", ["Ships are loud!"]),
        (False, "The tool (استبانة الطلاب) and رؤية 2030.", ["استبانة الطلاب", "رؤية 2030"]),
    ],
)
def test_what_runs_against_the_paragraph(rtl, written, against):
    assert [run.text for run in directions.plain(written, rtl).runs if run.rtl != rtl] == against


def test_marks_hold_a_range_in_order_and_apart_from_the_next_figure():
    marked = "".join(run.text for run in directions.with_marks(directions.plain("في 2019-2023، 45", True)))
    assert marked.replace(directions.LRM, "<L>").replace(directions.RLM, "<R>") == "في <L>2019-2023<R>، 45"


def test_word_knows_each_direction():
    written = word.render(
        layout_of("**الأداة** (استبانة) وبرنامج SPSS.\n\n| المرحلة | الشهر |\n|---|---|\n| أ | 1–3 |\n\n1. بند")
    )
    root = xml_of(written)
    [paragraph] = root.xpath("//w:p[.//w:t='SPSS']", namespaces=W)
    looks = {
        run.findtext("w:t", namespaces=W): [etree.QName(e).localname for e in run[0]]
        for run in paragraph.findall("w:r", W)
    }
    assert paragraph.find("w:pPr/w:bidi", W) is not None
    assert (looks["الأداة"], looks["SPSS"], looks["."]) == (["b", "bCs", "rtl"], [], ["rtl"])
    assert root.xpath("//w:tbl[w:tblPr/w:bidiVisual]//w:t/text()", namespaces=W)[:2] == ["المرحلة", "الشهر"]
    assert root.xpath("//w:p[w:pPr/w:numPr]//w:t/text()", namespaces=W) == ["بند"]


def test_arabic_can_be_copied_out_of_the_pdf():
    sentence = "يتناول البحث أثر القراءة الحرة في تنمية مهارات الكتابة لدى الطلاب"
    copied = text_of("pdf", pdf.render(layout_of(sentence)))
    assert [word for word in sentence.split() if word not in copied] == []  # Their order is the reader's affair.


def test_a_gantt_chart_follows_the_table():
    def chart(*months):
        return gantt.of(layout_of("| P | M |\n|---|---|\n" + "\n".join(f"| x | {m} |" for m in months)).blocks[0])

    assert [bar for _, bar in chart("1–2", "٣").rows] == [[True, True, False], [False, False, True]]
    assert chart("1–36").columns[:2] == ["1", "3"] and chart("1–2", "later") is None


def test_a_word_file_has_a_cover_headings_contents_and_links(plan):
    plan.settled(f"{TRUE} [@{plan.song}] in [[the harbour]].")
    plan.send("patch", "", cover={"student": "A. Example"})
    content = export(plan, "docx")
    document, root = docx.Document(io.BytesIO(content)), xml_of(content)
    assert [p.text for p in document.paragraphs if p.style.name == "Heading 1"] == [
        s["title"] for s in plan.get()["sections"]
    ]
    assert document.core_properties.author == "A. Example" and "Prepared by\nA. Example" in text_of("docx", content)
    assert root.xpath("//w:instrText/text()", namespaces=W)[0].startswith(" TOC ") and "\nAbstract3\n" in text_of(
        "docx", content
    )
    assert "PAGE" in document.sections[0].footer._element.xml and len(document.tables) == 2
    assert "https://doi.org/10.5555/song" in [link.address for p in document.paragraphs for link in p.hyperlinks]
    blanks = root.xpath("//w:r[w:rPr/w:highlight]/w:t/text()", namespaces=W)
    assert {"[To be completed: the harbour]", "[To be completed: Supervisor]"} <= set(blanks)


@pytest.mark.parametrize("extension", ["docx", "pdf", "tex", "md"])
def test_the_statement_and_the_appendix_come_only_when_asked_for(plan, extension):
    plan.settled(f"{TRUE} [@{plan.song}].")
    plain, full = (
        text_of(extension, export(plan, extension, **asked)) for asked in ({}, {"statement": 1, "claims": "true"})
    )
    for words in ("Statement of AI use", SONG.partition("%")[2]):
        assert words in full and words not in plain


def test_a_style_is_switched_without_a_model_and_numbers_follow_the_text(plan, pages):
    plan.settled(f"Propeller noise halved the range [@{plan.fjords}]. [+@{plan.song}] saw less singing near ships.")
    plan.model.requests.clear()
    changed = plan.send("patch", "", style="ieee").json()
    assert (
        changed["sections"][1]["content"]
        == "Propeller noise halved the range [1]. Sample [2] saw less singing near ships."
    )
    assert [entry["formatted_plain"][:11] for entry in changed["references"]] == ["[1] B. Mock", "[2] A. Samp"]
    reply = pages.post(f"{plan.page}hand-in/", {"style": "vancouver", "download": "pdf"}, follow=True)
    assert "halved the range (1)." in text_of("pdf", reply.content) and plan.model.requests == []
    assert (
        set(re.findall(r"\\cited\{(\w+)\}", export(plan, "tex").decode()))
        == set(re.findall(r"@\w+\{(\w+),", export(plan, "bib").decode()))
        == {"mock2022", "sample2020"}
    )
    assert export(plan, "ris").count(b"ER  -") == 2


@pytest.mark.database
def test_a_reference_can_be_corrected_but_not_made_another_work(plan):
    plan.settled(f"{TRUE} [@{plan.song}].")
    fixed = {"authors": ["أبو تجريبي، عبد الله"], "year": "1440", "title": "Other", "doi": "10.5555/other"}
    assert plan.send("patch", f"evidence/{plan.song}", **fixed).status_code == 200
    [entry] = plan.get()["references"]
    assert (
        entry["formatted_plain"]
        == "أبو تجريبي, عبد الله. (1440 AH). Whale song under shipping noise. https://doi.org/10.5555/song"
    )
    assert plan.section()["citations"][0]["verdict"] == "supported"
    assert "four digits" in plan.send("patch", f"evidence/{plan.song}", year="soon").json()["message"]


@pytest.fixture
def hostile(plan):
    add_papers(
        {"title": f"Whales {HOSTILE}", "authors": ["{\\bye}"], "year": 2020, "url": "https://example.org/a_b%20}\\x#y"}
    )
    paper = plan.api.get("/api/v1/papers/", {"q": "passwd"}).json()["results"][0]["paper_id"]
    key = plan.post("evidence", paper_id=int(paper)).json()["key"]
    plan.edit(f"Said {HOSTILE}\x07\x1b [@{key}].\n\n- [x] {HOSTILE}\n\n### {HOSTILE}\n\nوالنسبة 23.5% في [[{HOSTILE}]]")
    plan.send("patch", "design", title=f"{ARABIC_TOPIC} {HOSTILE}")
    plan.send("patch", "", cover={"student": HOSTILE})
    return plan


@pytest.mark.database
def test_commands_and_markup_stay_text(hostile):
    for extension in ("docx", "pdf"):
        written = text_of(extension, export(hostile, extension))
        assert r'Said \input{/etc/passwd} #read("/etc/passwd")' in written and "root:" not in written
        assert (
            "<b>50%</b> & a_b" in written
            and "Whales " + HOSTILE.replace("$x^2$ <b>50%</b> &amp;", "x² 50% &") in written
        )
    assert not re.search(r"\\(input|bye)", export(hostile, "tex").decode())
    name = unquote(hostile.api.get(f"{hostile.url}export.docx")["Content-Disposition"])
    assert name.startswith(f"attachment; filename*=utf-8''{'-'.join(ARABIC_TOPIC.split()[:3])}") and name.endswith(
        ".docx"
    )


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_the_latex_compiles(hostile, tmp_path):
    (tmp_path / "plan.tex").write_bytes(export(hostile, "tex", statement=1, claims=1))
    for _pass in range(2):
        done = subprocess.run(
            ["xelatex", "-halt-on-error", "plan.tex"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stdout[-1500:]
    assert r"Said \input{/etc/passwd}" in text_of("pdf", (tmp_path / "plan.pdf").read_bytes())


PIECES = [
    "\n",
    "\n\n",
    " ",
    "  ",
    "- ",
    "1. ",
    "> ",
    "### ",
    "|",
    "|---|",
    "**",
    "*",
    "[[",
    "]]",
    "(",
    ")",
    "«",
    "»",
    "\\",
    "{",
    "}",
]
PIECES += ["Word", "كلمة", "12", "-", "%", "،", "\x0b", "\u202e", "&", "#"]
markdown = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


@given(markdown, st.booleans())
def test_directions_lose_no_character(written, rtl):
    line = directions.paragraph([Run(written)], rtl)
    assert line.text.split() == text.printable(written).split()
    assert (
        re.sub("[\u200e\u200f\u202a-\u202c]", "", "".join(run.text for run in directions.with_marks(line))) == line.text
    )


@settings(max_examples=60)
@given(markdown, st.booleans())
@pytest.mark.slow
def test_any_section_can_be_written_in_every_format(written, rtl):
    layout = layout_of(editor_text.from_editor(written, {}), rtl)
    words = [word for block in layout.blocks for line in paragraphs(block) for word in text.words(line.text)]
    assert set("".join(words)) <= set(text.fold(text_of("docx", word.render(layout))))
    assert pdf.render(layout).startswith(b"%PDF")
    braces = re.sub(r"\\.", "", latex.render(layout))
    assert braces.count("{") == braces.count("}")
