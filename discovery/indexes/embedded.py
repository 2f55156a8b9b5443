"""Full-text search in SQLite's FTS5, over our own stems.

The table lives in the main database, so a paper and its entry are written together. It uses the `ascii` tokenizer,
because `unicode61` would split Arabic words.
"""

from collections.abc import Iterable

from django.db import connection

from discovery.models import Paper
from shamra import text

MOST_TERMS = 64


def add(papers: Iterable[Paper]) -> None:
    rows = [(p.pk, _stems(p.title), _stems(" ".join([p.abstract, *p.keywords]))) for p in papers]
    with connection.cursor() as cursor:
        cursor.executemany("INSERT OR REPLACE INTO discovery_index (rowid, title, body) VALUES (%s, %s, %s)", rows)


def search(query: str, user_id: int, limit: int) -> list[tuple[int, float]]:
    """The ids of the user's and the shared papers that hold any of the words, best first, with their BM25 scores."""
    terms = list(dict.fromkeys(text.terms(query)))[:MOST_TERMS]
    if not terms:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT paper.id, -bm25(discovery_index, 2.0, 1.0) AS score
            FROM discovery_index CROSS JOIN discovery_paper paper ON paper.id = discovery_index.rowid
            WHERE discovery_index MATCH %s AND (paper.owner_id IS NULL OR paper.owner_id = %s)
            ORDER BY score DESC, paper.id LIMIT %s
            """,
            [" OR ".join(f'"{term}"' for term in terms), user_id, limit],  # Quoted, no word is an operator.
        )
        return list(cursor.fetchall())


def _stems(content: str) -> str:
    return " ".join(text.terms(content))
