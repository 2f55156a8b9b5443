"""Formulas, from TeX or MathML, as one small tree that pages, exports and titles all set out."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element

LONGEST = 2000  # In characters of TeX.
DEEPEST = 30
ATOMS = ("mi", "mn", "mo", "mtext")
# The MathML elements that are kept, by how many parts each must have. Any other becomes a row of its parts.
_PARTS = {"mfrac": 2, "mroot": 2, "msup": 2, "msub": 2, "msubsup": 3, "mover": 2, "munder": 2, "munderover": 3}
# An accent over a letter, and its combining form.
ACCENTS = {"¯": "\u0304", "―": "\u0304", "^": "\u0302", "~": "\u0303", "˙": "\u0307", "¨": "\u0308", "→": "\u20d7"}
_SPACED = frozenset("=<>≤≥≠≈±×+−∈→")
# Dollars enclose a formula if they hug it. Only one with a command or a script may touch a figure or a Latin letter,
# so "$5-$10" and R's df$x ~ df$y are text.
TEX = re.compile(
    rf"(?<![\\$])\$\$(?P<display>(?:[^$\n]|\n(?!\n)){{1,{LONGEST}}})\$\$"
    r"|(?:(?<![\\$A-Za-z\d])|(?<![\\$])(?=\$(?:[\\^_{]|[<>=+-]\$|&lt;\$)))\$(?P<symbolic>(?=[^$\n]{0,200}[\\^_]|[<>=+-]\$))?"
    rf"(?P<inline>(?![\s$])[^$\n]{{1,{LONGEST}}}(?<![\s\\])| (?=[A-Za-z\\])(?=[^$\n]{{0,200}}[\\^=])[^$\n]{{1,200}} )"
    r"\$(?(symbolic)|(?!\d))"
    rf"|(?<!\\)\\\((?P<bracketed>(?:[^\\\n]|\\[^()\n]){{1,{LONGEST}}})\\\)"
)
_ARABIC_WORDS = re.compile(r"\\text[a-z]*\{[^{}]*\}|([\u0621-\u0652]{2,}(?: +[\u0621-\u0652]+)*)")


@dataclass(frozen=True)
class Node:
    """A MathML element. An atom has text, and any other has parts."""

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()

    @property
    def letters(self) -> str:
        return self.text + "".join(part.letters for part in self.parts)

    @property
    def rows(self) -> list[tuple["Node", ...]]:
        """A table's cells, with its rows made equally long."""
        rows = [row.parts if row.kind == "mtr" else (row,) for row in self.parts]
        width = max(map(len, rows), default=0)
        return [(*cells, *[Node("mrow")] * (width - len(cells))) for cells in rows if width]

    def is_between_terms(self, at: int) -> bool:
        """Whether this part of a row is a sign such as = or +, with a space on either side."""
        is_inner = 0 < at < len(self.parts) - 1
        return is_inner and self.parts[at].text in _SPACED and self.parts[at - 1].text not in (*_SPACED, "(")

    @property
    def accent(self) -> str:
        """The combining mark, if this is an accent over its first part."""
        return ACCENTS.get(self.parts[1].letters, "") if self.kind == "mover" else ""


def tex_of(found: re.Match[str]) -> str:
    """The formula in a match of `TEX`, or "" where two prices only look like one, as in "5$/hour or US$"."""
    if (inline := found["inline"]) is None:
        return found["display"] or found["bracketed"]
    has_words = re.search(r"[^\W\d_]{3}|[\u0621-\u064a]| [a-z]{2} | \| ", inline)
    signs = r"\\" if inline[0].isdigit() else r"[\\^_=<>]|&lt;|^[A-Za-z]+$"  # A price starts with a figure.
    is_a_range = re.fullmatch(r"[\W\d]+[^\w)\]%|}]|[^\w<>=+-]", inline)
    return "" if is_a_range or (has_words and not re.search(signs, inline)) else inline


@lru_cache(maxsize=512)
def from_tex(tex: str) -> Node | None:
    """None if it cannot be read with every figure in its place."""
    from latex2mathml.converter import convert_to_element

    if re.search(r"\\(?:def|(?:re)?new[a-z]+|Declare[A-Za-z]+)\b", tex):  # A macro could expand without end.
        return None
    prepared = re.sub(r"\\(?:nice|s)frac\b", r"\\frac", tex.replace("{aligned}", "{align*}"))
    prepared = _ARABIC_WORDS.sub(lambda found: rf"\text{{{found[1]}}}" if found[1] else found[0], prepared)
    prepared = re.sub(r"\\not ?=", r"\\neq ", re.sub(r"\\not ?\\in\b", r"\\notin", prepared)).replace(r"\underline", "")
    prepared = re.sub(r"(?<!\\)%", r"\\%", prepared)  # Not a comment.
    prepared = re.sub(r"([_^])([-+]?\d*\.?\d+)", r"\1{\2}", prepared).replace("{,}", ",")  # 10^23 is meant whole.
    try:
        node = from_mathml(convert_to_element(prepared))
    except Exception:  # The library has an exception of its own, with no common base, for each kind of slip.
        return None
    shown, written = (sorted(filter(str.isdigit, side)) for side in (node.letters, tex))
    return node if node.letters and shown == written else None


