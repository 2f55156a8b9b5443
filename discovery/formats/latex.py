"""Converts the LaTeX in BibTeX fields to and from text, in which italics and scripts are HTML tags."""

import html
import re
import unicodedata
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

from discovery.records import inline
from shamra import maths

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
_TAGS = {"textit": "i", "emph": "i", "mkbibemph": "i", "textsuperscript": "sup", "textsubscript": "sub"}
_TAGGED = re.compile(rf"\\({'|'.join(_TAGS)}) ?\{{|\{{\\(it|em|itshape)(?![A-Za-z]) ?|\\.|[{{}}]")
_IN_TEXT_MODE = re.compile(r"\\ifmmode(?![A-Za-z]).{0,80}?\\else(?![A-Za-z]) ?(.{0,80}?)\\fi(?![A-Za-z]) ?")
_ENSURED = re.compile(r"\\ensuremath\{((?:[^{}$]|\{[^{}]*\}){1,200})\}")
_OUTER_ACCENT = re.compile(r"""(\\(?:[`'^~=."]|[urHvdckb](?![A-Za-z]))) ?\{?(\\(?:[`'^~=."]|[urHvdckb][ {])\{?\\?\w)""")
_ESCAPES = {sign: f"\\{sign}" for sign in "&%$#_"}
_ESCAPES |= {sign: f"{{\\{name}}}" for name, sign in _NAMED.items() if sign in "\\~^{}`"}
_SPECIAL = re.compile(r"[&%$#_\\~^{}`]|-(?=-)|'(?=')")


def to_text(latex: str) -> str:
    if "\\" not in latex and "$" not in latex:
        return _TOKEN.sub(_plain, latex)
    latex = latex.replace(r"$\less$", "<").replace(r"$\greater$", ">")  # How Crossref's BibTeX writes a tag.
    latex = re.sub(r"(?<!\$)\\(?:nice|s)frac\{([^{}$]{1,20})\}\{([^{}$]{1,20})\}", r" \1/\2", latex)
    latex = _ENSURED.sub(lambda found: inline.formula(found[1]) or found[1], _IN_TEXT_MODE.sub(r"\1", latex))
    latex = maths.TEX.sub(_formula, _tagged(_SETTING.sub("", latex)))
    # A letter with two accents gets its inner one first.
    latex = _OUTER_ACCENT.sub(lambda found: f"{found[1]}{{{_TOKEN.sub(_plain, found[2].replace('{', ' '))}}}", latex)
    return _TOKEN.sub(_plain, latex)


def _formula(found: re.Match[str]) -> str:
    written = inline.formula_in(found)
    return found[0] if written is None else from_text(written)


def _tagged(latex: str) -> str:
    opened: list[str] = []

    def tag(found: re.Match[str]) -> str:
        if found[0] == "}":
            return f"</{closed}>" if opened and (closed := opened.pop()) else "}"
        if found[0] == "{" or found[1] or found[2]:
            opened.append(_TAGS[found[1]] if found[1] else "i" if found[2] else "")
            return f"<{opened[-1]}>" if opened[-1] else "{"
        return found[0]

    return _TAGGED.sub(tag, latex)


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


def from_markup(markup: str) -> str:
    """A title's HTML as LaTeX."""
    commands = {f"<{tag}>": f"\\{command}{{" for command, tag in reversed(_TAGS.items())}
    pieces = re.split("(</?(?:i|sup|sub)>)", markup)
    return "".join(commands.get(one, "}") if at % 2 else from_text(html.unescape(one)) for at, one in enumerate(pieces))


def split(value: str, separator: str) -> list[str]:
    """Splits at each separator that is outside braces."""
    pieces, start, depth = [], 0, 0
    for mark in re.finditer(rf"(\\.|[{{}}])|{separator}", value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0 and not mark[1]:
            pieces.append(value[start : mark.start()])
            start = mark.end()
    return [piece.strip() for piece in [*pieces, value[start:]] if piece.strip()]
