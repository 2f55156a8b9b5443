"""Chooses the relevant, distinct papers among all that the sources returned.

Sources match on any word, or on full text that we cannot see, so their own order says little about relevance.
Every record is judged here in the same way, by how much of the topic its title and abstract cover.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from discovery.matching.pairs import same_study, same_work
from discovery.ranking import phrases
from discovery.records.record import Record
from shamra import text

LEAST_COVERAGE = 0.45
HEAVIEST_TERM = 3.0  # One word that no paper mentions must not outweigh all the others.
SHORTLIST = 90
MEANING_TRUST = 0.85  # Puts a close cosine a little under a good match in words.


@dataclass(frozen=True)
class Ranked:
    record: Record
    relevance: float


class _Document:
    def __init__(self, record: Record) -> None:
        self.title = text.vocabulary(record.title)
        sequence = text.terms(f"{record.text}\n{' '.join(record.keywords)}")
        self.counts, self.pairs = Counter(sequence), set(pairwise(sequence))


def select(
    records: Sequence[Record], wordings: Sequence[str], limit: int, near: Mapping[str, float] | None = None
) -> list[Ranked]:
    """The best `limit` records for a topic, given as its title and then other wordings of it. None is retracted.

    `near` scores, by paper id, records that were found by meaning. They need share no word with the topic.
    """
    documents = [_Document(record) for record in records]
    scores = [MEANING_TRUST * (near or {}).get(record.paper_id, 0.0) for record in records]
    leading = {text.language_of(wording): wording for wording in reversed(wordings)}
    for wording in wordings:
        # A short variant is easier to cover than the topic, and must not crowd it out.
        trust = 1.0 if wording in leading.values() else 0.6
        scores = [max(best, trust * score) for best, score in zip(scores, _scores(documents, wording), strict=True)]
    relevant = [Ranked(record, score) for record, score in zip(records, scores, strict=True) if score]
    relevant.sort(key=lambda ranked: -ranked.relevance)
    retracted = [record for record in records if record.retracted]
    distinct = [
        ranked
        for ranked in _merged(_both_languages(relevant, SHORTLIST))
        if not any(same_study(ranked.record, record) for record in retracted)
    ]
    # Without an abstract a paper can back no claim, so it only fills what room is left.
    chosen = _both_languages([ranked for ranked in distinct if ranked.record.abstract], limit)
    return chosen + [ranked for ranked in distinct if not ranked.record.abstract][: limit - len(chosen)]


def by_words(records: Sequence[Record], wording: str) -> list[float]:
    """From 0 to 1 for each record, where 0 is off the topic."""
    return _scores([_Document(record) for record in records], wording)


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
    weights |= dict.fromkeys(phrases.place_terms(wording) & set(terms), 0.3)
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


def _merged(candidates: Sequence[Ranked]) -> list[Ranked]:
    kept: list[Ranked] = []
    for candidate in candidates:
        twin = next((at for at, ranked in enumerate(kept) if same_study(ranked.record, candidate.record)), None)
        if twin is None:
            kept.append(candidate)
        elif same_work(kept[twin].record, candidate.record):  # A preprint must not take its article's volume or DOI.
            kept[twin] = Ranked(kept[twin].record.filled_from(candidate.record), kept[twin].relevance)
    return kept


def _both_languages(candidates: Sequence[Ranked], limit: int) -> list[Ranked]:
    """The first `limit`, except that a third of the places is held for good papers in each of Arabic and the rest."""
    good = [at for at, ranked in enumerate(candidates) if ranked.relevance >= candidates[0].relevance / 2]
    arabic = [at for at in good if candidates[at].record.language == "ar"]
    others = [at for at in good if candidates[at].record.language != "ar"]
    places = list(dict.fromkeys([*arabic[: limit // 3], *others[: limit // 3], *range(len(candidates))]))
    return [candidates[at] for at in sorted(places[:limit])]
