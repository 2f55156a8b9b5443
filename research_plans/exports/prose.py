"""A section's stored Markdown as blocks to typeset."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _
from markdown_it.tree import SyntaxTreeNode

from research_plans.citations import markup
from research_plans.citations.styles.lists import Bibliography
from research_plans.document import parser
from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Block, Listing, Paragraph, Run, Table

DEEPEST_LIST = 3  # LaTeX stops at four.


def blank(description: str) -> Run:
    return Run("[{}: {}]".format(_("To be completed"), description), blank=True)


class Prose:
    """Uses the active language. `anchors` names each cited key's reference."""

    def __init__(self, markdown: str, rtl: bool, bibliography: Bibliography, anchors: Mapping[str, str]) -> None:
        found = list(markup.CITATION_OR_BLANK.finditer(markdown))
        self.rtl = rtl
        self.slots = [self._slot(one, bibliography, anchors) for one in found]
        self.tree = SyntaxTreeNode(parser.parser.parse(parser.with_slots(markdown, (one.span() for one in found))))

    @staticmethod
    def _slot(found: re.Match[str], bibliography: Bibliography, anchors: Mapping[str, str]) -> list[Run]:
        if found["blank"]:
            return [blank(markup.unescape(found["blank"]))]
        return [Run(piece.text, cites=anchors.get(piece.key, "")) for piece in bibliography.cite(found)]

    def blocks(self) -> list[Block]:
        return [
            block
            for node in self.tree.children
            for block in ([self._table(node)] if node.type == "table" else self._text([node], "body", 0))
        ]

    def _text(self, nodes: Sequence[SyntaxTreeNode], role: str, depth: int) -> Iterator[Paragraph | Listing]:
        for node in nodes:
            if node.type == "inline":
                yield directions.paragraph(self._runs(node), self.rtl, role, own_way=role != "subsection" and not depth)
            elif node.type.endswith("_list") and depth < DEEPEST_LIST:
                items = [list(self._text(item.children, "body", depth + 1)) for item in node.children]
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield Listing([item or [Paragraph([], self.rtl)] for item in items], start)
            else:
                inner = role if depth else {"heading": "subsection", "blockquote": "quote"}.get(node.type, role)
                yield from self._text(node.children, inner, depth)

    def _table(self, node: SyntaxTreeNode) -> Table:
        rows = [(row, part.type == "thead") for part in node.children for row in part.children]
        return Table(
            [
                [directions.paragraph(self._runs(cell, bold=is_head), self.rtl, own_way=True) for cell in row.children]
                for row, is_head in rows
            ]
        )

    def _runs(self, node: SyntaxTreeNode, *, bold: bool = False, italic: bool = False) -> Iterator[Run]:
        if node.type.endswith("break"):
            yield Run(" ")
        elif node.type == "text":
            for at, piece in enumerate(parser.SLOT.split(node.content)):
                for run in self.slots[int(piece)] if at % 2 else [Run(piece)]:
                    yield replace(run, bold=bold, italic=italic)
        for child in node.children:
            yield from self._runs(child, bold=bold or node.type == "strong", italic=italic or node.type == "em")
