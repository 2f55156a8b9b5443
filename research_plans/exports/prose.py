"""A section's stored Markdown as blocks to typeset."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _
from markdown_it.tree import SyntaxTreeNode

from research_plans.citations import markup
from research_plans.citations.styles.lists import Bibliography
from research_plans.document import parser
from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Block, Listing, Paragraph, Run, Table

DEEPEST_LIST = 3  # LaTeX stops at four.


@dataclass
class Prose:
    """Converts the texts of one plan, one at a time, in the active language."""

    rtl: bool
    bibliography: Bibliography
    anchors: Mapping[str, str]  # The name of each cited key's reference.

    def blocks(self, markdown: str) -> list[Block]:
        found = list(markup.CITATION_OR_BLANK.finditer(markdown))
        self._slots = list(map(self._slot, found))  # What stands in for each citation and blank of this text.
        tree = SyntaxTreeNode(parser.parser.parse(parser.with_slots(markdown, (one.span() for one in found))))
        blocks: list[Block] = []
        for node in tree.children:
            blocks += [self._table(node)] if node.type == "table" else self._text([node], "body", 0)
        return blocks

    def _slot(self, found: re.Match[str]) -> list[Run]:
        if found["blank"]:
            return [Run("[{}: {}]".format(_("To be completed"), markup.unescape(found["blank"])), blank=True)]
        return [Run(piece.text, cites=self.anchors.get(piece.key, "")) for piece in self.bibliography.cite(found)]

    def _text(self, nodes: Sequence[SyntaxTreeNode], role: str, depth: int) -> Iterator[Paragraph | Listing]:
        for node in nodes:
            if node.type == "inline":
                auto_dir = role != "subsection" and not depth
                yield directions.paragraph(self._runs(node), self.rtl, role, auto_dir=auto_dir)
            elif node.type.endswith("_list") and depth < DEEPEST_LIST:
                items = [list(self._text(item.children, "body", depth + 1)) for item in node.children]
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield Listing([item or [Paragraph([], self.rtl)] for item in items], start)
            else:
                inner = role if depth else {"heading": "subsection", "blockquote": "quote"}.get(node.type, role)
                yield from self._text(node.children, inner, depth)

    def _table(self, node: SyntaxTreeNode) -> Table:
        rows = [map(self._runs, row.children) for part in node.children for row in part.children]
        return Table([[directions.paragraph(cell, self.rtl, auto_dir=True) for cell in row] for row in rows])

    def _runs(self, node: SyntaxTreeNode, *, bold: bool = False, italic: bool = False) -> Iterator[Run]:
        if node.type.endswith("break"):
            yield Run(" ")
        elif node.type == "text":
            for at, piece in enumerate(parser.SLOT.split(node.content)):
                for run in self._slots[int(piece)] if at % 2 else [Run(piece)]:
                    yield replace(run, bold=bold, italic=italic)
        for child in node.children:
            yield from self._runs(child, bold=bold or node.type in ("strong", "th"), italic=italic or node.type == "em")
