"""The index that lives in the main database, so that a paper and its entry are written together."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from types import ModuleType
from typing import NamedTuple

from django.db import connection

from discovery.indexes import postgresql, sqlite
from discovery.indexes.scope import Hits, Scope, Stems, query_terms, stems_of
from discovery.models import IndexChange, Paper, transactions
from shamra.batches import in_groups

BATCH, STEP = 500, 25


def _engine() -> ModuleType:
    return postgresql if connection.vendor == "postgresql" else sqlite


def add(papers: Sequence[Paper], stems: Sequence[Stems] = ()) -> None:
    """`stems` are the papers' own, if they were worked out before the transaction."""
    _engine().add(papers, stems or list(map(stems_of, papers)))


def remove(ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        for table in _engine().TABLES:
            cursor.executemany(f"DELETE FROM {table} WHERE rowid = %s", [(paper_id,) for paper_id in ids])


def search(query: str, user_id: int, limit: int) -> Hits:
    return Embedded().matches(terms, Scope(user_id), limit) if (terms := query_terms(query)) else []


class Embedded:
    def matches(self, terms: list[str], scope: Scope, limit: int) -> Hits:
        hits: Hits = _engine().matches(terms, scope, limit)
        return hits

    def rebuild(self, progress: Callable[[int], None]) -> int:
        """In place, a few papers at a time."""
        done = 0
        for owner_id, ids in transactions.ids_by_library(Paper.objects.all()).items():
            # A restore has the database to itself, in one transaction that could not hold a lock for every library.
            turn = nullcontext if connection.in_atomic_block else partial(transactions.writing, owner_id)
            for batch in in_groups(ids, BATCH):
                transactions.in_short_transactions(_prepared(batch), _add_unchanged, turn)
                progress(done := done + len(batch))
        transactions.in_short_transactions(in_groups(_strays(), STEP), remove)
        return done


class _Entry(NamedTuple):
    paper: Paper
    stems: Stems
    version: int | None


def _versions(ids: Sequence[int]) -> dict[int, int]:
    return dict(IndexChange.objects.filter(paper_id__in=ids).values_list("paper_id", "pk"))


def _prepared(ids: Sequence[int]) -> list[list[_Entry]]:
    versions = _versions(ids)
    entries = [_Entry(paper, stems_of(paper), versions.get(paper.pk)) for paper in Paper.objects.filter(pk__in=ids)]
    return transactions.in_steps(entries, STEP, lambda entry: len(entry.stems[1]))


def _add_unchanged(entries: list[_Entry]) -> None:
    """A paper that has changed since it was read was indexed by that change."""
    now = _versions([entry.paper.pk for entry in entries])
    unchanged = [entry for entry in entries if now.get(entry.paper.pk) == entry.version]
    add([entry.paper for entry in unchanged], [entry.stems for entry in unchanged])


def _strays() -> list[int]:
    """Entries whose paper is gone."""
    entries = " UNION ".join(f"SELECT rowid FROM {table}" for table in _engine().TABLES)
    with connection.cursor() as cursor:
        return [
            paper_id for (paper_id,) in cursor.execute(f"{entries} EXCEPT SELECT id FROM discovery_paper").fetchall()
        ]
