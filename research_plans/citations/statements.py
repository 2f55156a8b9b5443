"""Checks sentences with no citation. Code flags ("nominates") those that may need one, and a model judges them.

No sentence is changed, and their checks have no key. The verdict is `unchecked` until a model has read the sentence,
then `read`, or `unsupported` if it needs repair. The reason is its flag, if any; the detail marks a possible citation.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from research_plans.citations import blank_patterns, editor_text, markup, own_facts, typed_sources
from research_plans.citations.claims import FUTURE
from research_plans.values import Check
from shamra import text

NEEDS_SOURCE, POSSIBLE_SOURCE, OWN_FACT = "needs_source", "possible_source", "invented_fact"
NOT_READ = "not_read"
VERDICTS = ("fine", NEEDS_SOURCE, "invented")
FEWEST_WORDS = 4

# Matched against folded text.
_PERCENTAGE = re.compile(r"\d ?(?:[%٪]|per ?cent\b|(?:في |ب)الما?ي?ه)")
_STATISTICS = re.compile(
    r"\b(ci|confidence (level|interval)|(margin|power) (of|is)|significance|assumed)\b|مستوي (ال)?(ثقه|دلاله)"
)
# Matched against the text as written.
_CLAUSE_END = re.compile(r"[,;،؛] ")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SAYS = re.compile(rf"\b{typed_sources.SAYS}|{typed_sources.ARABIC_SAYS}\b")
_SOMEONE_SAYS = re.compile(
    rf"\b[A-Z][a-z]+ {typed_sources.SAYS}|{typed_sources.ARABIC_SAYS} (?:\w+ ){{1,3}}(?:عام|سنة) \d"
)
_NAME_OR_FIGURE = re.compile(r"(?<=\S )[^\W_a-z]")
_CELL = re.compile(r"[^|\s](?:\\\||[^|])*+")


@dataclass(frozen=True)
class Author:
    """What the plan's author has written themselves."""

    said: str  # All that they told Shamra or typed into the plan. What repeats it is not invented.
    written_by_model: bool = True  # If no model writes the plan, what they did not type is Shamra's own guidance.

    @cached_property
    def _lines(self) -> set[str]:
        return set(self.said.split("\n"))

    def typed(self, sentence: str) -> bool:
        return sentence in self._lines


def spans(markdown: str) -> Iterator[tuple[int, int]]:
    """Yields the span of each table cell, and of each sentence outside a table."""
    for line in re.finditer(r"^\|.*", markdown, re.MULTILINE):
        for cell in _CELL.finditer(markdown, *line.span()):
            yield cell.start(), cell.start() + len(cell[0].rstrip())
    yield from (s for s in markup.sentence_spans(markdown) if not markup.line_before(markdown, s[1]).startswith("|"))


def by_code(markdown: str, author: Author) -> list[Check]:
    """Returns a check for each sentence that code flags, or that is worth a model's reading."""
    checks, forms = [], editor_text.typed_citations(markdown, author.said)
    for start, end in sorted(spans(markdown)):
        sentence = markdown[start:end]
        if not author.written_by_model and not author.typed(sentence):
            continue
        mark = _nomination(sentence, [markdown[i:j] for i, j in forms if start <= i < end], author)
        if mark or (_could_state_a_fact(sentence) and not markup.line_before(markdown, end).startswith(("|", "#"))):
            verdict = "read" if mark == NEEDS_SOURCE and _needs_no_reading(sentence, author) else "unchecked"
            checks.append(Check(start, "", sentence, verdict, mark, detail=mark * (mark == POSSIBLE_SOURCE)))
    return checks


def verdicts_for(check: Check) -> tuple[str, ...]:
    """What a model may answer. A flagged percentage can be cleared only as a figure of the planned study."""
    return (NEEDS_SOURCE, "about_the_planned_study") if check.reason == NEEDS_SOURCE else VERDICTS


def with_opinion(check: Check, verdict: str, author: Author) -> Check:
    """`verdict` is the model's, or `refused` if it would not read the sentence."""
    if verdict == "refused":
        return replace(check, verdict="read", reason=check.reason or NOT_READ)
    if verdict == "invented" and not author.typed(check.claim):
        return replace(check, verdict="unsupported", reason=POSSIBLE_SOURCE if check.detail else OWN_FACT)
    if verdict == "needs_source" and not _asks_for_a_source(check.claim):
        return replace(check, verdict="read", reason=NEEDS_SOURCE)
    stands = check.reason == OWN_FACT and own_facts.is_plain(check.claim) and verdict != "needs_source"
    return replace(check, verdict="read", reason=OWN_FACT if stands else "")


def _nomination(sentence: str, forms: Sequence[str], author: Author) -> str:
    """Returns the sentence's flag, or "". `forms` are its parts that look like citations."""
    own = markup.BLANK.sub("", markup.QUOTATION.sub("", sentence))
    is_cited = markup.MARKER.search(sentence)
    if not author.typed(sentence):  # A person's typed citations are offered for linking instead.
        if any(form.strip("()") not in author.said for form in forms):
            return POSSIBLE_SOURCE
        if not is_cited and own_facts.may_be_invented(own, author.said):
            return OWN_FACT
    has_a_source = is_cited or forms or _asks_for_a_source(sentence)
    return NEEDS_SOURCE if not has_a_source and _clauses_of_fact(own) else ""


def _clauses_of_fact(sentence: str) -> list[str]:
    """Returns the clauses, before any future tense, that give a percentage or report a finding in a dated sentence."""
    if sentence.endswith(("?", "؟")):
        return []
    is_dated = any(map(typed_sources.is_past, _YEAR.findall(text.western_digits(sentence))))

    def is_a_fact(clause: str) -> bool:
        has_a_share = _PERCENTAGE.search(folded := text.fold(clause)) and not _STATISTICS.search(folded)
        return bool(has_a_share or (is_dated and _SAYS.search(clause)))

    clauses = takewhile(lambda clause: not FUTURE.search(text.fold(clause)), _CLAUSE_END.split(sentence))
    return list(filter(is_a_fact, clauses))


def _needs_no_reading(sentence: str, author: Author) -> bool:
    """A dated finding by someone always needs a source, and a sentence that the author typed is not worth a call."""
    return author.typed(sentence) or any(map(_SOMEONE_SAYS.search, _clauses_of_fact(sentence)))


def _could_state_a_fact(sentence: str) -> bool:
    """Reading costs tokens, and what the study will do holds no fact about the world unless it names or counts."""
    if markup.MARKER.search(sentence) or text.count_words(sentence) < FEWEST_WORDS or sentence.endswith(("?", "؟")):
        return False
    is_of_the_plan = FUTURE.search(text.fold(sentence)) or markup.BLANK.search(sentence)
    return not is_of_the_plan or bool(_NAME_OR_FIGURE.search(markup.plain(sentence)))


def _asks_for_a_source(sentence: str) -> bool:
    return any(map(blank_patterns.asks_for_a_source, markup.BLANK.findall(sentence)))


def place_for_a_citation(check: Check) -> int:
    """Returns the offset in the section's Markdown just before the sentence's final punctuation."""
    return check.offset + len(check.claim.rstrip(".!?؟:؛; "))
