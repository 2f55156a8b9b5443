"""Writes the body of a Word file: the cover, the table of contents and the blocks."""

import io
from collections.abc import Sequence
from itertools import count
from typing import Any

from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Block, Gantt, Layout, Listing, Paragraph, Run, Table
from research_plans.exports.typeset.word import parts, setup
from research_plans.exports.typeset.word.elements import close_field, open_field, put, put_field, twips
from research_plans.exports.typeset.word.paragraphs import Paragraphs


def render(layout: Layout, pages: Sequence[int] = ()) -> bytes:
    """`pages` says where each heading is expected to fall, until Word works that out."""
    document = setup.new_document(layout)
    ending = document.element.body.sectPr
    writer = _Writer(document, layout)
    writer.cover()
    writer.contents(pages)
    for at, block in enumerate(layout.blocks):
        writer.block(block, new_page=at == 0)
    writer.body.append(ending)
    if layout.fields:
        parts.add_properties(document, layout.fields.properties)
    document.save(written := io.BytesIO())
    return written.getvalue()


class _Writer:
    def __init__(self, document: Any, layout: Layout) -> None:
        self.body, self.layout = document.element.body, layout
        self.paragraphs = Paragraphs(document, layout)
        self.numbering = document.part.numbering_part.element
        self.numbering.clear()
        self.lists = count(1)
        self.references = [
            block for block in layout.blocks if isinstance(block, Paragraph) and block.role == "reference"
        ]

    def cover(self) -> None:
        # LibreOffice ignores a page's vertical alignment, so the gaps are estimated, at 1.2 cm a line.
        page, cover = self.layout.page, self.layout.cover.values()
        used = 1.2 * sum(1 + len(line.text) // 45 for fields in cover for lines in fields for line in lines)
        spare = max(1.0, setup.PAPERS[page.paper][1] - page.margin_top - page.margin_bottom - used - 2.5)
        for place, fields in self.layout.cover.items():
            for at, lines in enumerate(fields):
                gap = {"top": (0, 0), "title": (spare * 0.55, 0.7), "bottom": (spare * 0.45, 0.4)}[place][at > 0]
                paragraphs = [self.paragraphs.write(self.body, line) for line in lines]
                put(paragraphs[0], "spacing", before=twips(gap))

    def contents(self, pages: Sequence[int]) -> None:
        title = directions.plain(self.layout.contents, self.layout.rtl)
        put(self.paragraphs.write(self.body, title, "TOCHeading"), "pageBreakBefore")
        headings = [block for block in self.layout.blocks if isinstance(block, Paragraph) and block.is_heading]
        for number, heading in enumerate(headings, start=1):
            entry = self.paragraphs.open(
                self.body, "TOC1" if heading.role == "section" else "TOC2", self.layout.rtl
            ).getparent()
            if number == 1:
                open_field(entry, r'TOC \o "1-2" \h \z')
            link = put(entry, "hyperlink", anchor=f"_Toc{number}")
            for run in directions.with_marks(heading):
                self.paragraphs.run(link, run, "TOC1")
            put(put(link, "r"), "tab")
            put_field(link, rf"PAGEREF _Toc{number} \h", "".join(map(str, pages[number - 1 : number])))
            if number == len(headings):
                close_field(entry)

    def block(self, block: Block, *, new_page: bool = False) -> None:
        match block:
            case Paragraph():
                listing = self.layout.fields.bibliography if self.layout.fields and self.references else ""
                props = self.paragraphs.write(
                    self.body, block, opens=listing and listing * (block is self.references[0])
                )
                if listing and block is self.references[-1]:
                    close_field(props.getparent())
                if new_page or block.new_page:
                    put(props, "pageBreakBefore")
            case Listing():
                self.listing(block, 0)
            case Table():
                self.table(block)
            case Gantt():
                self.gantt(block)

    def listing(self, listing: Listing, depth: int) -> None:
        number, indent = next(self.lists), 567 * (depth + 1)
        definition = put(self.numbering, "abstractNum", abstractNumId=number)
        self.numbering.insert(0, definition)  # All definitions come before their uses.
        level = put(definition, "lvl", ilvl=0)
        put(level, "start", val=listing.start or 0)
        put(level, "numFmt", val="bullet" if listing.start is None else "decimal")
        put(level, "lvlText", val="•" if listing.start is None else "%1.")
        put(level, "lvlJc", val="left")
        put(put(level, "pPr"), "ind", left=indent, hanging=397)
        put(put(self.numbering, "num", numId=number), "abstractNumId", val=number)
        for at, block in (placed for item in listing.items for placed in enumerate(item)):
            if isinstance(block, Listing):
                self.listing(block, depth + 1)
            elif at:
                put(self.paragraphs.write(self.body, block, "ListParagraph"), "ind", left=indent)
            else:
                numbered = put(self.paragraphs.write(self.body, block, "ListParagraph"), "numPr")
                put(numbered, "ilvl", val=0)
                put(numbered, "numId", val=number)

    def grid(self, shares: Sequence[float], rows: int, padding: int) -> list[list[Any]]:
        """Adds an empty table, and returns its cells by row."""
        widths = [round(share * setup.text_width(self.layout)) for share in shares]
        table = put(self.body, "tbl")
        props, columns = put(table, "tblPr"), put(table, "tblGrid")
        if self.layout.rtl:
            put(props, "bidiVisual")
        put(props, "tblW", w=sum(widths), type="dxa")
        put(props, "tblLayout", type="fixed")
        borders, margins = put(props, "tblBorders"), put(props, "tblCellMar")
        for edge in ("top", "left", "bottom", "right", "insideH", "insideV"):
            put(borders, edge, val="single", sz=4, color="A0A0A0")
        for edge in ("left", "right"):
            put(margins, edge, w=padding, type="dxa")
        for width in widths:
            put(columns, "gridCol", w=width)
        cells = []
        for at in range(rows):
            row = put(table, "tr")
            row_props = put(row, "trPr")
            for tag in ("cantSplit", "tblHeader")[: 1 if at else 2]:
                put(row_props, tag)
            cells.append([put(row, "tc") for _width in widths])
            for cell, width in zip(cells[-1], widths, strict=True):
                put(put(cell, "tcPr"), "tcW", w=width, type="dxa")
        # Without a paragraph between, Word would run the next table into this one.
        spacer = self.paragraphs.open(self.body, "TableText", self.layout.rtl)
        put(spacer, "spacing", before=0, after=0, line=160, lineRule="exact")
        return cells

    def cell(self, cell: Any, line: Paragraph, fill: str = "", *, centred: bool = False) -> Any:
        if fill:
            put(cell.tcPr, "shd", val="clear", color="auto", fill=fill)
        props = self.paragraphs.write(cell, line, "TableText")
        if centred or line.rtl != self.layout.rtl:
            put(props, "jc", val="center" if centred else "right")
        return props

    def table(self, table: Table) -> None:
        for at, (cells, row) in enumerate(zip(self.grid(table.widths, len(table.rows), 100), table.rows, strict=True)):
            for cell, line in zip(cells, row, strict=True):
                props = self.cell(cell, line, "" if at else setup.SHADE)
                if table.is_short and at + 1 < len(table.rows):
                    put(props, "keepNext")

    def gantt(self, chart: Gantt) -> None:
        shares = [chart.NAME_SHARE, *[(1 - chart.NAME_SHARE) / len(chart.columns)] * len(chart.columns)]
        head, *rows = self.grid(shares, 1 + len(chart.rows), 30)
        put(self.cell(head[0], chart.corner), "keepNext")
        for cell, month in zip(head[1:], chart.columns, strict=True):
            self.cell(cell, Paragraph([Run(month)], self.layout.rtl), centred=True)
        for cells, (name, bar) in zip(rows, chart.rows, strict=True):
            put(self.cell(cells[0], name), "keepNext")
            for cell, filled in zip(cells[1:], bar, strict=True):
                self.cell(cell, Paragraph([], self.layout.rtl), setup.ACCENT if filled else "")
