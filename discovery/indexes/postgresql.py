"""The embedded index where the database is PostgreSQL, whose own ranking ignores how rare a word is.

Each paper's stems and their counts are arrays, scored by the same BM25 as FTS5's.
"""

from collections import Counter
from collections.abc import Iterable

from django.db import connection

from discovery.indexes.scope import TITLE_WEIGHT, Hits, Scope, stems_of
from discovery.models import Paper

LONGEST_TERM = 200  # An entry of a GIN index holds about 2,700 bytes.
K1, B = 1.2, 0.75


def add(papers: Iterable[Paper]) -> None:
    rows = []
    for paper in papers:
        title, body = ([term[:LONGEST_TERM] for term in stems.split()] for stems in stems_of(paper))
        counts = Counter(title * int(TITLE_WEIGHT) + body)
        rows.append((paper.pk, len(title) + len(body), " ".join(counts), list(counts.values())))
    with connection.cursor() as cursor:
        cursor.executemany(
            """
            INSERT INTO discovery_index VALUES (%s, %s, string_to_array(%s, ' '), %s) ON CONFLICT (rowid)
            DO UPDATE SET length = excluded.length, terms = excluded.terms, counts = excluded.counts
            """,
            rows,
        )


def matches(terms: list[str], scope: Scope, limit: int) -> Hits:
    in_scope, parameters = scope.papers().order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH whole AS MATERIALIZED (SELECT count(*) AS papers, avg(length)::float AS mean FROM discovery_index),
            found AS MATERIALIZED (
                SELECT holder.* FROM unnest(%s::text[]) AS asked(term), LATERAL (
                    SELECT rowid, length, counts[array_position(terms, term)] AS times, count(*) OVER () AS holders
                    FROM discovery_index WHERE terms @> ARRAY[term]
                ) AS holder
            )
            SELECT rowid, sum(
                greatest(ln((papers - holders + 0.5)::float / (holders + 0.5)), 1e-6)
                * times * {K1 + 1} / (times + {K1} * ({1 - B} + {B} * length / mean))
            ) AS score
            FROM found, whole WHERE rowid IN ({in_scope}) GROUP BY rowid ORDER BY score DESC, rowid LIMIT %s
            """,
            [[term[:LONGEST_TERM] for term in terms], *parameters, limit],
        )
        return list(cursor.fetchall())
