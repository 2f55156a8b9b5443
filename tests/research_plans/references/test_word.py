"""Footnotes in the typeset files, Zotero's fields, and what Word demands of a file."""

import io
import json
import re
import subprocess
import zipfile

import pytest
from django.core.management import call_command
from lxml import etree

from research_plans.citations.styles import engine
from tests.conftest import add_papers
from tests.research_plans.conftest import TOPIC, TRUE
from tests.research_plans.test_exports import W, export, text_of, xml_of

LAW = {
    "title": "المتعلق بحماية الحيتان",
    "type": "statute",
    "number": "09-03",
    "year": "2009-02-25",
    "venue": "الجريدة الرسمية",
}
BOOK = {"title": "Moss & <i>Exemplum</i> \"fictum\"", "type": "book", "authors": ["van Filler, Cara, III", "et al."], "translators": ["Mock, Ben"], "year": 2004}  # fmt: skip


@pytest.fixture
def cited(plan):
    add_papers(LAW, BOOK)
    found = (plan.api.get("/api/v1/papers/", {"type": kind}).json()["results"][0] for kind in ("statute", "book"))
    law, book = (plan.post("evidence", paper_id=int(paper["paper_id"])).json()["key"] for paper in found)
    plan.settled(
        f"{TRUE} [@{plan.song}] (p. 4). [+@{plan.song}] saw $x^2$ more [@{book}; @{law}].\n\n"
        f"| A | B |\n|---|---|\n| نص القانون [@{law}] (المادة 7) | 10<sup>x</sup><br>two |\n\n1. Item [@{book}]"
    )
    return plan


def test_notes_are_real_footnotes_in_every_file(cited, pages):
    cited.send("patch", "", style="footnotes")
    word = export(cited, "docx", claims=1)
    marks = xml_of(word).xpath("//w:footnoteReference/@w:id", namespaces=W)
    notes = xml_of(word, "footnotes").xpath("w:footnote[not(@w:type)]", namespaces=W)
    assert marks == [note.get(f"{{{W['w']}}}id") for note in notes] == ["1", "2", "3", "4", "5"]
    written = [
        re.sub("[\u200e\u200f]", "", "".join(note.itertext(f"{{{W['w']}}}t", with_tail=False))).strip()
        for note in notes
    ]
    assert written[3] == "المادة 7 من القانون رقم 09-03، المرجع السابق." and written[0].startswith("A. Sample, ")
    assert [bool(note.xpath("w:p/w:pPr/w:bidi[not(@w:val)]", namespaces=W)) for note in notes] == [False] * 3 + [
        True,
        False,
    ]
    assert "Legislation" in text_of("docx", word) and "Sample, Whale Song" in text_of("pdf", export(cited, "pdf"))
    assert (
        len(re.findall(r"\\(?:latin|arabic)note\{", export(cited, "tex").decode().partition("begin{document}")[2])) == 5
    )
    page = pages.get(cited.page).text
    assert re.findall(r'<li id="note-(\d)"', page) == marks
    ids = re.findall(r'id="(citation-\d+)"', page)
    assert len(ids) == len(set(ids)) == len(cited.section()["citations"])


@pytest.mark.parametrize("style", ["apa", "ieee", "footnotes", "mla"])
def test_pandoc_reads_the_fields_back_as_the_same_works(cited, style):
    references = cited.send("patch", "", style=style).json()["references"]
    word = export(cited, "docx", fields="zotero")

    def read(form):
        command = [engine._program(), "--from=docx+citations", f"--to={form}", "--standalone"]
        return subprocess.run(command, input=word, capture_output=True, check=True).stdout.decode()

    works = {
        re.sub("</?i>", "", work["title"]).replace("“", '"').replace("”", '"'): work
        for work in json.loads(read("csljson"))
    }
    assert set(works) == {entry["title"] for entry in references}
    song, law, book = works["Whale song under shipping noise"], works[LAW["title"]], works['Moss & Exemplum "fictum"']
    assert (song["DOI"], song["author"], law["type"], law["number"]) == ("10.5555/song", [{"family": "Sample", "given": "A."}], "legislation", "09-03")  # fmt: skip
    assert book["author"][0] == {"family": "Filler", "given": "Cara", "non-dropping-particle": "van", "suffix": "III"}
    order = re.findall(r'"citationId":"(\w+)"', read("json"))
    assert order == [work["id"] for work in (song, song, book, law, law, book)]
    properties = zipfile.ZipFile(io.BytesIO(word)).read("docProps/custom.xml")
    preferences = etree.fromstring("".join(etree.fromstring(properties).itertext()))
    assert preferences.find("style").get("id").startswith("http://www.zotero.org/styles/")
    assert preferences.find("prefs/pref[@name='noteType']").get("value") == str(int(style == "footnotes"))


