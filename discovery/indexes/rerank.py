"""Re-ranks the best hits with two signals that BM25 over stems misses."""

import math
from functools import lru_cache
from itertools import pairwise

from discovery.indexes.scope import Hits

DEPTH = 30  # Only this many hits can gain a bonus. Each bonus is at most this share of the best score:
TRIGRAM_BONUS = 0.4  # For shared runs of three letters, which catch forms that stemming misses: لتعليم for تعليم.
PHRASE_BONUS = 0.2  # For pairs of words that stand side by side, as they do in the query.


@lru_cache(maxsize=20_000)
def _trigrams(term: str) -> frozenset[str]:
    padded = f" {term} "
    return frozenset(padded[at : at + 3] for at in range(len(padded) - 2))


def reranked(hits: Hits, terms: list[str], stems: dict[int, list[str]]) -> Hits:
    """`stems` gives the words of each of the first hits, in the order of its text."""
    if not hits:
        return []
    wanted = frozenset[str]().union(*map(_trigrams, terms))
    held = {paper_id: wanted & frozenset[str]().union(*map(_trigrams, set(words))) for paper_id, words in stems.items()}
    rarity = {gram: math.log(1 + (len(held) + 1) / (1 + sum(gram in has for has in held.values()))) for gram in wanted}
    total, phrases = math.fsum(rarity.values()), set(pairwise(terms))

    def bonus(paper_id: int) -> float:
        if paper_id not in stems:
            return 0.0
        phrased = len(phrases.intersection(pairwise(stems[paper_id]))) / (len(phrases) or 1)
        return TRIGRAM_BONUS * math.fsum(rarity[gram] for gram in held[paper_id]) / total + PHRASE_BONUS * phrased

    return best_first({paper_id: score / hits[0][1] + bonus(paper_id) for paper_id, score in hits})


def best_first(scores: dict[int, float]) -> Hits:
    """Sorts the scores, and scales them so that the best is 1."""
    best = max(scores.values(), default=0) or 1
    return sorted(((paper_id, score / best) for paper_id, score in scores.items()), key=lambda hit: (-hit[1], hit[0]))
