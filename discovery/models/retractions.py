"""Shows a library paper's retraction on the copies of it that searches, the queue and plans hold.

Copies are checked as they are read and never rewritten, so a retraction applies at once and can be undone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol, TypeVar

from django.db.models import Model, Q, QuerySet
from django.db.models.query import ModelIterable

from discovery.matching.pairs import same_work, title_keys
from discovery.matching.titles import title_of
from discovery.models.papers import MatchKey, Paper
from discovery.records.record import Record

M = TypeVar("M", bound=Model)
BATCH = 300  # Rows that are checked together.


class Holder(Protocol):
    """A row with a copy of a paper."""

    def held(self) -> tuple[int, Record]:
        """The id of its user, and the copy."""

    def mark_retracted(self) -> None:
        """Mark the copy in memory, without saving it."""


def _mark(rows: Sequence[Holder]) -> None:
    if not (retracted := Paper.objects.filter(retracted=True).order_by()).exists():
        return
    copies, keys = [(row, *row.held()) for row in rows], set()
    for _row, user_id, held in copies:
        family = held.creators[0].family if held.creators else ""
        keys.update(title_keys(held.title, family, held.year, user_id))
    ids, dois = ({getattr(held, name) for _row, _user_id, held in copies} - {""} for name in ("paper_id", "doi"))
    named = retracted.filter(Q(pk__in=[pk for pk in ids if pk.isdecimal()]) | Q(doi__in=dois))
    under = defaultdict(list)
    # The owner is checked below: in the query, SQLite would choose that index and read the whole library.
    for paper in named.union(retracted.filter(pk__in=MatchKey.objects.filter(key__in=keys).values("paper")), all=True):
        for key in filter(None, (str(paper.pk), paper.doi, title_of(paper.title).key)):
            under[key].append(paper)
    for row, user_id, held in copies:
        own = held.paper_id, held.doi, title_of(held.title).key
        if any(_is_copy(held, paper, user_id) for key in own for paper in under.get(key, ())):
            row.mark_retracted()


def _is_copy(record: Record, paper: Paper, user_id: int) -> bool:
    """A copy with the paper's id counts in anyone's library, since a plan's editor may have cited it from theirs."""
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
    """For a model that is a `Holder`. A batch of rows takes one more query, or two once any paper is retracted."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._iterable_class = _Marking
