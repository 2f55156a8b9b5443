"""Changes to stored papers. Each keeps the paper's keys and index entry in step, and needs its library's lock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db import connection
from django.db.models import Q, QuerySet

from discovery.indexes import changes
from discovery.matching.keys import fingerprint, stored_keys
from discovery.matching.merge import merge
from discovery.matching.profiles import Profile
from discovery.models import Copy, Embedding, MatchKey, Pair, Paper
from discovery.records.record import Record

MOST_UNDER_A_DOI = 5  # A DOI that more papers share is a supplement's or a book's, so its retraction is not spread.


def descriptions(paper: Paper, copies: Iterable[Copy]) -> list[Record]:
    """What each linked record says, with the corrections made to it."""
    return [paper.received.corrected(paper.corrections), *(copy.record for copy in copies)]


def add_keys(rows: Iterable[tuple[int, int]]) -> None:
    with connection.cursor() as cursor:  # Several times faster than bulk_create, for seven rows a paper.
        cursor.executemany("INSERT INTO discovery_matchkey (key, paper_id) VALUES (%s, %s)", sorted(rows))


def merge_fields(paper: Paper, copies: Sequence[Copy] | None = None) -> None:
    """Recomputes the paper's fields from its linked records. A caller that holds all of its copies may pass them."""
    copies = list(Copy.objects.filter(paper=paper)) if copies is None else copies
    received = paper.received
    _save_fields(paper, received, merge([received, *(copy.record for copy in copies)]), copies)


def merge_in(paper: Paper, records: Sequence[Record]) -> None:
    """Merges new records into the paper's present fields, for a paper with too many copies to read them all again."""
    corrected = Copy.objects.filter(paper=paper, corrections__isnull=False)
    _save_fields(paper, paper.received, merge([replace(paper.record, paper_id=""), *records]), corrected)


def _save_fields(paper: Paper, received: Record, best: Record, copies: Iterable[Copy]) -> None:
    before = replace(paper.record, paper_id="") if paper.original else received
    layers = [*(copy.corrections for copy in copies), paper.corrections]
    typed = {name: value for layer in layers for name, value in (layer or {}).items()}
    best = best.corrected(typed)
    if best.doi and not best.retracted and "retracted" not in typed:
        best = replace(best, retracted=_is_retracted_elsewhere(paper, best.doi))
    if best != before:
        paper.original = None if best == received else received
        paper.describe(best)
        paper.save()
        add_keys([(fingerprint(best, paper.owner_id), paper.pk)])  # So that its own export matches it.
        changes.record([paper])
    if best.text != before.text:
        Embedding.objects.filter(paper=paper).delete()


def _under_retracted_dois(owner_id: int | None, dois: Iterable[str]) -> list[int]:
    """The ids of the papers, in this library and the shared one, whose DOI is among `dois` and has been retracted."""
    wanted, sharing = sorted(set(dois) - {""}), defaultdict(list)
    with connection.cursor() as cursor:  # Asked at every merge, where the ORM would cost more than the query.
        marks = ", ".join(["%s"] * len(wanted)) or "NULL"
        query = f"SELECT DISTINCT doi FROM discovery_paper WHERE retracted AND doi IN ({marks})"
        retracted = [doi for (doi,) in cursor.execute(query, wanted).fetchall()]
    if not retracted:
        return []
    for paper in Paper.objects.filter(doi__in=retracted).values("pk", "doi", "owner"):
        if paper["owner"] in (owner_id, None):
            sharing[paper["doi"]].append(paper["pk"])
    return [paper_id for ids in sharing.values() if len(ids) <= MOST_UNDER_A_DOI for paper_id in ids]


def _is_retracted_elsewhere(paper: Paper, doi: str) -> bool:
    """A DOI's retraction holds for every paper that gives it, until a person says that they are two works."""
    if not (ids := set(_under_retracted_dois(paper.owner_id, [doi])) - {paper.pk}):
        return False
    others = Paper.objects.filter(pk__in=ids - kept_apart_from(paper), retracted=True)
    return any(record.retracted for other in others for record in descriptions(other, other.copies.all()))


