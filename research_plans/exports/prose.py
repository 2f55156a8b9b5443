"""A section's stored Markdown as blocks to typeset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _
from markdown_it.tree import SyntaxTreeNode

from research_plans.citations import markup
from research_plans.citations.styles.bibliography import Bibliography
from research_plans.citations.styles.parts import Cited, Mention, Span
from research_plans.document import parser, slots
from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import OBJECT, Block, Listing, Paragraph, Run, Table

DEEPEST_LIST = 3  # LaTeX stops at four.
_LOOKS: dict[str, dict[str, Any]] = {"strong": {"bold": True}, "th": {"bold": True}, "em": {"italic": True}}
_LOOKS |= {"sup": {"script": "sup"}, "sub": {"script": "sub"}}


@dataclass
class Prose:
    """Converts the texts of one plan, one at a time, in the active language."""

    rtl: bool
    bibliography: Bibliography
    anchors: Mapping[str, str]  # The name of each cited key's reference.
    cited: list[tuple[Mention, Cited]] = field(default_factory=list)  # The sections' citations so far.

    def blocks(self, markdown: str, first: int | None = None) -> list[Block]:
        """`first` counts the plan's citations before this text, if it is one of its sections."""
        placed = slots.of(markdown, self.bibliography, first)
        self._slots = [self._slot(slot, is_counted=first is not None) for slot in placed]
        slotted = slots.placed(markdown, placed, "ar" if self.rtl else "en")
        blocks: list[Block] = []
        for node in SyntaxTreeNode(parser.parser.parse(parser.prepared(slotted))).children:
            blocks += [self._table(node)] if node.type == "table" else self._text([node], "body", 0)
        return blocks

    def runs(self, spans: Iterable[Span]) -> list[Run]:
        return [
            Run(s.text, s.bold, s.italic, link=s.link, cites=self.anchors.get(s.key, ""), script=s.script)
            for s in spans
        ]

    def _slot(self, slot: slots.Slot, *, is_counted: bool) -> list[Run]:
        if not (slot.mention and (cited := slot.cited)):
            return [Run("[{}: {}]".format(_("To be completed"), markup.unescape(slot.found["blank"])), blank=True)]
        self.cited += [(slot.mention, cited)] if is_counted else []
        number = len(self.cited) if is_counted else 0
        # Where the names are all of it, as in MLA, they are the citation.
        shown = cited.spans or cited.names
        runs = [replace(run, citation=number) for run in self.runs(shown)]
        if not cited.note:
            return [*self.runs(cited.in_text[: len(cited.in_text) - len(shown)]), *runs]
        note = directions.paragraph(runs, self.bibliography.records[cited.first_key].language == "ar", "footnote")
        return [*self.runs(cited.names), Run(OBJECT, note=note)]

    def _text(self, nodes: Sequence[SyntaxTreeNode], role: str, depth: int) -> Iterator[Paragraph | Listing]:
        for node in nodes:
            if node.type == "inline":
                runs = list(self._runs(node, {}))
                # The table of contents would repeat a heading's footnote.
                shown = "caption" if role == "subsection" and any(run.note for run in runs) else role
                yield directions.paragraph(runs, self.rtl, shown, auto_dir=role != "subsection" and not depth)
            elif node.type.endswith("_list") and depth < DEEPEST_LIST:
                yield from self._lists(node, depth)
            else:
                inner = role if depth else {"heading": "subsection", "blockquote": "quote"}.get(node.type, role)
                yield from self._text(node.children, inner, depth)

    def _lists(self, node: SyntaxTreeNode, depth: int) -> Iterator[Listing]:
        items = [
            list(self._text(item.children, "body", depth + 1)) or [Paragraph([], self.rtl)] for item in node.children
        ]
        if node.type == "bullet_list":
            yield Listing(items)
            return
        numbers = parser.numbers_of([item.info for item in node.children])
        for _gap, places in groupby(range(len(items)), key=lambda at: numbers[at] - at):  # A jump starts a new list.
            first, *rest = places
            yield Listing(items[first : first + 1 + len(rest)], numbers[first])

    def _table(self, node: SyntaxTreeNode) -> Table:
        rows = [[self._runs(cell, {}) for cell in row.children] for part in node.children for row in part.children]
        return Table([[directions.paragraph(cell, self.rtl, auto_dir=True) for cell in row] for row in rows])

    def _runs(self, node: SyntaxTreeNode, look: dict[str, Any]) -> Iterator[Run]:
        if node.type.endswith("break"):
            yield Run(OBJECT, breaks=True) if node.type == "hardbreak" else Run(" ")
        elif node.type == "formula":
            yield Run(OBJECT, formula=node.meta["node"], display=node.meta["display"])
        elif node.type in ("text", "code_inline"):
            content = node.content if node.type == "text" else node.content.replace("&lt;", "<")
            for at, piece in enumerate(slots.SLOT.split(content)):
                yield from (replace(run, **look) for run in (self._slots[int(piece)] if at % 2 else [Run(piece)]))
        for child in node.children:
            yield from self._runs(child, look | _LOOKS.get(node.type, {}))
