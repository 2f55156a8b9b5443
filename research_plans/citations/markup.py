"""Sections' stored Markdown: `[@key; @key]` cites, `[+@key]` cites within the sentence, `[[…]]` is a blank."""

import html
import re
from collections.abc import Iterable, Sequence

from research_plans.citations import inline
from shamra import text

MARKER = re.compile(r"\[(?P<narrative>\+?)(?P<keys>@[a-z0-9]+(?:; @[a-z0-9]+)*)\]")
BLANK = re.compile(r"\[\[(?P<blank>[^\[\]\n]+)\]\]")
MARKER_OR_BLANK = re.compile(f"{MARKER.pattern}|{BLANK.pattern}")
# A page, or an article of a law, in brackets after a marker is part of the citation.
PAGE_LABEL = r"pp?\.|(?:ص\.? ?){1,2}"
ARTICLE_LABEL = r"[Aa]rt(?:s?\.|icles?)|الماد(?:ة|تان|تين)|المواد|م\.?"
OTHER_LABEL = r"ss?\.|§§?|paras?\.|ج\.?"
_WITHIN_A_PLACE = r"[\d–,،/ -]|و(?= ?\d)|مكرر|(?:ال)?(?:فقرة|بند)|[فص]\.?(?= ?\d)|وما (?:بعدها|يليها)|ff?\."
_PLACE = rf"(?:{PAGE_LABEL}|{ARTICLE_LABEL}|{OTHER_LABEL}) ?\d(?:{_WITHIN_A_PLACE}){{0,24}}|المادة الأولى"
_CITATION = rf"{MARKER.pattern}(?: \((?P<page>{_PLACE})\))?"
CITATION_OR_BLANK = re.compile(f"{_CITATION}|{BLANK.pattern}")
LIST_ITEM = re.compile(r" *(?:[-*]|\d+[.)]) ")
QUOTATION = re.compile(r"“([^“”]+)”|«([^«»]+)»|\"([^\"\n]+)\"|‘((?:[^‘’\n]|’(?=\w))+)’")

_ADJACENT = re.compile(r"\[(@[^\[\]\\]+)\][ ,;،؛]*\[(@[^\[\]\\]+)\]")
_LEAD_IN = re.compile(r"(?:[-*>] +)?(?:\*\*[^*\n\[]{1,60}(?:[.:]\*\*|\*\*:) +)?")
_TRAILING_MARKERS = re.compile(r"(?:\[@[^\[\]]+\] ?)+\.?\s*")
_SPECIAL = re.compile(r"[\\`*\[\]]|\$(?=[^$]*\$)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|^[#>]|^[-+=](?=[-=\s]|$)|#$")
_ORDINAL = re.compile(r"^(\d+)([.)])(?=\s|$)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&lt;|&amp;")


def keys_of(marker: re.Match[str]) -> list[str]:
    return [key.removeprefix("@") for key in marker["keys"].split("; ")]


def cited_keys(markdown: str) -> list[str]:
    return list(dict.fromkeys(key for found in MARKER.finditer(markdown) for key in keys_of(found)))


def count_citations(markdown: str) -> int:
    return sum(len(keys_of(found)) for found in MARKER.finditer(markdown))


def marker(keys: Iterable[str], narrative: bool = False) -> str:
    return f"[{'+' if narrative else ''}{'; '.join(f'@{key}' for key in keys)}]"


def with_markers_joined(markdown: str) -> str:
    def join(found: re.Match[str]) -> str:
        return f"[{'; '.join(dict.fromkeys(f'{found[1]}; {found[2]}'.split('; ')))}]"

    while (joined := _ADJACENT.sub(join, markdown)) != markdown:
        markdown = joined
    return markdown


def blank(description: str) -> str:
    return f"[[{description}]]"


def without_markers(markdown: str) -> str:
    return re.sub(f" ?{_CITATION}", "", markdown)


def without_html(markdown: str) -> str:
    return re.sub(r"<(?=[A-Za-z/!?]|[^\s<>]*@)", "&lt;", markdown)