def share_retractions(owner_id: int | None, dois: Iterable[str]) -> None:
    """Spreads a retraction to the library's other papers with that DOI. Pass the DOIs of the papers that changed."""
    if ids := _under_retracted_dois(owner_id, dois):
        for paper in Paper.objects.filter(pk__in=ids).exclude(retracted=True, original=None):
            if paper.owner_id == owner_id:
                merge_fields(paper)


def forget_denied_retraction(paper: Paper) -> None:
    rows: list[Paper | Copy] = [paper, *Copy.objects.filter(paper=paper, corrections__isnull=False)]
    for row in rows:
        if row.corrections and row.corrections.get("retracted") is False:
            del row.corrections["retracted"]
            row.save(update_fields=["corrections"])


def pairs_of(paper: Paper) -> QuerySet[Pair]:
    return Pair.objects.filter(Q(first=paper) | Q(second=paper))


def kept_apart_from(paper: Paper) -> set[int]:
    pairs = pairs_of(paper).filter(kept_apart=True).values_list("first", "second")
    return {paper_id for pair in pairs for paper_id in pair} - {paper.pk}


def rebuild_keys(paper: Paper) -> None:
    copies = list(Copy.objects.filter(paper=paper))
    received = [paper.received, paper.record, *(copy.received for copy in copies)]
    keys = {fingerprint(record, paper.owner_id) for record in received}
    described = [paper.record, *descriptions(paper, copies)]
    keys.update(key for record in described for key in stored_keys(Profile(record), paper.owner_id))
    MatchKey.objects.filter(paper=paper).delete()
    add_keys((key, paper.pk) for key in keys)


def add_current_keys(paper: Paper) -> None:
    """Adds the matching keys of the paper's present fields, and keeps its older keys."""
    known = MatchKey.objects.filter(paper=paper).values_list("key", flat=True)
    add_keys((key, paper.pk) for key in set(stored_keys(Profile(paper.record), paper.owner_id)).difference(known))


def link(paper: Paper, other: Paper, reason: str) -> None:
    """Make `other` a copy of `paper`. What was decided about it now holds for the paper."""
    if paper.retracted != other.retracted:
        forget_denied_retraction(other if paper.retracted else paper)
    Copy.objects.create(paper=paper, original=other.received, corrections=other.corrections, reason=reason)
    Copy.objects.filter(paper=other).update(paper=paper)
    MatchKey.objects.filter(paper=other).update(paper=paper)
    for pair in list(pairs_of(other)):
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
    # Any decision to keep the paper apart from another may have been about this record.
    for other in {paper.pk, *kept_apart_from(paper)}:
        note_pair(other, freed.pk, "sparse", kept_apart=True)
    _remove_keywords(paper, freed.record)
    merge_fields(paper)
    rebuild_keys(paper)
    rebuild_keys(freed)
    changes.record([freed])
    return freed


def _remove_keywords(paper: Paper, leaving: Record) -> None:
    """Corrected keywords replace those of all the linked records, so an unlinked record's own are removed from them."""
    if paper.corrections and (typed := paper.corrections.get("keywords")):
        staying = [paper.received, *(copy.record for copy in Copy.objects.filter(paper=paper))]
        gone = set(leaving.keywords).difference(*(record.keywords for record in staying))
        paper.corrections["keywords"] = [word for word in typed if word not in gone]
        paper.save(update_fields=["corrections"])


def note_pair(one: int, other: int, reason: str, *, kept_apart: bool = False) -> None:
    first, second = sorted((one, other))
    pair, _ = Pair.objects.get_or_create(first_id=first, second_id=second, defaults={"reason": reason})
    if kept_apart:
        Pair.objects.filter(pk=pair.pk).update(kept_apart=True)


def delete(ids: Sequence[int]) -> None:
    Paper.objects.filter(pk__in=ids).only("pk").delete()
    changes.record_deletions(ids)
