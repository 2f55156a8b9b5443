"""How relevant a record is to a topic.

Sources match on any word, or on full text that we cannot see, so their own order says little about relevance.
Every record is judged here in the same way, by how much of the topic its title and abstract cover.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from discovery.ranking import concepts, phrases
from discovery.records.record import Record
from shamra import text

LEAST_COVERAGE = 0.45  # Of the topic's subject words, each weighted by how rare it is among the records.
HEAVIEST_TERM = 3.0  # One word that no paper mentions must not outweigh all the others.
VARIANT_TRUST = 0.6  # A short variant of the topic is easier to cover than the topic, and must not crowd it out.


class _Document:
    def __init__(self, record: Record) -> None:
        self.title = text.vocabulary(record.title)
        sequence = text.terms(f"{record.text}\n{' '.join(record.keywords)}")
        self.counts, self.pairs = Counter(sequence), set(pairwise(sequence))


def by_words(records: Sequence[Record], *wordings: str) -> list[float]:
    """From 0 to 1 for each record, where 0 is off the topic. The first wording in each language counts in full."""
    documents, scores = [_Document(record) for record in records], [0.0] * len(records)
    leading = {text.language_of(wording): wording for wording in reversed(wordings)}
    for wording in wordings:
        trust = 1.0 if wording in leading.values() else VARIANT_TRUST
        scores = [max(best, trust * score) for best, score in zip(scores, _scores(documents, wording), strict=True)]
    return scores


def _scores(documents: Sequence[_Document], wording: str) -> list[float]:
    terms = phrases.subject_terms(wording)
    pairs = {pair for run in phrases.runs(wording) for pair in pairwise(" ".join(stem for _, stem in run).split())}
    holders = {term: sum(term in document.counts for document in documents) for term in terms}
    commonest = max(holders.values(), default=0)
    if not commonest:
        return [0.0] * len(documents)
    weights = {term: min(HEAVIEST_TERM, 1 + math.log((commonest + 1) / (holders[term] + 1))) for term in terms}
    weights = {term: weight / 2 if term in phrases.WEAK else weight for term, weight in weights.items()}
    # A thesis names its place, but builds on studies from anywhere.
    weights |= dict.fromkeys(concepts.incidental_terms(wording) & set(terms), 0.3)
    total = sum(weights.values())

    def score(document: _Document) -> float:
        held = [term for term in terms if term in document.counts]
        coverage = sum(weights[term] for term in held) / total
        phrased = len(pairs & document.pairs) / len(pairs) if pairs else coverage
        # Scattered words are weaker proof than the topic's own phrases.
        if coverage < LEAST_COVERAGE + (0 if phrased else 0.2) or len(held) < min(2, len(terms)):
            return 0.0
        emphasis = sum(weights[term] * (1 - 0.6 ** document.counts[term]) for term in held) / total
        in_title = sum(weights[term] for term in held if term in document.title) / total
        return 0.3 * coverage + 0.25 * emphasis + 0.25 * phrased + 0.2 * in_title

    return [score(document) for document in documents]
