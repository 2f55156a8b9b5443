"""The one reading of a section's Markdown, for the page and for every typeset file."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

from research_plans.citations import inline
from research_plans.document.slots import SLOT
from shamra import maths, scripts, text

_TABLE = re.compile(
    r"^([^\n|]*+\|.*+\n)((?=[ :|]*+-)(?=[ :-]*+\|)[ :|-]++\n)((?:[^\n|]*+\|.*+(?:\n|$))++)", re.MULTILINE
)
_PIPE = re.compile(r"(?<!\\)\|")


def _formula(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "$\\" and maths.TEX.match(state.src, state.pos, state.posMax)
    if not found or not (tex := maths.tex_of(found)) or SLOT.search(tex):
        return False
    if not silent:
        if node := inline.formula_of(tex):
            state.push("formula", "math", 0).meta = {"node": node, "display": bool(found["display"])}
        else:  # It is shown as it was typed, so that nothing in it is lost.
            state.pending += html.unescape(found[0])
    state.pos = found.end()
    return True


def _tag(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "<&" or not (found := inline.TAG.match(state.src, state.pos, state.posMax)):
        return False
    tag = inline.tag_of(found)
    if silent:
        pass
    elif tag == "br":
        state.push("hardbreak", "br", 0)
    elif written := scripts.in_unicode(html.unescape(found["inner"]), tag):
        state.pending += written
    else:
        end, (state.pos, state.posMax) = state.posMax, found.span("inner")
        state.push(f"{tag}_open", tag, 1)
        state.md.inline.tokenize(state)
        state.push(f"{tag}_close", tag, -1)
        state.posMax = end
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark refuses asterisks between a letter and punctuation, where Arabic's joined particles put them."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[max(0, start - 1) : start], state.src[state.pos : state.pos + 1]
    is_bold, is_arabic = state.pos - start > 1, text.is_arabic(before + after)
    if state.src[start] == "*" and (is_bold or is_arabic) and before.strip() and after.strip():
        for delimiter in state.delimiters[known:]:
            delimiter.open |= before.isalpha()
            delimiter.close |= after.isalnum() or after == "\ue000"
    return True


# No other HTML, and no links or images: nothing in a section can load or lead anywhere.
parser = MarkdownIt("zero").enable(
    ["backticks", "blockquote", "emphasis", "entity", "escape", "heading", "list", "newline", "table"]
)
parser.inline.ruler.before("escape", "formula", _formula)
parser.inline.ruler.before("entity", "tag", _tag)
parser.inline.ruler.at("emphasis", _emphasis)


def prepared(slotted: str) -> str:
    """Escapes what CommonMark would drop from a text: a product's asterisks, "> 65", and a table's surplus cells."""
    slotted = re.sub(r"&#\w+;", _printable, inline.with_products(slotted, r"\*"))
    slotted = re.sub(r"^( *(?:[-*] +|\d+[.)] +)?)>(?==? ?[-−]?\.?\d)", r"\1\\>", slotted, flags=re.MULTILINE)
    return _TABLE.sub(_with_every_cell, slotted)


def _printable(entity: re.Match[str]) -> str:
    """An entity could spell a slot's characters."""
    return entity[0] if text.printable(html.unescape(entity[0])) else f"&amp;{entity[0][1:]}"


def _with_every_cell(table: re.Match[str]) -> str:
    """A formula's bars divide no cells, and what a row has beyond the last column stays in that column."""
    columns, rows = len(re.findall("-+", table[2])), []
    for line in table[3].splitlines():
        row = maths.TEX.sub(lambda found: _PIPE.sub(r"\\|", found[0]) if maths.tex_of(found) else found[0], line)
        cells = _PIPE.split(re.sub(r"^\s*\||(?<!\\)\|\s*$", "", row))
        last = r"\|".join(cells[columns - 1 :])
        rows.append(f"|{'|'.join([*cells[: columns - 1], last])}|" if "".join(cells[columns:]).strip() else row)
    return table[1] + table[2] + "\n".join(rows) + "\n" * table[3].endswith("\n")


def numbers_of(typed: list[str]) -> list[int]:
    """The numbers of a list's items: as typed, unless all were typed alike and leave the counting to the reader."""
    numbers = list(map(int, typed))
    return numbers if len(set(numbers)) > 1 else [numbers[0] + at for at in range(len(numbers))]
