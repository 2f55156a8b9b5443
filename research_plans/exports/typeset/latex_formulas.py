"""Writes a formula's tree as LaTeX. What the text itself typed is never passed on, so it can run no command."""

import re
import unicodedata
from collections.abc import Callable

from shamra.maths import ATOMS, Node

_PATTERNS = {"mfrac": r"\frac{{{}}}{{{}}}", "msqrt": r"\sqrt{{{}}}", "mroot": r"\sqrt[{{{1}}}]{{{0}}}"}
_PATTERNS |= {"msup": "{{{}}}^{{{}}}", "msub": "{{{}}}_{{{}}}", "msubsup": "{{{}}}_{{{}}}^{{{}}}"}
_PATTERNS |= {"munderover": _PATTERNS["msubsup"], "munder": _PATTERNS["msub"], "mover": r"\overset{{{1}}}{{{0}}}"}
_ACCENTS = {
    "\u0304": "overline",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
}


def symbol(sign: str) -> str:
    """The command for a Greek letter or a mathematical sign, which text fonts often lack. "" for any other."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    found = re.fullmatch(r"\\ensuremath\{(.+)\}", get_builtin_uni2latex_dict().get(ord(sign), ""))
    return {"−": "-", "′": "'", "·": r"\cdot", "×": r"\times", "±": r"\pm"}.get(sign) or (found[1] if found else "")


def written(node: Node, as_text: Callable[[str], str]) -> str:
    if node.kind == "mtext":
        return rf"\text{{{as_text(node.text)}}}"
    if node.kind in ATOMS:
        signs = unicodedata.normalize("NFKC", node.text)  # A bold or script letter becomes the plain one.
        return "".join(_sign(sign, as_text) for sign in signs).replace(",", "{,}" if node.kind == "mn" else ",")
    if node.kind == "mtable":
        rows = (" & ".join(f"{{{written(cell, as_text)}}}" for cell in cells) for cells in node.rows)
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    parts = [written(part, as_text) for part in node.parts]
    if node.kind == "mrow" and len(parts) > 2 and (parts[0], parts[-1]) in (("(", ")"), ("[", "]")):
        return rf"\left{' '.join(parts[:-1])} \right{parts[-1]}"
    if node.accent:
        return rf"\{_ACCENTS[node.accent]}{{{parts[0]}}}"
    return _PATTERNS[node.kind].format(*parts) if node.kind in _PATTERNS else " ".join(parts)


def _sign(sign: str, as_text: Callable[[str], str]) -> str:
    if re.fullmatch(r"[A-Za-z0-9+=<>()\[\]|/.,;:!*-]", sign):
        return sign
    return f"{command} " if not sign.isascii() and (command := symbol(sign)) else rf"\text{{{as_text(sign)}}}"
