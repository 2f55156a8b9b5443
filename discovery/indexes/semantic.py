"""Semantic search ("search by meaning"): each paper's cosine similarity to a query, blended with its keyword score."""

import hashlib
import statistics
from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.core.cache import cache

from discovery.indexes import spaces, vectors
from discovery.indexes.rerank import best_first
from discovery.indexes.scope import Hits, Scope
from shamra import text
from shamra.llm.embeddings import Vector
from shamra.llm.failures import Cause, ModelError
from shamra.runs.usage import metered_embedder

NEAREST = 100  # Papers in each script. Every paper has some similarity, so the list needs a limit.
# In the query's own script, keywords weigh this much and meaning the rest. Across scripts, only meaning can match.
WORDS_SHARE = 0.7


@dataclass
class Nearness:
    """Cosine similarities to the query, by paper id."""

    same_script: dict[int, float]
    other_script: dict[int, float]


def nearness(query: str, scope: Scope, also: list[int], project_id: int | None = None) -> Nearness:
    """Covers the nearest papers, and those whose ids are in `also`. Raises ModelError."""
    ids, cosines = vectors.similarities(*_embedded(query, scope.user_id, project_id))
    papers = scope.papers().order_by().values_list("pk", flat=True)
    sides = [papers.filter(language="ar"), papers.exclude(language="ar")]
    found = []
    for side in sides if text.language_of(query) == "ar" else reversed(sides):
        places = np.flatnonzero(np.isin(ids, np.fromiter(side, np.int64)))
        nearest = places[np.lexsort((ids[places], -cosines[places]))[:NEAREST]]
        chosen = np.union1d(nearest, places[np.isin(ids[places], also)])
        found.append(dict(zip(ids[chosen].tolist(), cosines[chosen].tolist(), strict=True)))
    return Nearness(*found)


def _embedded(query: str, user_id: int, project_id: int | None) -> tuple[int, Vector]:
    """The id of the vector space, and the query's vector. They are cached, so that paging costs no further calls."""
    embedder = metered_embedder("embed_query", user_id, project_id, waited_for=True)
    key = "query-" + hashlib.sha256(f"{user_id} {embedder.config} {query}".encode()).hexdigest()
    known: tuple[int, Vector] | None = cache.get(key)
    if known and known[0] == spaces.current_id():
        return known
    space_id, [vector] = spaces.embed(embedder, [query])
    if vector is None:
        raise ModelError(Cause.REJECTED)
    cache.set(key, (space_id, vector), 600)
    return space_id, vector


def blended(by_words: Hits, near: Nearness, *, first_is_exact: bool) -> Hits:
    """Ranks papers in the query's script by words and meaning together, and the others by meaning alone.

    The two kinds of score cannot be compared as they are, so the best paper in the query's script is placed at that
    script's best cosine, and the rest in proportion. A paper that holds all of the query's words still comes first.
    """
    words, cosines = dict(by_words), near.same_script | near.other_script
    floor = settings.SHAMRA_EMBEDDING_CUTOFF / 3
    known = [cosines[paper_id] for paper_id, _ in by_words[:10] if paper_id in cosines]
    if max(cosines.values(), default=0) < floor:
        return by_words
    usual = statistics.median(known or [0.0])  # For papers that are not embedded yet.
    candidates = words.keys() | {paper_id for paper_id, cosine in near.same_script.items() if cosine >= floor}
    similar = {pk: max(0, cosines.get(pk, usual)) for pk in candidates}
    within = best_first({pk: WORDS_SHARE * words.get(pk, 0) + (1 - WORDS_SHARE) * similar[pk] for pk in candidates})
    anchors = cosines.values() if first_is_exact else [*near.same_script.values(), *known[:1]]
    anchor = max([floor, *anchors]) * 1.001
    scores = {paper_id: score * anchor for paper_id, score in within}
    for paper_id, cosine in near.other_script.items():
        if cosine >= floor:
            scores[paper_id] = max(cosine, scores.get(paper_id, 0))
    return best_first(scores)
