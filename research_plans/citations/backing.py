"""Finds the passages that could back a sentence, by shared words. That only nominates: the check judges the claim.

The thresholds were chosen on SciFact's training claims: see benchmarks/finding.py.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from discovery.values import Record
from research_plans.citations import abstracts, blank_patterns, figures, markup, passages
from shamra import text

LEAST_IN_PAPER, LEAST_IN_PASSAGE = 0.45, 0.25  # Shares of the sentence's subject words, each weighted by its rarity.
LEAST_OF_A_BLANK = 0.75  # Its own words are few, so a paper that has only those needs more of them.
WORDS_IN_A_QUERY = 5
# With these a blank asks for its source. They do not say what it is to be a source on.
_ASKING = text.vocabulary("""
    source citation cite reference needed required add insert supporting original published official scholarly claim
    statement sentence figure statistic definition quotation
    مصدر مصادر مرجع مراجع توثيق استشهاد مطلوب يدعم يوثق أصلي رسمي ادعاء معلومة عبارة جملة رقم تعريف لتعريف اقتباس
    """)


@dataclass(frozen=True)
class Need:
    """What a source is wanted for: a sentence, and the words of its blank if it has one."""

    sentence: str
    blank: str = ""

    @classmethod
    def of(cls, markdown: str) -> "Need":
        asking = filter(blank_patterns.asks_for_a_source, markup.BLANK.findall(markdown))
        return cls(markup.plain(markdown), " ".join(asking))

    @property
    def subjects(self) -> list[set[str]]:
        """A blank may name just one thing in a long sentence, so its words are also tried alone."""
        own = passages.subject_of(self.blank) - _ASKING
        own = set(text.vocabulary(self.blank) - _ASKING) if len(own) == 1 else own  # As in "thematic analysis".
        whole = passages.subject_of(self.sentence) | own
        if len(whole) == 1 and not own and text.count_words(self.sentence) > 2:
            return []  # A sentence with one subject word says too little. A term that was typed alone will do.
        return [terms for terms in (whole, own if len(own) > 1 else None) if terms]

    def query(self, length: int = WORDS_IN_A_QUERY) -> str:
        """The blank's subject words and then the sentence's. Long words, names and early words tell the most."""
        left, spelt = set[str]().union(*self.subjects), list[str]()
        for content in (self.blank, self.sentence):
            words = []
            for word in text.WORD.findall(content):
                if terms := left.intersection(text.terms(word)):
                    left -= terms
                    words.append(word)
            worth = {
                w: min(len(w), 7) + 2 * (w != w.lower()) - 4 * w.endswith("ly") - at / 2 for at, w in enumerate(words)
            }
            kept = sorted(words, key=lambda word: -worth[word])[: length - len(spelt)]
            spelt += [word.lower() for word in words if word in kept]
        return " ".join(spelt)


@dataclass(frozen=True)
class Backing:
    record: Record
    passage: str
    missing_figures: list[str]  # That the sentence gives and the abstract does not.
    score: float


def ranked(need: Need, records: Sequence[Record]) -> list[Backing]:
    """The records whose abstracts bear on the need, best first."""
    if not (subjects := need.subjects):
        return []
    held = [passages.found_in(subjects[0], record.text) for record in records]
    holders = Counter(term for terms in held for term in terms)
    weights = {term: 1 + math.log((1 + len(records)) / (1 + holders[term])) for term in subjects[0]}
    found = map(_Scorer(need, weights).backing, records, held)
    return sorted(filter(None, found), key=lambda one: -one.score)


class _Scorer:
    def __init__(self, need: Need, weights: Mapping[str, float]) -> None:
        self.subjects, self.weights = need.subjects, weights
        self.percentages = figures.percentages(need.sentence)
        self.figures = [f for f in figures.stated(need.sentence) if figures.is_distinctive(f) or f in self.percentages]
        pairs = (pair for part in (need.sentence, need.blank) for pair in pairwise(text.terms(part)))
        self.phrases = set(filter(self.subjects[0].issuperset, pairs))

    def share(self, found: set[str], terms: set[str]) -> float:
        return math.fsum(self.weights[term] for term in found & terms) / math.fsum(self.weights[t] for t in terms)

    def backing(self, record: Record, in_paper: set[str]) -> Backing | None:
        least = zip(self.subjects, (LEAST_IN_PAPER, LEAST_OF_A_BLANK), strict=False)
        if not (covered := [terms for terms, bar in least if self.share(in_paper, terms) >= bar]):
            return None
        in_title, scores = passages.found_in(in_paper, record.title), {}
        for sentence in abstracts.without_notices(record):
            found = passages.found_in(in_paper, sentence)
            if any(len(found & s) >= min(2, len(s)) and self.share(found, s) >= LEAST_IN_PASSAGE for s in covered):
                overlap = sum(self.share(found, s) + self.share(found | in_title, s) for s in self.subjects)
                scores[sentence] = overlap + self.bonus(sentence)
        if not scores:
            return None
        passage = max(scores, key=lambda sentence: scores[sentence])
        of_the_paper = sum(2 * self.share(in_paper, s) + self.share(in_title, s) / 2 for s in self.subjects)
        return Backing(record, passage, self.missing_in(record.text), scores[passage] + of_the_paper)

    def bonus(self, sentence: str) -> float:
        """For the claim's figures and phrases, and for a finding. A long sentence holds more words by chance."""
        same_figures = len(self.figures) - len(self.missing_in(sentence))
        phrased = len(self.phrases.intersection(pairwise(text.terms(sentence)))) / (len(self.phrases) or 1)
        reports = abstracts.has(abstracts.FINDING, sentence) - abstracts.has(abstracts.AIM, sentence)
        return same_figures + 0.5 * phrased + 0.15 * (reports - math.log(len(sentence)))

    def missing_in(self, source: str) -> list[str]:
        if not self.figures:
            return []
        given = figures.available(source) - (self.percentages - figures.available_as_percentages(source))
        return [figure for figure in self.figures if figure not in given]
