"""Scores a search result by its relevance, its citations for its age, its venue's tier, and its recency."""

import math
from collections.abc import Mapping, Sequence

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.ranking.relevance import by_words
from discovery.records.record import Found, Record
from shamra import text

TIERS = {"A*": 1.0, "A": 0.8, "B": 0.55, "C": 0.3, "Q1": 1.0, "Q2": 0.75, "Q3": 0.5, "Q4": 0.25}
MUCH_CITED = 50  # Citations a year that earn the full score.
HALF_LIFE = 7  # In years. A paper of this age earns half the score for recency.
Scores = dict[str, float | None]


def relevances(found: Sequence[Found], query: Query) -> list[float]:
    """Each result's relevance as a share of the best one's. 0 means off the topic."""
    records = [item.record for item in found]
    if query.expression:  # A Boolean query lists synonyms, so a paper need not hold all its words.
        matches, wanted = boolean.matcher(query.expression), set(text.terms(" ".join(query.words)))
        scores = [
            (0.5 + _share(wanted, record.title) + _share(wanted, record.abstract)) * matches(record)
            for record in records
        ]
    else:
        nearness = [item.nearness for item in found]
        scores = by_words(records, *query.wordings or [query.text], focus=query.focus, nearness=nearness)
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _share(wanted: set[str], content: str) -> float:
    return len(wanted.intersection(text.terms(content))) / (len(wanted) or 1)


def scores_of(record: Record, relevance: float, tier: str, weights: Mapping[str, float], this_year: int) -> Scores:
    """Each part's score and their weighted mean. An unknown part is left out of the mean."""
    age = max(0, this_year - record.year) if record.year else None
    citations = None
    # A paper that is too new to have been cited gets no score for citations, rather than 0.
    if record.citations is not None and age is not None and (record.citations or age > 1):
        citations = min(1.0, math.log1p(record.citations / (age + 1)) / math.log1p(MUCH_CITED))
    recency = None if age is None else 0.5 ** (age / HALF_LIFE)
    parts: Scores = {"relevance": relevance, "citations": citations, "venue_tier": TIERS.get(tier), "recency": recency}
    known = {name: part for name, part in parts.items() if part is not None}
    total = sum(weights[name] * part for name, part in known.items()) / sum(weights[name] for name in known)
    return {name: part if part is None else round(part, 4) for name, part in (parts | {"total": total}).items()}


def keep_below(off_topic: Sequence[Scores], on_topic: Sequence[Scores]) -> None:
    """Scales down off-topic papers' totals, so that citations never lift one above a relevant paper."""
    ceiling = min((scores["total"] or 0 for scores in on_topic), default=1.0)
    for scores in off_topic:
        scores["total"] = round((scores["total"] or 0) * ceiling, 4)
