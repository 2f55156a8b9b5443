"""The embedded index where the database is SQLite: FTS5 finds where each stem occurs, and NumPy scores.

It uses the `ascii` tokenizer, because `unicode61` would split Arabic words.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from discovery.indexes.bm25 import K1, B, rarity
from discovery.indexes.scope import SHARED, TITLE_WEIGHT, Hits, Scope, Stems
from discovery.models import Paper

TABLES = ("discovery_index", "discovery_index_length")
Numbers = NDArray[np.int64]


def add(papers: Sequence[Paper], stems: Sequence[Stems]) -> None:
    entries = [(paper.pk, *own) for paper, own in zip(papers, stems, strict=True)]
    lengths = [(p.pk, p.owner_id or SHARED, len(" ".join(own).split())) for p, own in zip(papers, stems, strict=True)]
    with connection.cursor() as cursor:
        cursor.executemany("INSERT OR REPLACE INTO discovery_index (rowid, title, body) VALUES (%s, %s, %s)", entries)
        cursor.executemany("INSERT OR REPLACE INTO discovery_index_length VALUES (%s, %s, %s)", lengths)


def matches(terms: list[str], scope: Scope, limit: int) -> Hits:
    places = [_occurrences(term) for term in terms]
    ids, lengths = _visible(np.unique(np.concatenate([held for held, _ in places])), scope)
    papers, mean = _size(scope)
    if not (len(ids) and mean):
        return []
    damping, scores = K1 * (1 - B + B * lengths / mean), np.zeros(len(ids))
    for holders, times in places:
        at = np.searchsorted(ids, holders).clip(max=len(ids) - 1)
        seen = ids[at] == holders
        at, times = at[seen], times[seen]
        scores[at] += rarity(len(at), papers) * times * (K1 + 1) / (times + damping[at])
    if scope.is_narrowed:
        wanted = np.isin(ids, _in_scope(ids, scope))
        ids, scores = ids[wanted], scores[wanted]
    best = np.argsort(-scores, kind="stable")[:limit]
    return list(zip(ids[best].tolist(), scores[best].tolist(), strict=True))


def _numbers(column: str, source: str, parameters: Sequence[Any]) -> Numbers:
    """Reads a column of integers as one string, which is several times faster than a row for each."""
    with connection.cursor() as cursor:
        [listed] = cursor.execute(f"SELECT group_concat({column}) FROM {source}", parameters).fetchone()
    return np.fromstring(listed or "", np.int64, sep=",")


def _occurrences(term: str) -> tuple[Numbers, Numbers]:
    """The papers of every library that hold the stem, and how often, with their titles weighted."""
    found = _numbers("doc * 2 + (col = 'title')", "discovery_index_place WHERE term = %s", [term])
    return np.unique(np.repeat(found >> 1, np.where(found & 1, TITLE_WEIGHT, 1)), return_counts=True)


def _visible(ids: Numbers, scope: Scope) -> tuple[Numbers, Numbers]:
    """The ids that the user may see, sorted, and those papers' lengths in words."""
    source = "json_each(%s) CROSS JOIN discovery_index_length ON paper = value WHERE +library IN (%s, %s)"
    found = np.sort(_numbers("paper << 24 | length", source, [json.dumps(ids.tolist()), *scope.libraries]))
    return found >> 24, found & (2**24 - 1)


def _size(scope: Scope) -> tuple[int, float]:
    with connection.cursor() as cursor:
        query = "SELECT count(*), avg(length) FROM discovery_index_length WHERE library IN (%s, %s)"
        papers, mean = cursor.execute(query, scope.libraries).fetchone()
    return papers, mean


def _in_scope(ids: Numbers, scope: Scope) -> Numbers:
    query, parameters = scope.papers().order_by().values("pk").query.sql_with_params()
    source = "json_each(%s) CROSS JOIN discovery_paper INDEXED BY paper_filters WHERE discovery_paper.id = value"
    return _numbers("value", f"{source} AND {query.partition(' WHERE ')[2]}", [json.dumps(ids.tolist()), *parameters])