def from_mathml(element: Element, depth: int = 0) -> Node:
    kind = element.tag.rpartition("}")[2]
    if kind in ATOMS or depth > DEEPEST:
        content = html.unescape("".join(element.itertext())).replace("\xa0", " ")
        content = "".join(letter for letter in content if unicodedata.category(letter)[0] != "C" or letter == " ")
        is_upright = depth > DEEPEST or element.get("mathvariant") == "normal"
        kind = "mtext" if is_upright or (kind != "mn" and len(content) > 1 and content.isalpha()) else kind
        return Node("mn" if re.fullmatch(r"[\d.]+", content) else kind, content.replace("∘", "°"))
    if kind == "mspace":
        return Node("mtext", " ")
    parts = [from_mathml(child, depth + 1) for child in element if "annotation" not in child.tag]
    if kind == "mfrac" and element.get("linethickness") == "0":  # A binomial coefficient.
        return Node("mtable", parts=tuple(Node("mtr", parts=(part,)) for part in parts))
    if kind in ("mtable", "mtr") or len(parts) == _PARTS.get(kind):
        return Node(kind, parts=tuple(parts))
    if kind == "mfenced":
        parts = [Node("mo", element.get("open", "(")), *parts, Node("mo", element.get("close", ")"))]
    return Node(kind, parts=(_row(parts),)) if kind == "msqrt" else _row(parts)


def _row(parts: list[Node]) -> Node:
    joined: list[Node] = []
    for part in parts:
        if joined and joined[-1].kind == part.kind == "mtext":
            part = Node("mtext", joined.pop().text + part.text)
        elif joined and part.kind in ("mi", "mn") and re.fullmatch("[a-z]{2,}", joined[-1].text):  # log x.
            follows_a_term = len(joined) > 1 and joined[-2].kind in ("mi", "mn")
            joined[-1] = Node("mtext", f"{' ' * follows_a_term}{joined[-1].text} ")
        elif _ends_a_number(joined[-2:], part):
            part = Node("mn", f"{joined[-2].text},{part.text}")
            del joined[-2:]
        joined.append(part)
    return joined[0] if len(joined) == 1 else Node("mrow", parts=tuple(joined))


def _ends_a_number(before: list[Node], part: Node) -> bool:
    """The comma of 1,000 is no separator."""
    follows_a_figure = len(before) == 2 and before[0].kind == "mn" and before[1].text == ","
    return follows_a_figure and part.kind == "mn" and bool(re.match(r"\d{3}\b", part.text))


def as_mathml(node: Node) -> str:
    if node.accent and node.parts[0].kind == "mi":  # A browser without a font for mathematics misplaces the sign.
        return f"<mi>{html.escape(node.parts[0].text)}{node.accent}</mi>"
    if node.kind == "mtr":
        return f"<mtr>{''.join(f'<mtd>{as_mathml(cell)}</mtd>' for cell in node.parts)}</mtr>"
    inner = html.escape(node.text).replace(" ", "\xa0") + "".join(map(as_mathml, node.parts))
    opening = 'mover accent="true"' if node.accent else node.kind
    return f"<{opening}>{inner}</{node.kind}>"


def on_one_line(node: Node, spaced: bool = True) -> str:
    """As HTML with no tags but <sup> and <sub>, such as n = N/(1 + Ne<sup>2</sup>)."""
    if node.kind in ATOMS:
        return html.escape(node.text, quote=False)
    if node.kind in ("mrow", "mtr", "mtable"):
        line = ""
        for at, part in enumerate(node.parts):
            is_binary = spaced and node.is_between_terms(at)
            gap = {"mtr": ", ", "mtable": "; "}.get(node.kind, "") if at else ""
            gap = gap or " " * (line[-1:].isdigit() and part.kind in ("mfrac", "mn"))  # Two and a half is not 21/2.
            written = on_one_line(part, spaced)
            if part.kind == "mfrac" and any(after.kind != "mo" for after in node.parts[at + 1 : at + 2]):
                written = f"({written})"  # Or what follows would join its denominator.
            line += f" {written} " if is_binary else gap + written
        return line
    base, *rest = node.parts
    if node.kind == "mfrac":
        return f"{_grouped(base, spaced)}/{_grouped(rest[0], spaced)}"
    if node.kind in ("msqrt", "mroot"):
        return "".join(f"<sup>{on_one_line(index, False)}</sup>" for index in rest) + f"√{_grouped(base, spaced)}"
    if node.accent:
        return on_one_line(base, spaced) + node.accent
    if node.kind == "msup" and rest[0].text in ("°", "′", "″"):  # These are raised by nature.
        return on_one_line(base, spaced) + rest[0].text
    tags = ("sup",) if node.kind in ("msup", "mover") else ("sub", "sup")
    if not spaced:  # Text has one level of scripts, and this one is within another.
        signs = ({"sup": "^", "sub": "_"}[tag] + _grouped(part, False) for tag, part in zip(tags, rest, strict=False))
        return on_one_line(base, False) + "".join(signs)
    scripts = (f"<{tag}>{on_one_line(part, False)}</{tag}>" for tag, part in zip(tags, rest, strict=False))
    return on_one_line(base, spaced) + "".join(scripts)


def in_place(line: str, found: re.Match[str]) -> str:
    """`line` replaces the match. After a figure, one of its own is set apart, as in 2 1/2."""
    return (
        f" {line}" if line[:1].isdigit() and found.string[max(0, found.start() - 1) : found.start()].isdigit() else line
    )


def _grouped(node: Node, spaced: bool) -> str:
    line = on_one_line(node, spaced)
    is_bracketed = re.fullmatch(r"\([^()]*\)", line)
    return f"({line})" if node.kind in ("mrow", "mfrac") and not is_bracketed else line
