"""LaTeX, for XeLaTeX. Text is escaped character by character, so none of it becomes a command."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from string import Template
from urllib.parse import quote

from research_plans.exports.typeset import latex_formulas
from research_plans.exports.typeset.blocks import Block, Gantt, Layout, Listing, Paragraph, Run, Table
from research_plans.exports.typeset.directions import NUMBER
from shamra import text

_ESCAPES = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {"[": "{[}", "]": "{]}", "\u00a0": "~"}
_ESCAPES |= {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_ESCAPES |= {"`": r"\textasciigrave{}", '"': r"\textquotedbl{}"}
_COMMANDS = {"section": "plansection", "subsection": "plansubsection", "quote": "planquote", "note": "plannote"}
_COMMANDS |= {"caption": "plancaption", "title": "plantitle"}
_LANGUAGES = {True: "[numerals=maghrib]{arabic}", False: "{english}"}
_COUNTERS = ("enumi", "enumii", "enumiii")


def render(layout: Layout) -> str:
    page, writer = layout.page, _Writer(layout)
    size = page.size_ar if layout.rtl else page.size_en
    languages = Path(__file__).with_name("arabic.tex").read_text(encoding="utf-8") if layout.has_arabic else ""
    values = {
        **{name: f"{value:g}" if isinstance(value, float | int) else value for name, value in vars(page).items()},
        **layout.margins,
        "size": f"{size:g}",
        "scale_en": f"{page.size_en / size:.3f}",
        "scale_ar": f"{page.size_ar / size:.3f}",
        "stretch": f"{page.line_spacing * 1.15 / 1.2:.2f}",
        "main": _LANGUAGES[layout.rtl],
        "other": _LANGUAGES[not layout.rtl],
    }
    body = {
        "languages": Template(languages).substitute(values),
        "title": escape(layout.title),
        "contents": escape(layout.contents),
        **{f"cover_{place}": writer.cover(fields, place) for place, fields in layout.cover.items()},
        "body": "\n\n".join(map(writer.block, layout.blocks)),
    }
    return Template(Path(__file__).with_name("plan.tex").read_text(encoding="utf-8")).substitute(values | body)


def escape(content: str) -> str:
    escaped = "".join(_ESCAPES.get(letter) or _sign(letter) for letter in " ".join(content.split("\n")))
    return re.sub(r"([-'<>,])(?=\1)", r"\1{}", escaped)  # Or TeX would join the pair into another sign.


def _sign(letter: str) -> str:
    """Text fonts seldom have raised figures, Greek letters, mathematical signs or Chinese."""
    if letter.isascii() or letter in "\u200e\u200f":
        return letter if letter.isascii() else ""
    if unicodedata.east_asian_width(letter) == "W" and letter.isalpha():
        return rf"\han{{{letter}}}"
    if script := re.match("<(super|sub)>", unicodedata.decomposition(letter)):
        return rf"\text{script[1]}script{{{unicodedata.normalize('NFKC', letter)}}}"
    is_mathematical = unicodedata.category(letter) == "Sm" or "α" <= letter.lower() <= "ω"
    return rf"\ensuremath{{{command}}}" if is_mathematical and (command := latex_formulas.symbol(letter)) else letter


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self.rtl = layout.rtl

    def cover(self, fields: Sequence[Sequence[Paragraph]], place: str) -> str:
        gap = "\n" if place == "top" else "\n\\vspace{1em}\n"
        centred = ([self.directed(line, rf"\centering {self.styled(line)}") for line in lines] for lines in fields)
        return gap.join("\n".join(rf"{line}\par" for line in lines) for lines in centred)

    def block(self, block: Block, enumerated: int = 0) -> str:
        match block:
            case Paragraph():
                return ("\\clearpage\n" if block.new_page else "") + self.directed(block, self.styled(block))
            case Listing():
                return self.listing(block, enumerated)
            case Table():
                return self.table(block)
            case Gantt():
                return self.gantt(block)

    def directed(self, line: Paragraph, written: str) -> str:
        if line.rtl == self.rtl:
            return written
        language = "Arabic" if line.rtl else "english"
        return f"\\begin{{{language}}}{written}\\par\\end{{{language}}}"

    def styled(self, line: Paragraph) -> str:
        written = _inline(line)
        if line.role == "reference":
            return f"\\reference{{{line.anchor}}}{{{escape(line.label)}}}{{{written}}}"
        return f"\\{_COMMANDS[line.role]}{{{written}}}" if line.role in _COMMANDS else written

    def listing(self, listing: Listing, enumerated: int) -> str:
        kind, start = "itemize", ""
        if listing.start is not None:
            kind, start = "enumerate", f"\\setcounter{{{_COUNTERS[enumerated]}}}{{{listing.start - 1}}}"
        inner = enumerated + (kind == "enumerate")
        items = ("\\item " + "\n\n".join(self.block(block, inner) for block in item) for item in listing.items)
        return "\n".join([f"\\begin{{{kind}}}{start if listing.start != 1 else ''}", *items, f"\\end{{{kind}}}"])

    def cell(self, line: Paragraph) -> str:
        return _directed(_inline(line), line.rtl, within_rtl=self.rtl)

    def table(self, table: Table) -> str:
        columns = "|".join(f"P{{{share:.3f}}}" for share in table.widths)
        head, *rows = (" & ".join(map(self.cell, row)) + r" \tabularnewline \hline" for row in table.rows)
        kind = "shorttable" if table.is_short else "plantable"
        is_noted = any(run.note for cell in table.rows[0] for run in cell.runs)  # A repeated head loses its notes.
        repeated = "" if table.is_short or is_noted else r" \endhead"
        return "\n".join([rf"\begin{{{kind}}}{{|{columns}|}}", rf"\hline {head}{repeated}", *rows, rf"\end{{{kind}}}"])

    def gantt(self, chart: Gantt) -> str:
        share = f"{(1 - chart.NAME_SHARE) / len(chart.columns):.4f}"
        lines = [
            (chart.corner, [rf"\ganttmonth{{{month}}}" for month in chart.columns]),
            *((name, [r"\ganttbar" if filled else r"\ganttgap" for filled in bar]) for name, bar in chart.rows),
        ]
        rows = (rf"\ganttrow{{{self.cell(name)}}}{{{''.join(cells)}}}" for name, cells in lines)
        return "\n".join([rf"\begin{{gantt}}{{{chart.NAME_SHARE}}}{{{share}}}", *rows, r"\end{gantt}"])


def _directed(written: str, rtl: bool, *, within_rtl: bool) -> str:
    return written if rtl == within_rtl else f"\\text{'arabic' if rtl else 'english'}{{{written}}}"


def _inline(line: Paragraph) -> str:
    groups = groupby(line.runs, key=lambda run: run.rtl)
    return "".join(_directed("".join(map(_run, runs)), rtl, within_rtl=line.rtl) for rtl, runs in groups)


def _run(run: Run) -> str:
    if run.breaks:
        return r"\leavevmode\newline "
    if run.note:
        return rf"\{'arabic' if run.note.rtl else 'latin'}note{{{_inline(run.note)}}}"
    if run.formula:
        formula = latex_formulas.written(
            run.formula, lambda words: _directed(escape(words), text.is_arabic(words), within_rtl=False)
        )
        return rf"\displayed{{{formula}}}" if run.display else f"${formula}$"
    # A box holds one word, so that a blank can break across lines.
    words = [_word(word, run) for word in run.text.split(" ")]
    written = " ".join(f"\\blank{{{word}}}" if word and run.blank else word for word in words)
    if run.link:
        address = re.sub("[%#&]", r"\\\g<0>", quote(run.link, safe="%/:=&?#+;,@()").replace("~", "%7E"))
        breakable = re.sub(r"(?<=[/.-])(?=[^/{])", r"\\allowbreak{}", written)
        written = f"\\href{{{address}}}{{{breakable}}}"
    if run.cites:
        written = f"\\cited{{{run.cites}}}{{{written}}}"
    if run.script:
        written = f"\\text{'super' if run.script == 'sup' else 'sub'}script{{{written}}}"
    if run.italic:
        written = f"\\textit{{{written}}}"
    return f"\\textbf{{{written}}}" if run.bold else written


def _word(word: str, run: Run) -> str:
    if not run.rtl:
        return escape(word)
    pieces = re.split(f"({NUMBER})", word)  # XeTeX reverses a number in any Arabic font.
    return "".join(_directed(escape(piece), at % 2 == 0, within_rtl=True) for at, piece in enumerate(pieces))
