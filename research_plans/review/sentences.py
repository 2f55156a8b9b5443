"""Defects that lie in one sentence, and that replacing it would mend."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from research_plans.citations import markup
from research_plans.citations.claims import claims_in
from research_plans.values import RESEARCHERS, Check, Defect, Study
from shamra import text

SHORTEST_JUDGED = 8  # Words. Shorter sentences repeat innocently, and may be a foreign term.
REPEATED_SHARE = 0.8  # A sentence repeats another that has this share of its three-word runs.

Span = tuple[int, int]


def prose(markdown: str) -> Iterator[tuple[Span, str]]:
    """Each sentence outside tables and headings."""
    for start, end in markup.sentence_spans(markdown):
        if not markup.line_before(markdown, end).startswith(("|", "#")):
            yield (start, end), markdown[start:end]


def of_citations(slug: str, markdown: str, checks: Sequence[Check], studies: Sequence[Study]) -> Iterator[Defect]:
    """Skips checks whose call failed: few shared words are no reason to change a sentence that no model has read."""
    spans = {claim.offset: claim.span for claim in claims_in(markdown, studies)}
    for check in (check for check in checks if check.is_faulty and not check.has_failed):
        span = spans.get(check.offset) if check.key else check.span
        yield Defect(check.fault, slug, span, check.detail or check.key)


def of_language(slug: str, markdown: str, language: str) -> Iterator[Defect]:
    """A quotation may be in any language, and Arabic may carry many Latin terms."""
    for span, sentence in prose(markdown):
        own = markup.plain(markup.QUOTATION.sub("", sentence))
        arabic = text.arabic_share(own)
        if text.count_words(own) >= SHORTEST_JUDGED and (arabic < 0.1 if language == "ar" else arabic > 0.6):
            yield Defect("sentence_language", slug, span)


def of_researcher(slug: str, markdown: str, researcher: str) -> Iterator[Defect]:
    """Finds الباحث used for الباحثة, or the reverse. In a cited sentence or a quotation it may mean someone else."""
    wrong = {"male": "باحثه", "female": "باحث"}.get(researcher)
    for span, sentence in prose(markdown) if wrong else ():
        own = text.fold(markup.QUOTATION.sub("", sentence))
        if not markup.MARKER.search(sentence) and re.search(rf"\b[وف]?(?:[بك]?ال|لل){wrong}\b", own):
            yield Defect("wrong_researcher", slug, span, RESEARCHERS[researcher])


def of_repetition(slug: str, markdown: str, earlier: Mapping[str, str]) -> Iterator[Defect]:
    """`earlier` is other sections' Markdown by title. Lists and questions are parallel or restated on purpose."""
    seen = [(title, triples) for title, other in earlier.items() for _, triples in _statements(other)]
    for span, triples in _statements(markdown):
        repeats = (title for title, theirs in seen if len(triples & theirs) >= REPEATED_SHARE * len(triples))
        if (title := next(repeats, None)) is not None:
            yield Defect("repetition", slug, span, title)
        seen.append(("", triples))


@lru_cache(maxsize=256)
def _statements(markdown: str) -> list[tuple[Span, frozenset[tuple[str, str, str]]]]:
    found = []
    for span, sentence in prose(markdown):
        words = text.words(markup.plain(sentence))
        is_listed = markup.LIST_ITEM.match(markup.line_before(markdown, span[1]))
        if len(words) >= SHORTEST_JUDGED and not sentence.endswith(("?", "؟")) and not is_listed:
            found.append((span, frozenset(zip(words, words[1:], words[2:], strict=False))))
    return found


def by_sentence(defects: Iterable[Defect]) -> dict[Span, list[Defect]]:
    """Groups defects by sentence, in the text's order. Of two spans that overlap, the first is kept."""
    grouped: dict[Span, list[Defect]] = {}
    for defect in sorted(defects, key=lambda defect: defect.span or (0, 0)):
        if defect.span and (defect.span in grouped or all(end <= defect.span[0] for _, end in grouped)):
            grouped.setdefault(defect.span, []).append(defect)
    return grouped
