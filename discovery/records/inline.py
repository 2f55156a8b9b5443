"""Reads the markup that publishers leave in titles and abstracts: HTML, JATS, MathML and TeX formulas."""

import html
import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from shamra import maths, scripts, text

_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+)?"
_KEPT = {"i": "i", "em": "i", "italic": "i", "sup": "sup", "sub": "sub", "inf": "sub"}
_KEPT_TAG = re.compile(rf"<(/?)(?:jats:)?({'|'.join(_KEPT)}){_ATTRIBUTES}>", re.I)
_INLINE_TAG = re.compile(rf"</?(?:(?:jats:)?(?:b|u|strong|scp?|bold)|span|font|a|small|mark){_ATTRIBUTES}>", re.I)
_BLOCK_TAG = re.compile(
    rf"</?(?:p|br|div|h[1-6]|title|sec|(?:jats|mml):[\w-]++|inline-formula|alternatives|tex-math){_ATTRIBUTES}\s?/?>",
    re.I,
)
_STYLED_SCRIPT = re.compile(r"<span [^<>]{0,200}vertical-align: ?su([pb])[^<>]{0,200}>([^<>]*+)</span>")
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_TEX_BESIDE = r"<(?:jats:)?tex-math\b[^<>]*+>[^<]*+</(?:jats:)?tex-math> ?"  # The same formula once more.
_MATHML = re.compile(
    rf"(?:{_TEX_BESIDE})?(<(?:mml:)?math\b(?:[^<]|<(?!/?(?:mml:)?math\b))*+</(?:mml:)?math>)(?: ?{_TEX_BESIDE})?"
)
# While a text is read, private-use characters stand for the kept tags. `text.clean` lets none in.
_SIGNS = {tag: chr(0xE000 + at) for at, tag in enumerate(("i", "/i", "sup", "/sup", "sub", "/sub"))}
_TAGS = {sign: tag for tag, sign in _SIGNS.items()}
_SIGN = re.compile(f"([{''.join(_TAGS)}])")
_FACES = {"italic": "i", "superscript": "sup", "subscript": "sub"}  # EndNote's names.


def without_tags(name: str) -> str:
    """For names, which hold no formulas."""
    return plain_text(name, formulas=False)


def plain_text(markup: str, *, formulas: bool = True) -> str:
    """Removes publishers' formatting. Anything else in angle brackets is part of the text."""
    content = _read(markup, formulas)
    if _SIGN.search(content):
        line = ""
        for script, pieces in groupby(_pieces(content), key=lambda piece: piece[2]):
            piece = "".join(words for words, _italic, _script in pieces)
            line += scripts.plain(piece, script, line) if script else piece
        content = " ".join(line.split())
    return content if content.isascii() else unicodedata.normalize("NFC", content)


def kept_markup(markup: str) -> str:
    """As HTML with only <i>, <sup> and <sub>, or "" if the plain text shows it all."""
    if not _SIGN.search(content := _read(markup)):
        return ""
    pieces = list(_pieces(content))
    throughout = all(italic for words, italic, _script in pieces if text.WORD.search(words))  # That marks nothing.
    line = ""
    for italic, group in groupby(pieces, key=lambda piece: piece[1] and not throughout):
        written = ""
        for script, same in groupby(group, key=lambda piece: piece[2]):
            words = html.escape("".join(piece[0] for piece in same), quote=False)
            is_tagged = script and scripts.in_unicode(words, script) is None
            written += (
                f"<{script}>{words}</{script}>" if is_tagged else scripts.plain(words, script, "") if script else words
            )
        line += f"<i>{written}</i>" if italic else written
    return unicodedata.normalize("NFC", " ".join(line.split())) if "<" in line else ""


def of_element(element: Element) -> str:
    """An XML element's text, with the formatting inside it as tags."""
    name = element.tag.rpartition("}")[2]
    if name == "math":
        return maths.on_one_line(maths.from_mathml(element))
    content = (element.text or "") + "".join(of_element(child) + (child.tail or "") for child in element)
    for tag in filter(None, (_KEPT.get(name), *map(_FACES.get, element.get("face", "").split()))):
        content = f"<{tag}>{content}</{tag}>"
    return content


def formula(tex: str) -> str | None:
    return maths.on_one_line(node) if (node := maths.from_tex(tex)) else None


def formula_in(found: re.Match[str]) -> str | None:
    """`found` is a match of `maths.TEX`. Databases leave prices unescaped, so figures alone are no formula."""
    tex = maths.tex_of(found)
    is_one = re.search(r"[\\^_]|^[^\s\d]{1,3}$|^[A-Za-z]\S{0,12}$", tex) and not _SIGN.search(tex)
    return maths.in_place(line, found) if is_one and (line := formula(tex)) else None


def without_entities(written: str) -> str:
    return _ENTITY.sub(_character, written)


def _character(entity: re.Match[str]) -> str:
    # html.unescape alone would also read the start of an unknown name, as in "&notation;".
    return text.printable(html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0]))


def _read(markup: str, formulas: bool = True) -> str:
    content = text.one_line(markup)
    for _ in range(8):  # Some sources escape twice or more. Repeating lets an export read back the same.
        if "&" not in content and "<" not in content and "$" not in content and "\\(" not in content:
            break
        plainer = without_entities(_MATHML.sub(_mathml, _STYLED_SCRIPT.sub(r"<su\1>\2</su\1>", content)))
        plainer = maths.TEX.sub(lambda found: formula_in(found) or found[0], plainer) if formulas else plainer
        if not _MATHML.search(plainer) or plainer == content:  # MathML that was escaped is read in the next round.
            plainer = _KEPT_TAG.sub(lambda tag: _SIGNS[tag[1] + _KEPT[tag[2].lower()]], plainer)
            plainer = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", plainer))
        if plainer == content:
            break
        content = " ".join(plainer.split())
    return content


def _mathml(found: re.Match[str]) -> str:
    bare = re.sub(r'\sxmlns(?::\w+)?="[^"]*"|(?<=<)mml:|(?<=</)mml:', "", found[1])
    try:
        root = fromstring(_ENTITY.sub(lambda entity: html.escape(_character(entity)), bare), forbid_dtd=True)
    except (ParseError, DefusedXmlException):
        return re.sub(r"<[^<>]*>", " ", bare)
    return maths.in_place(maths.on_one_line(maths.from_mathml(root)), found)


def _pieces(content: str) -> Iterator[tuple[str, bool, str]]:
    """Each stretch of text, whether it is italic, and its script. A script that is never closed ends with its word."""
    italic, script = False, ""
    last = {tag: content.rfind(_SIGNS[f"/{tag}"]) for tag in ("i", "sup", "sub")}
    at, is_closed = 0, True
    for piece in _SIGN.split(content):
        at += len(piece)
        if (tag := _TAGS.get(piece)) in ("i", "/i"):
            italic = tag == "i" and at <= last["i"]
        elif tag:
            script, is_closed = ("", True) if tag[0] == "/" else (tag, at <= last[tag])
        elif script and not is_closed:
            word, space, rest = piece.partition(" ")
            yield from ((word, italic, script), (space + rest, italic, script := ""))
        elif piece:
            yield piece, italic, script