def without_rules(markdown: str) -> str:
    """Removes horizontal rules, which make the line above a heading, and code fences, which would swallow an export."""
    return re.sub(r"^ {0,3}(?:(?:[-=*_] ?){2,}|`{3,}\w*|~{3,}\w*)$", "", markdown, flags=re.MULTILINE)


def without_links_or_html(markdown: str) -> str:
    """Disables everything that could become HTML, a link or a link definition."""
    unlinked = re.sub(r"\](?=\()|(?<!\])\](?=:)", "] ", markdown)
    return re.sub(r"\n{3,}", "\n\n", without_html(unlinked)).strip()


def escape(line: str) -> str:
    """One line of someone's text as Markdown that shows just that text."""
    line = re.sub(r"&(?=#?\w+;)", "&amp;", " ".join(line.split()))
    line = _ORDINAL.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", line))
    return without_html(re.sub(r"(<(?:br ?/?|sup|sub))>", r"\1\\>", line, flags=re.IGNORECASE))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: found[1] or {"&lt;": "<", "&amp;": "&"}[found[0]], markdown)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def plain(markdown: str, *, keep_blanks: bool = False) -> str:
    """Returns the text without markers, Markdown syntax and, unless they are kept, blanks."""
    bare = without_markers(markdown if keep_blanks else BLANK.sub("", markdown))
    if re.search(r"[$<&`]|\\\(|\S\*\S", bare):
        bare = re.sub(r"&(?!amp;|lt;)#?\w+;", _entity_as_text, inline.as_text(bare))
    syntax = r"^(?:[-*]|>(?! \.?\d)|\d+\.|#+) +|(?<![\\\s])\*+|(?<!\\)\*+(?! )"
    return unescape(re.sub(syntax, "", bare, flags=re.MULTILINE)).strip()


def _entity_as_text(found: re.Match[str]) -> str:
    return escape(text.printable(html.unescape(found[0]))) or " "


def masked(markdown: str, pattern: re.Pattern[str]) -> str:
    """Replaces each match with underscores of the same length, so that offsets stay valid."""
    return pattern.sub(lambda found: "_" * len(found[0]), markdown)


def sentence_spans(markdown: str) -> list[tuple[int, int]]:
    """Each sentence without its bullet, number or bold label. A citation after the full stop goes with it."""
    hidden = masked(markdown, BLANK)
    if "] (" in hidden:  # The stop in (art. 7) ends no sentence.
        hidden = re.sub(_CITATION, lambda found: found[0].replace(".", "_"), hidden)
    spans: list[tuple[int, int]] = []
    for start, end in text.sentence_spans(hidden):
        if _ORDINAL.fullmatch(hidden[start:end]) and is_line_start(markdown, start):
            continue
        if (lead := _LEAD_IN.match(hidden, start, end)) and lead.end() < end:
            start = lead.end()
        trailing = _TRAILING_MARKERS.match(hidden, start, end)
        if trailing and spans and "\n" not in markdown[spans[-1][1] : start]:
            spans[-1] = spans[-1][0], start + len(trailing[0].rstrip())
            start = trailing.end()
        if start < end:
            spans.append((start, end))
    return spans


def sentences(markdown: str) -> list[str]:
    return [markdown[start:end] for start, end in sentence_spans(markdown)]


def is_line_start(markdown: str, at: int) -> bool:
    return not line_before(markdown, at).strip()


def line_before(markdown: str, at: int) -> str:
    return markdown[markdown.rfind("\n", 0, at) + 1 : at]


def replaced(markdown: str, changes: Iterable[tuple[tuple[int, int], str]]) -> str:
    """Replaces these spans. Deleting one also removes the space after it, and a bullet that it leaves empty."""
    for (start, end), new in sorted(changes, reverse=True):
        before, after = markdown[:start], markdown[end:]
        if not new:
            after = after.lstrip(" ")
            if after[:1] in ("", "\n"):
                before = re.sub(r"(?:\A|\n) *(?:[-*>]|\d+[.)]) *\Z", "", before).rstrip(" ")
        markdown = before + new + after
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()
