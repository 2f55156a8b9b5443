"""A document as its writers get it. All text is plain, and every run knows its direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from research_plans.outlines.templates import Page
from shamra import text
from shamra.maths import Node

OBJECT = "\ufffc"  # It has no direction of its own.


@dataclass(frozen=True)
class Run:
    text: str
    bold: bool = False
    italic: bool = False
    blank: bool = False
    link: str = ""  # A web address.
    cites: str = ""  # A reference's anchor, which is also its key in the .bib file.
    rtl: bool = False
    figure: bool = False  # Runs left to right within Arabic, but keeps the Arabic font.
    script: str = ""  # sup or sub
    citation: int = 0  # Which of the plan's citations it is part of, from 1.
    # A run with one of these has OBJECT for its text.
    note: "Paragraph | None" = None
    formula: Node | None = None
    display: bool = False  # Whether the formula has a line of its own.
    breaks: bool = False  # A line break.


@dataclass(frozen=True)
class Paragraph:
    runs: list[Run]
    rtl: bool
    role: str = "body"  # Or: section, subsection, quote, note, caption, reference, footnote, title, cover.
    anchor: str = ""
    label: str = ""  # A reference's number.
    new_page: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def is_heading(self) -> bool:
        return self.role in ("section", "subsection")


@dataclass(frozen=True)
class Listing:
    items: list[list["Paragraph | Listing"]]
    start: int | None = None  # None for bullets.


@dataclass(frozen=True)
class Table:
    rows: list[list[Paragraph]]  # The first holds the headings.

    @property
    def is_short(self) -> bool:
        """Whether to keep it on one page."""
        has_notes = any(run.note for row in self.rows for cell in row for run in cell.runs)  # LaTeX would lose them.
        return (
            not has_notes and len(self.rows) <= 10 and sum(len(cell.text) for row in self.rows for cell in row) < 1200
        )

    @property
    def widths(self) -> list[float]:
        """Each column's share of the line: by its text, yet wide enough for its longest word."""
        weights = [
            max(
                (sum(len(cell.text) for cell in column) / len(column)) ** 0.7 * 1.6,
                3 + min(16, max(len(word) for cell in column for word in ["", *cell.text.split()])),
            )
            for column in zip(*self.rows, strict=True)
        ]
        return [weight / sum(weights) for weight in weights]


@dataclass(frozen=True)
class Gantt:
    corner: Paragraph
    columns: list[str]
    rows: list[tuple[Paragraph, list[bool]]]

    NAME_SHARE = 0.3


Block = Paragraph | Listing | Table | Gantt


@dataclass(frozen=True)
class Fields:
    """The instructions of a reference manager's fields in Word."""

    citation: Callable[[int, str], str]  # From its number among the plan's, and the text that it shows.
    bibliography: str
    properties: dict[str, str]


@dataclass(frozen=True)
class Layout:
    title: str
    rtl: bool
    page: Page
    contents: str  # The heading of the table of contents.
    cover: dict[str, list[list[Paragraph]]]  # For top, title and bottom: each field's lines.
    blocks: list[Block]
    author: str = ""
    fields: Fields | None = None

    @property
    def runs(self) -> Iterator[Run]:
        """All of them, with those of the footnotes."""
        lines = [line for fields in self.cover.values() for lines in fields for line in lines]
        for run in (run for block in (*lines, *self.blocks) for line in paragraphs(block) for run in line.runs):
            yield from (run, *(run.note.runs if run.note else ()))

    @property
    def has_arabic(self) -> bool:
        return self.rtl or any(run.rtl or (run.formula and text.is_arabic(run.formula.letters)) for run in self.runs)

    @property
    def margins(self) -> dict[str, float]:
        sides = self.page.margin_start, self.page.margin_end
        left, right = reversed(sides) if self.rtl else sides
        return {"top": self.page.margin_top, "bottom": self.page.margin_bottom, "left": left, "right": right}


def paragraphs(block: Block) -> Iterator[Paragraph]:
    match block:
        case Paragraph():
            yield block
        case Listing():
            yield from (paragraph for item in block.items for inner in item for paragraph in paragraphs(inner))
        case Table():
            yield from (cell for row in block.rows for cell in row)
        case Gantt():
            yield from (block.corner, *(name for name, _filled in block.rows))
