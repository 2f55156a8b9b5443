"""What changed between two texts, word by word."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from research_plans.citations import markup
from research_plans.citations.apa import Bibliography
from research_plans.exports import markdown

_TOKEN = re.compile(r"\S+\s*")
MOST_WORDS = 3000  # Matching takes up to the square of the length, so longer texts are compared by sentences.


@dataclass(frozen=True)
class Piece:
    kind: str  # same, removed or added
    text: str


def between(old: str, new: str) -> list[Piece]:
    unit = _TOKEN if len(f"{old} {new}".split()) <= MOST_WORDS else re.compile(r"[^.\n]*(?:[.\n]\s*|$)")
    before, after = unit.findall(old), unit.findall(new)
    matcher = SequenceMatcher(None, [*map(str.strip, before)], [*map(str.strip, after)], autojunk=False)
    pieces: list[Piece] = []
    removed = added = ""
    steps = matcher.get_opcodes()
    for at, (step, i, j, k, m) in enumerate(steps):
        # A lone short word that happens to survive would cut a rewritten clause into confetti.
        if step == "equal" and not (0 < at < len(steps) - 1 and len("".join(after[k:m])) <= 5):
            pieces += [Piece("removed", removed), Piece("added", added), Piece("same", "".join(after[k:m]))]
            removed = added = ""
        else:
            removed, added = removed + "".join(before[i:j]), added + "".join(after[k:m])
    return [piece for piece in (*pieces, Piece("removed", removed), Piece("added", added)) if piece.text]


def as_read(stored: str, bibliography: Bibliography) -> str:
    """Stored Markdown with citations and blanks spelled out, and without its escapes or emphasis."""
    return markup.unescape(re.sub(r"(?<!\\)\*\*", "", markdown.spelled_out(stored, bibliography)))
