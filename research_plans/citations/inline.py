"""What a section's text may hold beyond Markdown: formulas, a few tags, and asterisks that multiply."""

import html
import re

from shamra import maths, scripts

# The few tags that are read. A stored text has them with their < escaped, like any other.
_OPEN = "(?:<|&lt;)"
TAG = re.compile(rf"{_OPEN}(?:br ?/?>|(?P<tag>sup|sub)>(?P<inner>.{{1,200}}?){_OPEN}/(?P=tag)>)", re.IGNORECASE)
_VERBATIM = re.compile(rf"{maths.TEX.pattern}|`[^`\n]{{1,500}}`")
# An asterisk between two terms multiplies, unless it ends italics, as in *t*(38), or follows an Arabic particle.
_PRODUCT = re.compile(
    rf"{_VERBATIM.pattern}|(?<=\d)\*[A-Za-z]{{1,4}}\*(?!\w)"
    rf"|(?:(?<![\w*)\\])|(?<=\b[وفبلك])|(?<=ال)|(?<=(?<![\w*])\*\*))\*(?=[^\s*])(?:[^*\n]|(?<=\d)\*(?=\d)){{1,300}}+\*"
    r"|(?P<product>(?<=[\w)²³%])(?<!\b[وفبلك])\*(?=[\w(]|\.\d)|(?<=\d)\*\*(?=\d))"
)
_FIGURES_TIMES = re.compile(r"\b\d+(?:\\\*\d+)+")


def tag_of(found: re.Match[str]) -> str:
    """What a match of `TAG` means: br, sup or sub."""
    return (found["tag"] or "br").lower()


def formula_of(tex: str) -> maths.Node | None:
    return maths.from_tex(tex.replace("&lt;", "<"))


def is_only_a_formula(found: re.Match[str]) -> bool:
    """Whether a match of `maths.TEX` is a formula that can hide no source. Its brackets are then no citations."""
    return bool(maths.tex_of(found)) and not re.search(
        r"@|\[\[|://|www\.|(?<![\\\w])[^\W\d]{2,}\W{1,6}(?:1[4-9]|20)\d\d\b|\^\{?\[", found[0]
    )


def without_formulas(markdown: str) -> str:
    """Replaces each with underscores of the same length."""
    return maths.TEX.sub(lambda found: "_" * len(found[0]) if is_only_a_formula(found) else found[0], markdown)


def with_products(markdown: str, sign: str) -> str:
    """Writes each asterisk that multiplies as `sign`."""
    return _PRODUCT.sub(lambda found: _as_product(found, sign), markdown) if "*" in markdown else markdown


def _as_product(found: re.Match[str], sign: str) -> str:
    if found[0][0] == "*" and not found["product"]:  # Italics, which may hold a product of figures.
        return re.sub(r"(?<=\d)\*(?=\d)", lambda _star: sign, found[0])
    return sign * len(found[0]) if found["product"] else found[0]


def portable(markdown: str) -> str:
    """As other Markdown readers need it, to show what Shamra's does."""

    def tag(found: re.Match[str]) -> str:
        if (name := tag_of(found)) == "br":
            return "<br>"
        inner = TAG.sub(tag, found["inner"])
        return scripts.in_unicode(inner, name) or f"<{name}>{inner}</{name}>"

    def formula(found: re.Match[str]) -> str:
        written = f"${found['bracketed'].strip()}$" if found["bracketed"] else found[0]
        return written.replace("&lt;", "< ") if maths.tex_of(found) else found[0]

    return TAG.sub(
        tag,
        maths.TEX.sub(
            formula, _FIGURES_TIMES.sub(lambda found: found[0].replace(r"\*", "×"), with_products(markdown, r"\*"))
        ),
    )


def as_text(markdown: str) -> str:
    """With formulas, tags and code as the plain text that they show. A product's asterisk is escaped."""
    bare = TAG.sub(_tag_as_text, _VERBATIM.sub(_formula_as_text, with_products(markdown, r"\*")))
    return re.sub(r"(?<!\\)`([^`\n]+)(?<!\\)`", r"\1", bare)


def _tag_as_text(found: re.Match[str]) -> str:
    name, inner = tag_of(found), TAG.sub(_tag_as_text, found["inner"] or " ")
    before = found.string[max(0, found.start() - 1) : found.start()]
    return scripts.plain(html.unescape(inner), name, before) if found["tag"] else inner


def _formula_as_text(found: re.Match[str]) -> str:
    node = formula_of(tex) if found[0][0] != "`" and (tex := maths.tex_of(found)) else None
    return maths.in_place(maths.on_one_line(node), found).replace("*", r"\*") if node else found[0]
