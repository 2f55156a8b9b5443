"""The embedded index where the database is PostgreSQL, whose own ranking ignores how rare a word is.

Each paper's stems and their counts are stored as arrays, and the query computes the formula of bm25.py.
"""

from collections import Counter
from collections.abc import Sequence

from django.db import connection

from discovery.indexes.bm25 import FLOOR, K1, B
from discovery.indexes.scope import SHARED, TITLE_WEIGHT, Hits, Scope, Stems
from discovery.models import Paper

LONGEST_TERM = 200  # An entry of a GIN index holds about 2,700 bytes.
TABLES = ("discovery_index",)


def add(papers: Sequence[Paper], stems: Sequence[Stems]) -> None:
    rows = []
    for paper, own in zip(papers, stems, strict=True):
        title, body = ([term[:LONGEST_TERM] for term in part.split()] for part in own)
        counts = Counter(title * int(TITLE_WEIGHT) + body)
        length = len(title) + len(body)
        rows.append((paper.pk, length, " ".join(counts), list(counts.values()), paper.owner_id or SHARED))
    with connection.cursor() as cursor:
        cursor.executemany(
            """
            INSERT INTO discovery_index VALUES (%s, %s, string_to_array(%s, ' '), %s, %s) ON CONFLICT (rowid) DO UPDATE
            SET length = excluded.length, terms = excluded.terms, counts = excluded.counts, library = excluded.library
            """,
            rows,
        )


def matches(terms: list[str], scope: Scope, limit: int) -> Hits:
    """`+ 0` makes the planner use the index on stems. `::real` drops digits that vary with the order of the sum."""
    in_scope, parameters = scope.papers().order_by().values("pk").query.sql_with_params()
    narrowed, parameters = (f"rowid IN ({in_scope})", parameters) if scope.is_narrowed else ("TRUE", ())
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH whole AS MATERIALIZED (
                SELECT count(*) AS papers, avg(length)::float AS mean FROM discovery_index WHERE library IN (%s, %s)
            ), found AS MATERIALIZED (
                SELECT holder.* FROM unnest(%s::text[]) AS asked(term), LATERAL (
                    SELECT rowid, length, counts[array_position(terms, term)] AS times, count(*) OVER () AS holders
                    FROM discovery_index WHERE terms @> ARRAY[term] AND library + 0 IN (%s, %s)
                ) AS holder
            )
            SELECT rowid, sum(
                greatest(ln(odds), {FLOOR} * ln(1 + odds))
                * times * {K1 + 1} / (times + {K1} * ({1 - B} + {B} * length / mean))
            )::real AS score
            FROM found, whole, LATERAL (SELECT (papers - holders + 0.5::float) / (holders + 0.5::float) AS odds) AS word
            WHERE {narrowed} GROUP BY rowid ORDER BY score DESC, rowid LIMIT %s
            """,
            [*scope.libraries, [term[:LONGEST_TERM] for term in terms], *scope.libraries, *parameters, limit],
        )
        return list(cursor.fetchall())
