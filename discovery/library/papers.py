"""Changes to stored papers. Each keeps the paper's keys and index entry in step, and runs inside a transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db import connection
from django.db.models import Q

from discovery.indexes import changes
from discovery.matching.keys import fingerprint, stored_keys
from discovery.matching.merging import merge
from discovery.matching.profiles import Profile
from discovery.models import Copy, Embedding, MatchKey, Pair, Paper
from discovery.models.papers import corrected
from discovery.records import Record


def descriptions(paper: Paper, copies: Iterable[Copy]) -> list[Record]:
    """What each linked record says, with the corrections made to it."""
    return [corrected(paper.received, paper.corrections), *(copy.record for copy in copies)]


def add_keys(rows: Iterable[tuple[int, int]]) -> None:
    with connection.cursor() as cursor:  # Several times faster than bulk_create, for seven rows a paper.
        cursor.executemany("INSERT INTO discovery_matchkey (key, paper_id) VALUES (%s, %s)", sorted(rows))


def merge_fields(paper: Paper) -> None:
    """Work the paper's fields out again from its records."""
    before, received = paper.record, paper.received
    copies = list(Copy.objects.filter(paper=paper))
    best = merge([received, *(copy.record for copy in copies)])
    for corrections in (*(copy.corrections for copy in copies), paper.corrections):
        best = corrected(best, corrections)
    paper.original = None if best == received else received.to_stored()
    paper.describe(best)
    paper.save()
    if best != replace(before, paper_id=""):
        add_keys([(fingerprint(best, paper.owner_id), paper.pk)])  # So that its export is known too.
        changes.record([paper])
    if best.text != before.text:
        Embedding.objects.filter(paper=paper).delete()


def refile(paper: Paper) -> None:
    copies = list(Copy.objects.filter(paper=paper))
    received = [paper.received, paper.record, *(copy.received for copy in copies)]
    keys = {fingerprint(record, paper.owner_id) for record in received}
    keys.update(key for record in descriptions(paper, copies) for key in stored_keys(Profile(record), paper.owner_id))
    MatchKey.objects.filter(paper=paper).delete()
    add_keys((key, paper.pk) for key in keys)


def correct(paper: Paper, values: dict[str, Any]) -> None:
    paper.corrections = (paper.corrections or {}) | values
    merge_fields(paper)
    refile(paper)


def link(paper: Paper, other: Paper, reason: str) -> None:
    """Make `other` a copy of `paper`. What was decided about it now holds for the paper."""
    Copy.objects.create(paper=paper, original=other.received.to_stored(), corrections=other.corrections, reason=reason)
    Copy.objects.filter(paper=other).update(paper=paper)
    MatchKey.objects.filter(paper=other).update(paper=paper)
    for pair in list(Pair.objects.filter(Q(first=other) | Q(second=other))):
        if (third := pair.second_id if pair.first_id == other.pk else pair.first_id) != paper.pk:
            note_pair(paper.pk, third, pair.reason, kept_apart=pair.kept_apart)
    delete([other.pk])
    merge_fields(paper)


def unlink(copy: Copy) -> Paper:
    paper = copy.paper
    freed = Paper(owner_id=paper.owner_id, corrections=copy.corrections)
    freed.describe(copy.record)
    freed.original = copy.original if copy.corrections else None
    freed.save()
    copy.delete()
    # Any of the paper's rulings may have been about this record.
    rulings = Pair.objects.filter(Q(first=paper) | Q(second=paper), kept_apart=True).values_list("first", "second")
    for other in {paper.pk, *(paper_id for pair in rulings for paper_id in pair)}:
        note_pair(other, freed.pk, "sparse", kept_apart=True)
    merge_fields(paper)
    refile(paper)
    refile(freed)
    changes.record([freed])
    return freed


def note_pair(one: int, other: int, reason: str, *, kept_apart: bool = False) -> None:
    first, second = sorted((one, other))
    pair, _ = Pair.objects.get_or_create(first_id=first, second_id=second, defaults={"reason": reason})
    if kept_apart:
        Pair.objects.filter(pk=pair.pk).update(kept_apart=True)


def delete(ids: Sequence[int]) -> None:
    Paper.objects.filter(pk__in=ids).only("pk").delete()
    changes.record_deletions(ids)
