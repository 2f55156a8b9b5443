"""Picks distinct studies from a search's results."""

from collections.abc import Iterable, Sequence

from discovery.matching.pairs import same_study
from discovery.records.record import Record
from shamra import text


def distinct(records: Iterable[Record], limit: int, unlike: Sequence[Record] = ()) -> list[Record]:
    """The first `limit`, of which no two report one study, and none reports a study that is in `unlike`."""
    chosen: list[Record] = []
    for record in records:
        if len(chosen) >= limit:
            break
        if not any(is_one_study(one, record) for one in (*chosen, *unlike)):
            chosen.append(record)
    return chosen


def is_one_study(one: Record, other: Record) -> bool:
    """`same_study`, which is slow, for the few pairs that share a DOI or half of their words."""
    texts = (one.title, other.title), (one.abstract, other.abstract)
    words = ((text.vocabulary(mine), text.vocabulary(theirs)) for mine, theirs in texts)
    alike = any(2 * len(mine & theirs) >= min(len(mine), len(theirs)) > 0 for mine, theirs in words)
    return one == other or ((alike or one.doi == other.doi != "") and same_study(one, other))
