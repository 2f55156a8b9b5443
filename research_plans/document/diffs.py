"""What changed between two texts, word by word."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from research_plans.citations import markup
from research_plans.citations.styles.bibliography import Bibliography
from research_plans.document import markdown

_TOKEN = re.compile(r"\S+\s*")


@dataclass(frozen=True)
class Piece:
    kind: str  # same, removed or added
    text: str


def between(old: str, new: str) -> list[Piece]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    pieces: list[Piece] = []
    removed = added = ""
    steps = Indel.opcodes([*map(str.strip, before)], [*map(str.strip, after)]).as_list()
    for at, (step, i, j, k, m) in enumerate(steps):
        # One short word in common would split a rewritten clause into fragments, so it counts as changed.
        if step == "equal" and not (0 < at < len(steps) - 1 and len("".join(after[k:m])) <= 5):
            pieces += [Piece("removed", removed), Piece("added", added), Piece("same", "".join(after[k:m]))]
            removed = added = ""
        else:
            removed, added = removed + "".join(before[i:j]), added + "".join(after[k:m])
    return [piece for piece in (*pieces, Piece("removed", removed), Piece("added", added)) if piece.text]


def as_read(stored: str, bibliography: Bibliography) -> str:
    """Stored Markdown with citations and blanks spelled out, and without its escapes or emphasis."""
    return markup.unescape(
        re.sub(r"(?<![\\\d])\*\*(\S.*?)(?<!\\)\*\*", r"\1", markdown.spelled_out(stored, bibliography))
    )
