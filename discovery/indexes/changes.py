"""Tells the indexes about changed papers, in the transaction that changes them and under their library's lock.

The embedded index is written at once. For a cluster the change is logged and sent afterwards, so that an outage loses
nothing. Both are done whichever index is configured, so that an operator can switch at any time.
"""

from collections.abc import Sequence

from django.db import connection

from discovery.indexes import embedded
from discovery.indexes.scope import Stems
from discovery.models import Paper


def record(papers: Sequence[Paper], stems: Sequence[Stems] = (), *, new: bool = False) -> None:
    embedded.add(papers, stems)
    _log([paper.pk for paper in papers], new)


def record_deletions(ids: Sequence[int]) -> None:
    embedded.remove(ids)
    _log(ids, new=False)


def _log(ids: Sequence[int], new: bool) -> None:
    rows = [(paper_id,) for paper_id in ids]
    with connection.cursor() as cursor:
        if not new:
            cursor.executemany("DELETE FROM discovery_indexchange WHERE paper_id = %s", rows)
        cursor.executemany("INSERT INTO discovery_indexchange (paper_id, sent) VALUES (%s, FALSE)", rows)
