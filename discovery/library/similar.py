"""Finds the papers that are like a given one, by the words that they share and most others lack."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from django.conf import settings

from discovery.indexes import search
from discovery.indexes.scope import Scope
from discovery.ranking import phrases
from discovery.records.record import Record
from discovery.sources.library import nearest, with_records
from shamra import text

FROM_THE_LIBRARY, BY_MEANING = 150, 5
TERMS_ASKED, WORDS_IN_A_QUERY = 30, 4
TITLE_WEIGHT = 3
LEAST_LIKENESS = 0.1  # A cosine.


def like_paper(user_id: int, paper: Record, others: Sequence[Record], warnings: list[str]) -> list[Record]:
    """Those of the user's library and of `others` that are like the paper, best first. Raises the index's Problem."""
    scope = Scope(user_id)
    results = search.search(query_for(paper, TERMS_ASKED), scope, FROM_THE_LIBRARY, in_order=False)
    pool = list(dict.fromkeys([*(record for record, _score in with_records(results.hits)), *others]))
    scores = likeness(paper, pool)
    alike = [pool[at] for at in sorted(range(len(pool)), key=lambda at: -scores[at]) if scores[at] >= LEAST_LIKENESS]
    if settings.SHAMRA_EMBEDDER:  # Papers in the other script share no words with it, and take every third place.
        near = search.nearness(paper.title, scope, results, []).other_script
        close = nearest(near, settings.SHAMRA_EMBEDDING_CUTOFF, BY_MEANING)
        for number, (record, _cosine) in enumerate(with_records(list(close.items()))):
            alike.insert(3 * number + 2, record)
    warnings += (search.explain(code, detail) for code, detail in results.warnings)
    return alike


def query_for(paper: Record, length: int = WORDS_IN_A_QUERY) -> str:
    """The subject words that the paper uses most, in its own order. Outside sources want them all, so few go."""
    spelt: dict[str, str] = {}
    for word in text.WORD.findall(" ".join([paper.title, *paper.keywords, paper.abstract])):
        for term in text.terms(word):
            spelt.setdefault(term, word)
    counts = _counts(paper)
    chosen = set(sorted((term for term in spelt if counts[term]), key=lambda term: -counts[term])[:length])
    return " ".join(word.lower() for term, word in spelt.items() if term in chosen)


def likeness(paper: Record, pool: Sequence[Record]) -> list[float]:
    """Each record's TF-IDF cosine with the paper. A single shared word counts for nothing."""
    own, every = _counts(paper), [_counts(record) for record in pool]
    holders = Counter(term for counts in every for term in counts)

    def unit(counts: Mapping[str, int]) -> dict[str, float]:
        rarity = {term: 1 + math.log((1 + len(pool)) / (1 + holders[term])) for term in counts}
        weights = {term: (1 + math.log(count)) * rarity[term] for term, count in counts.items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    mine = unit(own)

    def cosine(counts: Counter[str]) -> float:
        if len(shared := own.keys() & counts.keys()) < min(2, len(own)) or not shared:
            return 0.0
        theirs = unit(counts)
        return math.fsum(mine[term] * theirs[term] for term in shared)

    return list(map(cosine, every))


def _counts(record: Record) -> Counter[str]:
    heading = " ".join([record.title, *record.keywords])
    return Counter([*_subject(heading) * TITLE_WEIGHT, *_subject(record.abstract)])


def _subject(content: str) -> list[str]:
    return [
        term for term in text.terms(content) if term not in phrases.GENERIC and len(term) > 1 and not term.isdigit()
    ]
