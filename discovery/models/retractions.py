"""Lets a retraction in the library reach the copies of that paper which searches, the queue and plans hold.

Copies are checked as they are read, and never rewritten. So a mark reaches them however it came, and can be taken back.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol, TypeVar

from django.db.models import Model, Q, QuerySet
from django.db.models.query import ModelIterable

from discovery.matching.pairs import same_work, title_key
from discovery.models.papers import Paper
from discovery.records.record import Record

M = TypeVar("M", bound=Model)
BATCH = 300  # At three parameters a row.


class Holder(Protocol):
    """A row with a copy of a paper."""

    def held(self) -> tuple[int, Record]:
        """The id of its user, and the copy."""

    def mark_retracted(self) -> None:
        """In memory only."""


def _mark(rows: Sequence[Holder]) -> None:
    copies = [(row, *row.held()) for row in rows]
    keys = [(held.paper_id, held.doi, title_key(held.title)) for _row, _user_id, held in copies]
    ids, dois, titles = (list(filter(None, column)) for column in zip(*keys, strict=True))
    alike = Q(pk__in=[pk for pk in ids if pk.isdecimal()]) | Q(doi__in=dois) | Q(title_key__in=titles)
    under = defaultdict(list)
    # The owner is checked below: in the query, SQLite would choose that index and read the whole library.
    for paper in Paper.objects.filter(alike, retracted=True).order_by():
        for key in filter(None, (str(paper.pk), paper.doi, paper.title_key)):
            under[key].append(paper)
    for (row, user_id, record), own in zip(copies, keys, strict=True):
        if any(_is_copy(record, paper, user_id) for key in own for paper in under.get(key, ())):
            row.mark_retracted()


def _is_copy(record: Record, paper: Paper, user_id: int) -> bool:
    """The very paper counts in anyone's library, since a plan's editor may have cited it from theirs."""
    if record.paper_id == str(paper.pk):
        return True
    return paper.owner_id in (None, user_id) and same_work(record, paper.record)


class _Marking(ModelIterable):
    def __iter__(self) -> Iterator[Any]:
        rows = super().__iter__()
        while batch := list(islice(rows, BATCH)):
            _mark(batch)
            yield from batch


class Holders(QuerySet[M]):
    """For a model that is a `Holder`. Reading its rows takes one more query for each batch."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._iterable_class = _Marking
