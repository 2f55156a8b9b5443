"""How relevant each record is to a topic, with no model.

A few records match the topic's words clearly, or the subject is not among them at all. Those that are like the clear
matches are relevant too, whatever words they use.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from discovery.ranking import phrases
from discovery.ranking.pool import FEWEST_WORDS, Match, Numbers, Pool
from discovery.records.record import Record
from shamra import text

# A record matches clearly with this evidence for each word of the topic, but no topic asks for more than the second:
# a long title says much that no earlier paper shares.
EVIDENCE_A_WORD, ENOUGH_EVIDENCE = 0.8, 3.8
LONG_TOPIC = 7  # Words. In a shorter one, a word that no record treats is likely to be the very subject.
NEAR_MISSES = 3  # The clear matches that such a topic keeps.
FEWEST_WHOLE = 5  # Records that have every word for what is studied.
COMPARED = 250  # The best records, which are compared with each other.
FEWEST_COMPARED = 50  # Among fewer, any record is another's neighbour, so each stands on its own words.
NEIGHBOURS, BEST = 10, 5  # See `_with_neighbours`.
LEAST_SHARE, LEAST_NARROWED = 0.25, 0.4  # Of the best score, to be on the topic, and on what narrows it.
VARIANT_TRUST = 0.6  # A short variant of the topic is easier to match than the topic, and must not crowd it out.
MEANING_TRUST = 0.85  # Puts the nearest in the other language a little under the best match in words.
FOCUS_SHARE = 0.7  # Of a score, where the topic has been narrowed.


def by_words(
    records: Sequence[Record], *wordings: str, focus: Sequence[str] = (), nearness: Sequence[float] = ()
) -> list[float]:
    """From 0 to 1 for each record, where 0 is off the topic. The first wording in each language counts in full.

    `focus` are statements that narrow the topic. `nearness` is each record's cosine to the topic, or 0 if unknown.
    """
    if not records:
        return []
    pool, leading = Pool(records), _leading(wordings)
    scores = np.zeros(len(records))
    for wording in wordings:
        match = pool.match(wording)
        if wording in leading.values():
            is_own = [text.language_of(record.title) == text.language_of(wording) for record in records]
            near = [cosine * own for cosine, own in zip(nearness, is_own, strict=False)]
            scores = np.maximum(scores, _broad(pool, match, near))
        else:
            scores = np.maximum(scores, VARIANT_TRUST * match.score * _is_clear(match))
    # Meaning alone can make a record relevant only in the other language, where words may tell nothing.
    foreign = np.array([text.language_of(record.title) != text.language_of(wordings[0]) for record in records])
    scores = np.maximum(_scaled(scores), MEANING_TRUST * foreign * _spread(nearness or [0] * len(pool)))
    narrowed = [found for one in focus if (found := _narrowed(pool, leading, one, scores.any())).any()]
    if narrowed:
        narrow = (2 * np.max(narrowed, axis=0) + np.mean(narrowed, axis=0)) / 3
        scores = (1 - FOCUS_SHARE) * scores + FOCUS_SHARE * narrow
    return list(_scaled(scores).round(6).tolist())


def best_for_each(records: Sequence[Record], wordings: Sequence[str], focus: Sequence[str]) -> list[list[Record]]:
    """For each statement that narrows the topic, the records that bear on it, best first."""
    pool, leading = Pool(records), _leading(wordings)
    every = [_narrowed(pool, leading, statement, True) for statement in focus]
    return [[records[at] for at in _best_first(scores) if scores[at]] for scores in every]


def clear_matches(records: Sequence[Record], wording: str) -> list[Record]:
    """The records that match the wording by their own words, best first."""
    match = Pool(records).match(wording)
    scores = match.score * _is_clear(match)
    return [records[at] for at in _best_first(scores) if scores[at]]


def telling_words(records: Sequence[Record], best: Sequence[Record]) -> list[str]:
    """The words that most set the best records apart from the rest, to search again with, most telling first."""
    spelt = Counter(word for record in best for word in text.WORD.findall(record.text.lower()))
    by_stem = {" ".join(text.terms(word)): word for word, _count in reversed(spelt.most_common())}
    return [by_stem[stem] for stem in Pool([*best, *records]).telling_terms(range(len(best))) if stem in by_stem]


def _leading(wordings: Sequence[str]) -> dict[str, str]:
    return {text.language_of(wording): wording for wording in reversed(wordings)}


def _is_clear(match: Match) -> Numbers:
    clear = (match.evidence >= min(EVIDENCE_A_WORD * match.size, ENOUGH_EVIDENCE)) & (match.score > 0)
    clear &= match.held >= min(FEWEST_WORDS, match.size / 2 + 0.5)  # One phrase is not a topic of several.
    if _lacks_its_subject(match):
        clear[_best_first(match.score * clear)[NEAR_MISSES:]] = False
    return clear.astype(float)


def _lacks_its_subject(match: Match) -> bool:
    return bool(match.untreated and match.size < LONG_TOPIC and match.held.max(initial=0) < match.size)


def _broad(pool: Pool, match: Match, nearness: Sequence[float]) -> Numbers:
    clear = _is_clear(match)
    if not clear.any() or _lacks_its_subject(match):
        return match.score * clear
    own = _scaled(match.score)
    if any(nearness):
        own = _scaled(own + _spread(nearness))
    # Where the whole subject has a literature, a cluster of papers on only its rarest word must not displace that.
    whole = match.studied if (match.studied == 1).sum() >= FEWEST_WHOLE else 1
    ranked = _scaled(_with_neighbours(pool, _scaled(own * whole)) * np.sqrt(whole))
    belongs = (ranked >= LEAST_SHARE) | (match.held == match.size)
    if len(pool) < FEWEST_COMPARED:
        belongs = (clear > 0) | (match.coverage >= 0.5) | (_spread(nearness or [0] * len(pool)) > 0.8)
    # Scaled by how well the best match, so that a language whose best is poor does not rank it with the other's best.
    return ranked * belongs * float(match.score.max())


def _narrowed(pool: Pool, leading: dict[str, str], statement: str, is_covered: bool) -> Numbers:
    """Scores the records that hold what the statement adds to the topic, and are on the topic or near it."""
    if not (topic := leading.get(text.language_of(statement))):
        alone = pool.match(statement)
        return _scaled(alone.score * _is_clear(alone)) * (alone.size >= FEWEST_WORDS)
    broad, added = pool.match(topic), pool.match(statement, without=phrases.subject_terms(topic))
    if not added.size:  # It only repeats the topic.
        return _scaled(broad.score * _is_clear(broad)) / FEWEST_WORDS
    # An answer often names several things, of which a close study may have only one.
    holds = added.evidence >= min(EVIDENCE_A_WORD * added.size, 1 + added.size / 3, ENOUGH_EVIDENCE)
    if not (holds & (broad.coverage >= (0.5 if is_covered else 0.75))).any():
        return np.zeros(len(pool))
    own = _scaled(added.score * np.sqrt(broad.score))
    ranked = _with_neighbours(pool, own)
    # The study that the statement describes must lead, even if none is like it. One word narrows less than several.
    return np.array((own + ranked) / 2 * holds * (ranked >= LEAST_NARROWED) * min(1, added.size / FEWEST_WORDS))


def _with_neighbours(pool: Pool, own: Numbers) -> Numbers:
    """Averages each record's score with its neighbours', and then adds its likeness to the best few."""
    if len(pool) < FEWEST_COMPARED:
        return own
    among = _best_first(own)[:COMPARED]
    alike = pool.similarities(among)
    np.fill_diagonal(alike, 0)
    nearest = np.where(alike >= np.sort(alike)[:, -min(NEIGHBOURS, len(among))][:, None], alike, 0)
    around = nearest @ own[among] / nearest.sum(axis=1).clip(1e-9)
    smoothed = _scaled(own[among] + np.where(nearest.any(axis=1), around, own[among]))
    np.fill_diagonal(alike, alike.max(axis=1))  # One of the best is as like itself as it is like its nearest.
    best = _best_first(smoothed)[:BEST]
    ranked = _scaled(smoothed + _scaled(alike[:, best] @ smoothed[best]))
    scores = own * ranked.min()  # For those that were not compared.
    scores[among] = ranked
    return scores


def _spread(nearness: Sequence[float]) -> Numbers:
    """Cosines lie close together, so they are measured from just under the lowest that is known."""
    return _scaled((np.array(nearness) - 0.95 * min(filter(None, nearness), default=0)).clip(0))


def _scaled(scores: Numbers) -> Numbers:
    return scores / (scores.max(initial=0) or 1)


def _best_first(scores: Numbers) -> list[int]:
    return list(np.argsort(-scores, kind="stable").tolist())
