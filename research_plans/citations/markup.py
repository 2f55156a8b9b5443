"""Sections' stored Markdown: `[@key; @key]` cites, `[+@key]` cites within the sentence, `[[…]]` is a blank."""

import re
from collections.abc import Iterable, Sequence

MARKER = re.compile(r"\[(?P<narrative>\+?)(?P<keys>@[a-z0-9]+(?:; @[a-z0-9]+)*)\]")
BLANK = re.compile(r"\[\[(?P<blank>[^\[\]\n]+)\]\]")
MARKER_OR_BLANK = re.compile(f"{MARKER.pattern}|{BLANK.pattern}")

_SPECIAL = re.compile(r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|^[#>]|^[-+=](?=[-=\s]|$)|#$")
_ORDINAL = re.compile(r"^(\d+)([.)])(?=\s|$)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&lt;|&amp;")


def keys_of(marker: re.Match[str]) -> list[str]:
    return [key.removeprefix("@") for key in marker["keys"].split("; ")]


def cited_keys(markdown: str) -> list[str]:
    return list(dict.fromkeys(key for found in MARKER.finditer(markdown) for key in keys_of(found)))


def marker(keys: Iterable[str], narrative: bool = False) -> str:
    return f"[{'+' if narrative else ''}{'; '.join(f'@{key}' for key in keys)}]"


def blank(description: str) -> str:
    return f"[[{description}]]"


def without_markers(markdown: str, subject: str = "") -> str:
    """`subject` stands in for a marker that is part of its sentence."""
    return re.sub(rf"( ?){MARKER.pattern}", lambda m: m[1] + subject if m["narrative"] and subject else "", markdown)


def without_html(markdown: str) -> str:
    return re.sub(r"<(?=[A-Za-z/!?]|[^\s<>]*@)", "&lt;", markdown)


def escape(line: str) -> str:
    """One line of someone's text as Markdown that shows just that text."""
    line = re.sub(r"&(?=#?\w+;)", "&amp;", " ".join(line.split()))
    return without_html(_ORDINAL.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", line)))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: found[1] or {"&lt;": "<", "&amp;": "&"}[found[0]], markdown)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
