"""Writes the paragraphs of a Word file, with their links, formulas, footnotes and citation fields."""

from itertools import count, groupby
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Layout, Paragraph, Run
from research_plans.exports.typeset.directions import LRM, RLM
from research_plans.exports.typeset.word import formulas, parts, setup
from research_plans.exports.typeset.word.elements import close_field, open_field, put

STYLES = {"section": "Heading1", "subsection": "Heading2", "quote": "Quote", "note": "Note", "caption": "Caption"}
STYLES |= {
    "reference": "Bibliography",
    "title": "Title",
    "cover": "Cover",
    "body": "Normal",
    "footnote": "FootnoteText",
}


class Paragraphs:
    def __init__(self, document: Any, layout: Layout) -> None:
        self.layout, self.main = layout, document.part
        self.notes = parts.add_footnotes(document, layout.rtl)
        self.headings, self.note_numbers = count(1), count(1)

    def open(self, parent: Any, style: str, rtl: bool) -> Any:
        """Adds a paragraph, and returns the element that holds its properties."""
        props = put(put(parent, "p"), "pPr")
        put(props, "pStyle", val=style)
        if rtl or self.layout.rtl:
            put(props, "bidi", **({} if rtl else {"val": 0}))
        return props

    def write(self, parent: Any, line: Paragraph, style: str = "", opens: str = "") -> Any:
        """`opens` is the instruction of a field that starts with this paragraph, which the caller closes."""
        style = style or STYLES[line.role]
        props = self.open(parent, style, line.rtl)
        written = props.getparent()
        if opens:
            open_field(written, opens)
        if number := line.is_heading and next(self.headings):
            put(written, "bookmarkStart", id=number, name=f"_Toc{number}")
        if line.role == "footnote":
            put(self._mark(written, line.rtl), "footnoteRef")
            self.run(written, Run(" ", rtl=line.rtl), style)
        if line.label:
            self.run(written, Run(line.label, rtl=line.rtl), style)
            put(put(written, "r"), "tab")
        fields = self.layout.fields
        for citation, group in groupby(directions.with_marks(line), key=lambda run: run.citation):
            runs = list(group)
            if fields and citation:
                open_field(written, fields.citation(citation, "".join(run.text for run in runs)))
            for run in runs:
                self.run(written, run, style)
            if fields and citation:
                close_field(written)
        if number:
            put(written, "bookmarkEnd", id=number)
        return props

    def run(self, parent: Any, run: Run, style: str) -> None:
        if run.formula and not run.display and (line := formulas.as_text(run.formula)):
            # Within Arabic, the marks hold it together from left to right.
            before, after = ([Run(mark, rtl=mark == RLM) for mark in marks * run.rtl] for marks in (LRM, LRM + RLM))
            for piece in (*before, *line, *after):
                self._text(parent, piece, style)
        elif run.formula:
            formulas.write(parent, run.formula, display=run.display)
        elif run.note:
            number = next(self.note_numbers)
            put(self._mark(parent, run.rtl), "footnoteReference", id=number)
            self.write(put(self.notes.element, "footnote", id=number), run.note)
        elif run.breaks:
            put(put(parent, "r"), "br")
        else:
            self._text(parent, run, style)

    def _mark(self, parent: Any, rtl: bool) -> Any:
        mark = put(parent, "r")
        put(props := put(mark, "rPr"), "rStyle", val="FootnoteReference")
        if rtl:
            put(props, "rtl")
        return mark

    def _text(self, parent: Any, run: Run, style: str) -> None:
        if run.link:
            part = self.notes if style == "FootnoteText" else self.main
            parent = put(parent, "hyperlink")
            parent.set(qn("r:id"), part.relate_to(run.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        written, page = put(parent, "r"), self.layout.page
        props = put(written, "rPr")
        if run.link:
            put(props, "rStyle", val="Hyperlink")
        for tag in (*("b", "bCs") * run.bold, *("i", "iCs") * run.italic, *("rtl",) * run.rtl):
            put(props, tag)
        if run.figure:
            put(props, "rFonts", ascii=page.font_ar, hAnsi=page.font_ar)
            put(props, "sz", val=round(2 * setup.STYLES[style][1] * page.size_ar))
        if run.blank:
            put(props, "highlight", val="yellow")
        if run.script:
            put(props, "vertAlign", val="superscript" if run.script == "sup" else "subscript")
        content = put(written, "t")
        content.text = run.text
        content.set(qn("xml:space"), "preserve")
