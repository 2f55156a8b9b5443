"""Chooses the papers that a plan rests on, among a search's relevant results."""

from collections.abc import Mapping, Sequence

from discovery.matching.pairs import same_study
from discovery.records.record import Record

SHORTLIST = 90  # Leaves room for the copies of one study, and for papers without an abstract.


def select(relevance: Mapping[Record, float], retracted: Sequence[Record], limit: int) -> list[Record]:
    """The best `limit` of records that come best first. No two report one study, and none reports a retracted one."""
    distinct: list[Record] = []
    for record in _both_languages(list(relevance), relevance, SHORTLIST):
        if _has_room(distinct, record, limit) and not any(same_study(one, record) for one in (*distinct, *retracted)):
            distinct.append(record)
    # Without an abstract a paper can back no claim, so it only fills what room is left.
    chosen = _both_languages([record for record in distinct if record.abstract], relevance, limit)
    return chosen + [record for record in distinct if not record.abstract][: limit - len(chosen)]


def _has_room(better: Sequence[Record], record: Record, limit: int) -> bool:
    """Whether the record could still be chosen. If not, it is spared the comparisons, which are slow."""
    are_arabic = [one.language == "ar" for one in better if one.abstract]
    return len(are_arabic) < limit or are_arabic.count(record.language == "ar") < limit // 3


def _both_languages(records: Sequence[Record], relevance: Mapping[Record, float], limit: int) -> list[Record]:
    """The first `limit`, except that a third of the places is held for good papers in each of Arabic and the rest."""
    good = [at for at, record in enumerate(records) if relevance[record] >= relevance[records[0]] / 2]
    arabic = [at for at in good if records[at].language == "ar"]
    others = [at for at in good if records[at].language != "ar"]
    places = list(dict.fromkeys([*arabic[: limit // 3], *others[: limit // 3], *range(len(records))]))
    return [records[at] for at in sorted(places[:limit])]
