"""Picks distinct studies from a search's results."""

from collections.abc import Iterable, Sequence

from discovery.matching.pairs import same_study, same_work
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


def is_one_work(one: Record, other: Record) -> bool:
    return one == other or (_may_be_one(one, other) and same_work(one, other))


def is_one_study(one: Record, other: Record) -> bool:
    """Also true of a preprint and its article."""
    return one == other or (_may_be_one(one, other) and same_study(one, other))


def _may_be_one(one: Record, other: Record) -> bool:
    """The matcher is slow, so it is asked only about the few pairs that share a DOI or many of their words."""
    titles = (text.vocabulary(f"{record.title} {record.other_title}") for record in (one, other))
    abstracts = (text.vocabulary(record.abstract) for record in (one, other))
    alike = any(share * len(a & b) >= min(len(a), len(b)) > 0 for share, (a, b) in ((3, titles), (2, abstracts)))
    return alike or one.doi == other.doi != ""
