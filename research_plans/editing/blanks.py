"""A plan's open blanks. Those that ask for the same fact in several places count as one."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from research_plans.citations import blank_patterns, markup
from research_plans.models import Section
from shamra import text

_NEXT_WORD = re.compile(r"[ -]?([%٪]|[^\W_]*)")


@dataclass(frozen=True)
class Place:
    id: str  # It stays the same until the sentence changes.
    section: Section
    span: tuple[int, int]
    sentence: str
    sentence_start: int
    unit: str


@dataclass(frozen=True)
class Blank:
    id: str
    description: str
    identity: str
    wants_a_source: bool
    is_general: bool
    places: list[Place] = field(default_factory=list)


def unit_of(found: re.Match[str]) -> str:
    """The word after a blank, which tells what a [[number]] counts."""
    after = _NEXT_WORD.match(found.string, found.end())
    return text.fold(after[1]) if after else ""


@lru_cache(maxsize=256)
def _id(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:12]


def _places(section: Section) -> Iterable[tuple[str, Place]]:
    if not (found := list(markup.BLANK.finditer(markdown := section.markdown))):
        return
    spans = markup.sentence_spans(markdown)
    sentences = [markdown[start:end] for start, end in spans]
    copies, seen = Counter(sentences), Counter[tuple[str, int]]()
    for blank in found:
        at = bisect_right(spans, blank.start(), key=lambda span: span[0]) - 1
        is_inside = at >= 0 and blank.start() < spans[at][1]
        start, sentence = (spans[at][0], sentences[at]) if is_inside else (blank.start(), blank[0])
        seen[where := (sentence, blank.start() - start)] += 1
        # The id includes the count of identical sentences, so that none inherits the id of one that was filled.
        name = _id(section.slug, _id(sentence), where[1], seen[where], copies[sentence])
        yield blank["blank"], Place(name, section, blank.span(), sentence, start, unit_of(blank))


def in_sections(sections: Iterable[Section]) -> list[Blank]:
    blanks: dict[str, Blank] = {}
    for section in sections:
        for description, place in _places(section):
            identity, is_general = blank_patterns.identity(description), blank_patterns.is_general(description)
            wants_a_source = blank_patterns.asks_for_a_source(description)
            name = place.id if wants_a_source or is_general else _id(identity)
            blank = Blank(name, markup.unescape(description), identity, wants_a_source, is_general)
            blanks.setdefault(name, blank).places.append(place)
    return list(blanks.values())