def test_each_field_is_closed_and_shows_what_it_says_it_shows(cited):
    word = export(cited, "docx", fields="zotero")
    opened, seen = [], []
    for element in xml_of(word).iter():
        kind, name = element.get(f"{{{W['w']}}}fldCharType"), etree.QName(element).localname
        if kind == "begin":
            opened.append(["", ""])
        elif kind == "end":
            seen.append(opened.pop())
        elif opened and name in ("instrText", "t"):
            opened[-1][name == "t"] += element.text
    citations = [
        (json.loads(code.partition("CSL_CITATION")[2]), shown) for code, shown in seen if "ZOTERO_ITEM" in code
    ]
    assert not opened and [citation["properties"]["plainCitation"] for citation, _ in citations] == [
        shown for _, shown in citations
    ]
    assert [citation["citationItems"][0].get("locator") for citation, _ in citations] == ["4", None, None, "7", None]
    assert citations[1][1] == "(2020)" and citations[1][0]["citationItems"][0]["suppress-author"]
    [listing] = (shown for code, shown in seen if "ZOTERO_BIBL" in code)
    assert all(word in listing for word in ("Whale song", "Exemplum", "الحيتان"))
    assert b"ZOTERO" not in zipfile.ZipFile(io.BytesIO(export(cited, "docx"))).read("word/document.xml")
    assert cited.api.get(f"{cited.url}export.docx", {"fields": "endnote"}).status_code == 400


# The order of children in ECMA-376's schema, as far as it concerns elements that a writer of plans could use.
SEQUENCES = {
    "p": "pPr *",
    "r": "rPr *",
    "pPr": "pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs bidi snapToGrid spacing ind contextualSpacing jc textDirection outlineLvl rPr sectPr",
    "rPr": "rStyle rFonts b bCs i iCs caps smallCaps strike color spacing kern position sz szCs highlight u shd vertAlign rtl cs lang",
    "tbl": "tblPr tblGrid tr",
    "tblPr": "tblStyle bidiVisual tblW jc tblInd tblBorders shd tblLayout tblCellMar tblLook",
    "tblBorders": "top left bottom right insideH insideV",
    "tblCellMar": "top left bottom right",
    "tr": "trPr tc",
    "tc": "tcPr *",
    "tcPr": "tcW gridSpan tcBorders shd tcMar vAlign",
    "numPr": "ilvl numId",
    "sectPr": "headerReference footerReference footnotePr type pgSz pgMar pgNumType cols titlePg bidi rtlGutter docGrid",
    "style": "name basedOn next link uiPriority qFormat pPr rPr",
    "styles": "docDefaults latentStyles style",
    "lvl": "start numFmt lvlText lvlJc pPr rPr",
    "numbering": "abstractNum num",
    "settings": "zoom embedTrueTypeFonts defaultTabStop footnotePr endnotePr compat",
    "body": "* sectPr",
}  # fmt: skip


@pytest.mark.parametrize("style", ["apa", "footnotes"])
def test_elements_keep_the_schemas_order_and_word_is_asked_to_update_nothing(cited, style):
    cited.send("patch", "", style=style)
    word = export(cited, "docx", fields="zotero", statement=1, claims=1)
    for part in ("document", "footnotes", "styles", "numbering", "settings"):
        root = xml_of(word, part)
        assert not root.xpath("//w:updateFields | //@w:dirty", namespaces=W)
        for element in root.iter(*(f"{{{W['w']}}}{name}" for name in SEQUENCES)):
            order = SEQUENCES[etree.QName(element).localname].split()
            names = [etree.QName(child).localname for child in element]
            places = [order.index(name if name in order else "*") for name in names]
            assert places == sorted(places), names
            assert "Pr" not in element.tag or len(names) == len(set(names)), names


def test_notes_stay_in_step_in_a_preview_and_for_a_reader(cited, pages, client):
    cited.send("patch", "", style="footnotes")
    cited.settled(f"Later [@{cited.song}] (p. 9).", "problem_statement")
    address = cited.post("links", role="reader").json()["url"]
    assert re.findall(r'<li id="note-(\d)"', client.get(address).text) == list("123456")
    draft = {"markdown": f"Only [@{cited.song}] (p. 2).", "version": cited.section("problem_statement")["version"]}
    preview = cited.post("sections/problem_statement/preview", **draft).json()["content"]
    assert preview.startswith("Only.[^6]") and preview.endswith("2.")


def test_the_command_writes_footnotes_as_fields(unwritten, tmp_path):
    options = ["--mode", "evidence", "--style", "footnotes", "--fields", "zotero", "--out", str(tmp_path / "plan.docx")]
    call_command("plan", TOPIC, *options)
    assert b"ZOTERO_ITEM" in zipfile.ZipFile(tmp_path / "plan.docx").read("word/footnotes.xml")
