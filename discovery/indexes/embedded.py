"""Full-text search in SQLite's FTS5, over our own stems.

The table lives in the main database, so a paper and its entry are written together. It uses the `ascii` tokenizer,
because `unicode61` would split Arabic words.
"""

from collections.abc import Callable, Iterable

from django.db import connection, transaction

from discovery.indexes import postgresql
from discovery.indexes.scope import TITLE_WEIGHT, Hits, Scope, query_terms, stems_of
from discovery.models import Paper

BATCH = 500


def add(papers: Iterable[Paper]) -> None:
    if connection.vendor == "postgresql":
        return postgresql.add(papers)
    rows = [(paper.pk, *stems_of(paper)) for paper in papers]
    with connection.cursor() as cursor:
        cursor.executemany("INSERT OR REPLACE INTO discovery_index (rowid, title, body) VALUES (%s, %s, %s)", rows)


def remove(ids: Iterable[int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany("DELETE FROM discovery_index WHERE rowid = %s", [(paper_id,) for paper_id in ids])


def search(query: str, user_id: int, limit: int) -> Hits:
    return Embedded().matches(terms, Scope(user_id), limit) if (terms := query_terms(query)) else []


class Embedded:
    def matches(self, terms: list[str], scope: Scope, limit: int) -> Hits:
        if connection.vendor == "postgresql":
            return postgresql.matches(terms, scope, limit)
        in_scope, parameters = scope.papers().order_by().values("pk").query.sql_with_params()
        condition = in_scope.partition(" WHERE ")[2]
        with connection.cursor() as cursor:
            cursor.execute(
                f"""
                SELECT discovery_index.rowid, -bm25(discovery_index, {TITLE_WEIGHT}, 1) AS score
                FROM discovery_index CROSS JOIN discovery_paper INDEXED BY paper_filters
                WHERE discovery_index MATCH %s AND discovery_paper.id = discovery_index.rowid AND {condition}
                ORDER BY score DESC, discovery_index.rowid LIMIT %s
                """,
                [" OR ".join(f'"{term}"' for term in terms), *parameters, limit],  # Quoted, no word is an operator.
            )
            return list(cursor.fetchall())

    def rebuild(self, progress: Callable[[int], None]) -> int:
        """In place, a batch at a time."""
        done = last = 0
        while True:
            with transaction.atomic():
                add(batch := list(Paper.objects.filter(pk__gt=last)[:BATCH]))
            if not batch:
                break
            progress(done := done + len(batch))
            last = batch[-1].pk
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM discovery_index WHERE rowid NOT IN (SELECT id FROM discovery_paper)")
        return done
