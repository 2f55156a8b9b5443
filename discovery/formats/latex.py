"""Converts the LaTeX in BibTeX fields to and from plain text."""

import re
import unicodedata
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331"
_ACCENTS = dict(zip("`'^~=u.\"rHvdckb", _COMBINING, strict=True))
_NAMED = {"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textbraceleft": "{"}
_NAMED |= {"textbraceright": "}", "textless": "<", "textgreater": ">", "textasciigrave": "`", "textquotesingle": "'"}
_NAMED |= {"LaTeX": "LaTeX", "TeX": "TeX", "textunderscore": "_", "textbar": "|"}
_STYLES = re.compile(r"(?:text|math)(?:it|bf|sc|tt|rm|sf|sl|up|normal|su\w+script)?|emph|em|it|bf|sc|rm|tt|url|mbox")
_SETTING = re.compile(r"\\(?:foreignlanguage|selectlanguage|textcolor|href)\{[^{}]{0,300}\}")  # Never printed.
_LETTER = r"(\\[ij](?![A-Za-z]) ?|[^\W\d_])"
_TOKEN = re.compile(
    rf"""\\(?P<accent>[`'^~=."]|[urHvdckb](?![A-Za-z]))[ ]?(?:\{{{_LETTER}\}}|{_LETTER})
    | \\(?P<name>[A-Za-z]++)(?P<gap>[ ]?) | \\(?P<sign>.) | (?P<dashes>-{{2,3}}) | (?P<quote>``|'') | [{{}}~]""",
    re.VERBOSE | re.DOTALL,
)
# Text between dollar signs is a formula only if it looks like one: databases leave prices unescaped.
_FORMULA = re.compile(r"(?<!\\)\$(?=[^$]{0,200}[\\^_]|[^$\s\d]{1,3}\$)([^$]{1,200})(?<![\\ ])\$")
_ESCAPES = {sign: f"\\{sign}" for sign in "&%$#_"}
_ESCAPES |= {sign: f"{{\\{name}}}" for name, sign in _NAMED.items() if sign in "\\~^{}`"}
_SPECIAL = re.compile(r"[&%$#_\\~^{}`]|-(?=-)|'(?=')")


def to_text(latex: str) -> str:
    if "$" in latex:
        latex = _FORMULA.sub(lambda formula: re.sub(r"(?<!\\)[_^]", "", formula[1]), latex)
    return _TOKEN.sub(_plain, _SETTING.sub("", latex))


def _plain(token: re.Match[str]) -> str:
    if accent := token["accent"]:
        letter = (token[2] or token[3]).strip("\\ ")
        return unicodedata.normalize("NFC", letter + _ACCENTS[accent])
    if name := token["name"]:
        symbol = _symbol(name)
        # TeX drops the space after a command, as in "Stra\ss e", but after "\alpha" its writer meant one.
        return symbol + ("" if not symbol or len(name) <= 2 else token["gap"])
    if sign := token["sign"]:
        return " " if sign in "\\,;: \n" else "" if sign in "-/!@" else sign
    if dashes := token["dashes"]:
        return "–" if len(dashes) == 2 else "—"
    return {"``": "“", "''": "”", "~": " "}.get(token[0], "")


@lru_cache(maxsize=2048)
def _symbol(name: str) -> str:
    if name in _NAMED:
        return _NAMED[name]
    if _STYLES.fullmatch(name):
        return ""
    try:
        return str(LatexNodes2Text().latex_to_text(f"\\{name}{{}}{{}}")).strip()
    except (AttributeError, IndexError, KeyError, TypeError):  # The command needs other arguments than two braces.
        return ""


def from_text(content: str) -> str:
    """Escapes LaTeX's special characters, so text never becomes a command. Letters stay, for XeLaTeX and Biber."""
    return _SPECIAL.sub(lambda special: _ESCAPES.get(special[0]) or f"{special[0]}{{}}", content)
