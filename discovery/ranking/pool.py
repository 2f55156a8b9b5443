"""Word statistics over the records that a search brought: how well each matches a wording, and how alike they are.

Sources match on any word, or on full text that we cannot see, so their own order says little. Every record is scored
here in the same way, and a word weighs by how rare it is among them.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from discovery.ranking import concepts, phrases
from discovery.records.record import Record
from shamra import text

Numbers = NDArray[np.float64]
K1, B = 1.2, 0.75  # BM25's usual constants.
MINOR = 0.3  # The weight of a pair of words, and of a word that names a place or describes any study.
OF_WHOM = 0.5  # That of the population's words: the same question in other people is closer than the reverse.
MOST_TERMS = 40  # Of one wording.
FEWEST_WORDS = 3  # That can stand for a subject.
_COINED = re.compile("[a-z0-9][A-Z]|[A-Z]{2}")


@lru_cache(maxsize=1500)  # A plan ranks the same records after each round.
def counts_of(record: Record) -> Counter[str]:
    """Stems, and pairs of neighbouring stems. The title counts twice."""
    body = " ".join([*map(phrases.without_notice, (record.abstract, record.other_abstract)), *record.keywords])
    parts = map(text.terms, (f"{record.title} {record.other_title}", body))
    in_title, in_body = ([*terms, *map(" ".join, pairwise(terms))] for terms in parts)
    return Counter([*in_title, *in_title, *in_body])


@dataclass(frozen=True)
class Match:
    """How each record of a pool stands to one wording."""

    score: Numbers  # BM25, as a share of the highest that is possible.
    held: Numbers  # How many of the subject's words it holds.
    coverage: Numbers  # Their share of the subject, by weight.
    studied: Numbers  # The share that it holds of the words for what is studied, as against in whom or where.
    evidence: Numbers  # About 1 for each word of the subject that it holds, and more for rare ones and for phrases.
    size: int  # The subject's words.
    untreated: int  # Those of them that no record mentions more than in passing.


class Pool:
    def __init__(self, records: Sequence[Record]) -> None:
        self.counts = list(map(counts_of, records))
        # A record that says everything in two languages is no longer than one that says it once.
        lengths = np.array(
            [c.total() / (1 + bool(r.other_abstract)) for r, c in zip(records, self.counts, strict=True)]
        )
        self.damping = K1 * (1 - B + B * lengths / (lengths.mean() if lengths.any() else 1))

    def __len__(self) -> int:
        return len(self.counts)

    def match(self, wording: str, without: Collection[str] = ()) -> Match:
        """`without` are stems that the wording is to be read without."""
        stems = text.terms(wording)
        terms = [term for term in dict.fromkeys(stems) if term not in without][:MOST_TERMS]
        pairs = [pair for pair in dict.fromkeys(pairwise(stems)) if set(pair) <= set(terms)]
        times = {name: np.array([c.get(name, 0) for c in self.counts]) for name in [*terms, *map(" ".join, pairs)]}
        holders = {name: np.count_nonzero(held) for name, held in times.items()}
        # A name that the author coined, such as a new system's, can be in no earlier paper.
        coined = (
            text.terms(" ".join(filter(_COINED.search, text.WORD.findall(wording)))) if not wording.isupper() else []
        )
        optional = concepts.incidental_terms(wording) | {term for term in coined if not holders.get(term)}
        named = [term for term in phrases.subject_terms(wording) if term in times]
        subject = [term for term in named if term not in optional] or named
        about = concepts.concepts_in(wording)
        phenomena = text.vocabulary(" ".join(about.phenomena))
        of_whom = text.vocabulary(about.population) - phenomena
        score, possible = np.zeros(len(self)), 0.0
        for name, held in times.items():
            weight = (MINOR if name not in subject else OF_WHOM if name in of_whom else 1) * math.log(
                (len(self) + 1) / (holders[name] + 0.5)
            )
            score += weight * held / (held + self.damping)
            possible += weight * bool(holders[name] or name in subject)
        commonest = max((holders[term] for term in subject), default=0)
        weights = {term: 1 + math.log((commonest + 1) / (holders[term] + 1)) for term in subject}
        weights = {term: weight / 2 if term in phrases.WEAK else weight for term, weight in weights.items()}
        total, (words, coverage, evidence) = sum(weights.values()), np.zeros((3, len(self)))
        for term in subject:
            words += times[term] > 0
            coverage += (times[term] > 0) * weights[term] / total
            evidence += (times[term] > 0) / 2 + (1 - 0.5 ** times[term]) * len(subject) * weights[term] / total
        for one, other in (pair for pair in pairs if set(pair) <= set(subject)):
            evidence += (times[f"{one} {other}"] > 0) * len(subject) * (weights[one] + weights[other]) / total / 4
        core = [times[term] > 0 for term in subject if term in phenomena - phrases.WEAK]
        # A question that stands by itself has a literature, even if nobody has put it to these people.
        needed = set(subject) - of_whom if len(core) >= FEWEST_WORDS else subject
        untreated = sum(times[term].max(initial=0) < 2 for term in needed)
        studied = np.mean(core, axis=0) if core else np.ones(len(self))
        return Match(score / (possible or 1), words, coverage, studied, evidence, len(subject), untreated)

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(chain.from_iterable(self.counts))

    def _rarity(self, name: str) -> float:
        return math.log((len(self) + 1) / (self._holders[name] + 0.5))

    @cached_property
    def _vectors(self) -> list[tuple[NDArray[np.int64], Numbers]]:
        """Each record's TF-IDF vector over what it shares with any other, of unit length: its columns and values."""
        names = [name for name, count in self._holders.items() if count > 1 and name not in phrases.GENERIC]
        column, rarity = {name: at for at, name in enumerate(names)}, np.array(list(map(self._rarity, names)))
        vectors = []
        for counts in self.counts:
            shared = [name for name in counts if name in column]
            columns = np.array([column[name] for name in shared], np.int64)
            values = (1 + np.log([counts[name] for name in shared])) * rarity[columns]
            vectors.append((columns, values / (np.linalg.norm(values) or 1)))
        return vectors

    def similarities(self, among: Sequence[int]) -> Numbers:
        """The cosine of each of these records with each other one."""
        columns, values = zip(*(self._vectors[at] for at in among), strict=True)
        rows, every = np.repeat(np.arange(len(among)), list(map(len, columns))), np.concatenate(columns)
        is_shared = np.bincount(every) > 1  # What only one of them has adds to no pair.
        matrix, kept = np.zeros((len(among), is_shared.sum()), np.float32), is_shared[every]
        matrix[rows[kept], is_shared.cumsum()[every[kept]] - 1] = np.concatenate(values)[kept]
        return (matrix @ matrix.T).astype(float).round(5)  # Further digits depend on the processor.

    def telling_terms(self, best: Sequence[int]) -> list[str]:
        """The stems that most set these records apart from the pool, the most telling first."""
        holders = Counter(chain.from_iterable(self.counts[at] for at in best))
        shared = [name for name, count in holders.items() if count > 1 and name.isalpha() and len(name) > 2]

        def weight(name: str) -> float:
            return self._rarity(name) * sum(
                1 + math.log(self.counts[at][name]) for at in best if name in self.counts[at]
            )

        return sorted((name for name in shared if name not in phrases.GENERIC), key=weight, reverse=True)
