"""Writes a formula as one of Word's own equations."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from research_plans.exports.typeset.blocks import Run
from research_plans.exports.typeset.word import elements
from shamra import scripts
from shamra.maths import ATOMS, Node

# Word's element for each of MathML's, and those of its parts.
_STRUCTURES = {
    "mfrac": ("f", "num", "den"),
    "msup": ("sSup", "e", "sup"),
    "msub": ("sSub", "e", "sub"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
}


def write(paragraph: Any, node: Node, *, display: bool) -> None:
    _write(_put(_put(paragraph, "oMathPara") if display else paragraph, "oMath"), node)


def as_text(node: Node, script: str = "") -> list[Run] | None:
    """A formula such as α = .05 or R² as ordinary text, which every viewer shows. None if it needs an equation."""
    if node.kind in ATOMS:
        written = (script and scripts.in_unicode(node.text, script)) or ""
        return [
            Run(
                written or node.text, italic=node.kind == "mi" and node.text.isalpha(), script="" if written else script
            )
        ]
    places = {"mrow": [script] * len(node.parts), "msup": ["", "sup"], "msub": ["", "sub"]}.get(node.kind)
    if places is None or (script and node.kind != "mrow"):
        return None
    runs: list[Run] = []
    for at, (part, place) in enumerate(zip(node.parts, places, strict=True)):
        if (own := as_text(part, place)) is None:
            return None
        runs += [Run(" "), *own, Run(" ")] if not place and node.is_between_terms(at) else own
    return runs


def _put(parent: Any, tag: str, value: str = "") -> Any:
    parent.append(child := OxmlElement(f"m:{tag}", {qn("m:val"): value} if value else {}))
    return child


def _write(parent: Any, node: Node) -> None:
    if node.kind in ATOMS:
        run = _put(parent, "r")
        if node.kind == "mtext":
            _put(_put(run, "rPr"), "nor")
        elements.put(elements.put(run, "rPr"), "rFonts", ascii="Cambria Math", hAnsi="Cambria Math")
        content = _put(run, "t")
        content.text = node.text
        content.set(qn("xml:space"), "preserve")
    elif node.accent:
        accent = _put(parent, "acc")
        _put(_put(accent, "accPr"), "chr", node.accent.replace("\u0304", "\u0305"))
        _write(_put(accent, "e"), node.parts[0])
    elif node.kind in ("msqrt", "mroot"):
        root = _put(parent, "rad")
        if node.kind == "msqrt":
            _put(_put(root, "radPr"), "degHide", "1")
        _write(_put(root, "deg"), Node("mrow", parts=node.parts[1:]))
        _write(_put(root, "e"), node.parts[0])
    elif node.kind == "mtable" and (rows := node.rows):
        matrix = _put(parent, "m")
        for cells in rows:
            row = _put(matrix, "mr")
            for cell in cells:
                _write(_put(row, "e"), cell)
    elif node.kind in _STRUCTURES:
        tag, *places = _STRUCTURES[node.kind]
        structure = _put(parent, tag)
        for place, part in zip(places, node.parts, strict=True):
            _write(_put(structure, place), part)
    else:
        for part in node.parts:
            _write(parent, part)
