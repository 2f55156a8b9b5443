"""Mixed Arabic and English. Word, TeX and typst each guess differently, so the directions are settled here."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from research_plans.exports.typeset.blocks import OBJECT, Paragraph, Run
from shamra import text
from shamra.text import FIGURES

LRM, RLM, LRE, RLE, PDF = "\u200e", "\u200f", "\u202a", "\u202b", "\u202c"

_ARABIC = "\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc"
_OTHER_LETTER = rf"[^\W\d_{_ARABIC}]"
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
NUMBER = rf"(?:(?<!\S)[-+−$])?{_PLAIN_NUMBER.pattern}%?(?:[-–/:]{_PLAIN_NUMBER.pattern}%?)*"
_OPPOSITE = {
    True: re.compile(rf"[0-9]{{0,9}}{_OTHER_LETTER}(?:[^{_ARABIC}«»]*[^\W_{_ARABIC}])?[%+#]*|{NUMBER}"),
    False: re.compile(rf"[{_ARABIC}](?:(?:(?!{_OTHER_LETTER})[^“”])*[{_ARABIC}0-9])?%?"),
}
_QUOTED = re.compile(r"(?<=[«“])[^«»“”]+(?=[»”])")
_CLOSING = {"(": ")", "[": "]", "“": "”"}


def paragraph(runs: Iterable[Run], rtl: bool, role: str = "body", *, auto_dir: bool = False) -> Paragraph:
    """Gives each run a direction. With `auto_dir`, text in the other script sets the paragraph's direction."""
    given = [replace(run, text=re.sub(r"[ \t\n]+", " ", text.printable(run.text))) for run in runs]
    own_words = "".join(run.text for run in given if not run.cites)
    if auto_dir and _is_opposite(own_words, rtl) and (rtl or text.arabic_share(own_words) > 0.75):
        rtl = not rtl
    opposite: list[bool] = []
    for apart, group in groupby(given, key=lambda run: run.link or run.cites):
        content = "".join(run.text for run in group)
        is_an_address = rtl and apart.startswith("http")
        whole = is_an_address or (apart and _is_opposite(content, rtl))
        opposite += [True] * len(content) if whole else _opposite_flags(content, rtl)
    directed, flags = [], iter(opposite)
    for run in given:
        for against, letters in groupby(run.text, key=lambda _letter: next(flags)):
            piece = "".join(letters)
            is_figure = rtl and against and bool(re.fullmatch(NUMBER, piece))
            directed.append(replace(run, text=piece, rtl=rtl != against, figure=is_figure))
    return Paragraph(directed, rtl, role)


def _is_opposite(content: str, rtl: bool) -> bool:
    if rtl:
        return bool(re.search(_OTHER_LETTER, content)) and text.arabic_share(content) < 0.1
    return text.language_of(content) == "ar"


def _opposite_flags(content: str, rtl: bool) -> list[bool]:
    """Tells for each character whether its direction is opposite to the paragraph's."""
    opposite = [False] * len(content)
    quoted = (found.span() for found in _QUOTED.finditer(content) if _is_opposite(found[0], rtl))
    # A font for one script may lack the other's letters, so a quotation is taken whole only if it has none.
    whole = (span for span in quoted if not (rtl and re.search(f"[{_ARABIC}]", content[span[0] : span[1]])))
    for start, end in (*_opposite_spans(content, rtl), *whole):
        opposite[start:end] = [True] * (end - start)
    return opposite


def _opposite_spans(content: str, rtl: bool) -> Iterator[tuple[int, int]]:
    at = 0
    while found := _OPPOSITE[rtl].search(content, at):
        at = _balanced_end(content, *found.span())
        if not _PLAIN_NUMBER.fullmatch(content, found.start(), at):  # A plain number reads alike in both directions.
            yield found.start(), at


def _balanced_end(content: str, start: int, end: int) -> int:
    """Moves the end of an opposite-direction span so that it holds both brackets of a pair, or neither."""
    opened: list[int] = []
    for at in range(start, end):
        if content[at] in _CLOSING:
            opened.append(at)
        elif content[at] in _CLOSING.values():
            if not opened:
                return start + len(content[start:at].rstrip())
            opened.pop()
    while opened and (closing := re.compile(rf"[.?!]?{re.escape(_CLOSING[content[opened[-1]]])}").match(content, end)):
        opened.pop()
        end = closing.end()
    return start + len(content[start : opened[0]].rstrip()) if opened else end


def with_marks(line: Paragraph) -> list[Run]:
    """Adds invisible direction marks wherever Unicode's bidirectional algorithm would order the text wrongly."""
    return [piece for run in _marked(line) for piece in _with_marks_apart(run)]


def _with_marks_apart(run: Run) -> list[Run]:
    """A formula, a footnote or a break has no text to carry them."""
    if not (run.note or run.formula or run.breaks):
        return [run]
    before, after = (Run(marks, rtl=run.rtl) for marks in run.text.split(OBJECT))
    return [piece for piece in (before, replace(run, text=OBJECT), after) if piece.text]


def _marked(line: Paragraph) -> list[Run]:
    own, other = (RLM, LRM) if line.rtl else (LRM, RLM)
    groups = [list(group) for _rtl, group in groupby(line.runs, key=lambda run: run.rtl)]
    contents = ["".join(run.text for run in group) for group in groups]
    for at, (group, content) in enumerate(zip(groups, contents, strict=True)):
        if group[0].rtl == line.rtl:
            continue
        embedded = not line.rtl and bool(FIGURES.search(content))
        if embedded:  # Left to right, within right to left, within left to right.
            group[:] = [replace(run, text=FIGURES.sub(f"{LRE}\\g<0>{PDF}", run.text)) for run in group]
        ends_loose = not content[-1].isalnum() and unicodedata.bidirectional(content[-1]) not in ("ET", "NSM")
        group[0] = replace(group[0], text=(RLE if embedded else "" if content[0].isalpha() else other) + group[0].text)
        group[-1] = replace(group[-1], text=group[-1].text + (PDF if embedded else other * ends_loose))
        if at + 1 < len(groups) and (embedded or _could_join(contents[at + 1], is_last=at + 2 == len(groups))):
            groups[at + 1][0] = replace(groups[at + 1][0], text=own + groups[at + 1][0].text)
    if line.is_heading and groups and groups[-1][0].rtl != line.rtl:
        groups.append([Run(own, rtl=line.rtl)])  # In the contents its page number follows.
    return [run for group in groups for run in group]


def _could_join(following: str, is_last: bool) -> bool:
    """Whether no letter of the paragraph's own script separates an opposite span from the next such span or figure."""
    first = text.WORD.search(following)
    return first[0][0].isdigit() if first else not is_last


def plain(content: str, rtl: bool, role: str = "body", *, auto_dir: bool = False) -> Paragraph:
    return paragraph([Run(content)], rtl, role, auto_dir=auto_dir)
