"""Adds a batch of records to one library, linking each duplicate to the paper that is already there."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import Q, Window
from django.db.models.functions import RowNumber

from discovery.indexes import changes
from discovery.indexes.scope import stems_of
from discovery.library import papers
from discovery.matching.groups import MOST_COPIES_COMPARED, Matcher, Work
from discovery.matching.keys import fingerprint, stored_keys
from discovery.matching.profiles import Profile
from discovery.matching.rules import Verdict, judge
from discovery.models import Copy, Pair, Paper
from discovery.records.record import Record
from shamra.batches import in_groups

MOST_PARAMETERS = 900


class Incoming:
    """A record with its matching keys and stems, which are computed before the library is locked."""

    def __init__(self, record: Record, owner_id: int | None) -> None:
        self.record, self.profile = record, Profile(record)
        self.fingerprint = fingerprint(record, owner_id)
        self.keys = stored_keys(self.profile, owner_id)
        self.paper = Paper(owner_id=owner_id)  # It is saved only if the record is not a duplicate.
        self.paper.describe(record)
        self.stems = stems_of(self.paper)


@dataclass
class Outcome:
    paper_ids: list[int] = field(default_factory=list)  # For each record, the paper that now holds it.
    added: int = 0
    doubtful: int = 0
    absorbed: list[int] = field(default_factory=list)  # Stored papers that a new record showed to be duplicates.


def add_batch(records: Sequence[Incoming], owner_id: int | None, import_id: int | None = None) -> Outcome:
    """Call it under the library's lock, so that two imports cannot both add one work."""
    batch = _Batch(owner_id, import_id)
    batch.load({key for incoming in records for key in (incoming.fingerprint, *incoming.keys)})
    works = [batch.place(incoming) for incoming in records]
    absorbed = [other.pk for _, other, _ in batch.links if other.pk]
    added, doubtful = batch.save()
    papers.share_retractions(owner_id, (incoming.record.doi for incoming in records))
    return Outcome([work.current.handle.pk for work in works], added, doubtful, absorbed)


def match_again(paper: Paper) -> int:
    """Matches a corrected paper as if it were new. Links its duplicates to it, and returns their number."""
    profile, apart = Profile(paper.record), papers.kept_apart_from(paper)
    batch = _Batch(paper.owner_id, None)
    batch.load(keys := stored_keys(profile, paper.owner_id), without={paper.pk, *apart})
    finding = batch.matcher.find(profile, keys)
    for pair in papers.pairs_of(paper).filter(kept_apart=False).select_related("first", "second"):
        judgement = judge(Profile(pair.first.record), Profile(pair.second.record))
        if judgement.verdict == Verdict.DIFFERENT:
            pair.delete()
        elif judgement.verdict == Verdict.POSSIBLE:
            Pair.objects.filter(pk=pair.pk).update(reason=judgement.reason)
    for work, reason in finding.doubtful:
        papers.note_pair(paper.pk, work.handle.pk, reason)
    for work, reason in finding.same:
        papers.link(paper, work.handle, reason)
    return len(finding.same)


class _Batch:
    """The stored papers that a batch of records could match, and the changes that are yet to be saved."""

    def __init__(self, owner_id: int | None, import_id: int | None) -> None:
        self.owner_id, self.import_id = owner_id, import_id
        self.matcher: Matcher[Paper] = Matcher(self._kept_apart)
        self.first_copies: dict[int, list[Copy]] = defaultdict(list)
        self.new: list[tuple[Work[Paper], Incoming]] = []
        self.keys: list[tuple[int, Work[Paper]]] = []
        self.copies: list[tuple[Work[Paper], Record, str]] = []
        self.links: list[tuple[Paper, Paper, str]] = []
        self.doubts: list[tuple[Work[Paper], Work[Paper], str]] = []

    def load(self, keys: Iterable[int], without: Set[int] = frozenset()) -> None:
        keys_of: dict[int, list[int]] = defaultdict(list)
        with connection.cursor() as cursor:
            for some in in_groups(sorted(keys), MOST_PARAMETERS):
                marks = ", ".join(["%s"] * len(some))
                cursor.execute(f"SELECT key, paper_id FROM discovery_matchkey WHERE key IN ({marks})", some)
                for key, paper_id in cursor.fetchall():
                    keys_of[paper_id].append(key)
        for ids in in_groups(sorted(keys_of.keys() - without), MOST_PARAMETERS):
            for copy in _first_copies(ids):
                self.first_copies[copy.paper_id].append(copy)
            # The owner is checked here: in the query, SQLite would choose that index and read the whole library.
            for paper in Paper.objects.filter(pk__in=ids):
                if paper.owner_id == self.owner_id:
                    profiles = list(map(Profile, papers.descriptions(paper, self.first_copies[paper.pk])))
                    self.matcher.file(Work(profiles, paper), keys_of[paper.pk])

    def _kept_apart(self, one: Paper, other: Paper) -> bool:
        mine, theirs = self._ids_within(one), self._ids_within(other)
        between = Q(first__in=mine, second__in=theirs) | Q(first__in=theirs, second__in=mine)
        return bool(mine and theirs) and Pair.objects.filter(between, kept_apart=True).exists()

    def _ids_within(self, paper: Paper) -> list[int]:
        """The paper's id, and the ids of the stored papers that this batch has linked to it."""
        taken_in = (other for keeper, other, _ in self.links if keeper is paper)
        return [*filter(None, [paper.pk]), *(paper_id for other in taken_in for paper_id in self._ids_within(other))]

    def place(self, incoming: Incoming) -> Work[Paper]:
        if known := self.matcher.under.get(incoming.fingerprint):
            return known[0]
        finding = self.matcher.find(incoming.profile, incoming.keys)
        if finding.same:
            (work, reason), *others = sorted(finding.same, key=lambda match: match[0].handle.pk or float("inf"))
            for other, why in others:
                work.absorb(other)
                self.links.append((work.handle, other.handle, why))
            work.copies.append(incoming.profile)
            self.copies.append((work, incoming.record, reason))
        else:
            incoming.paper.imported_by_id = self.import_id
            self.new.append((work := Work([incoming.profile], incoming.paper), incoming))
        self.keys += [(key, work) for key in self.matcher.file(work, [incoming.fingerprint, *incoming.keys])]
        self.doubts += [(work, other, reason) for other, reason in finding.doubtful]
        return work

    def save(self) -> tuple[int, int]:
        """Returns how many papers and how many doubtful pairs are new."""
        created = Paper.objects.bulk_create(work.handle for work, _ in self.new)
        changes.record(created, [incoming.stems for _, incoming in self.new], new=True)
        for paper, other, reason in self.links:
            papers.link(paper, other, reason)
        papers.add_keys((key, work.current.handle.pk) for key, work in self.keys)
        self._save_copies()
        return sum(not work.joined for work, _ in self.new), self._save_doubts()

    def _save_copies(self) -> None:
        added = defaultdict(list)
        for work, record, reason in self.copies:
            paper = work.current.handle
            added[paper].append(Copy(paper=paper, original=record, reason=reason))
        Copy.objects.bulk_create(copy for copies in added.values() for copy in copies)
        keepers = {keeper.pk for keeper, _, _ in self.links}
        for paper, copies in added.items():
            if paper.pk in keepers or len(earlier := self.first_copies[paper.pk]) == MOST_COPIES_COMPARED:
                papers.merge_in(paper, [copy.record for copy in copies])
            else:
                papers.merge_fields(paper, earlier + copies)

    def _save_doubts(self) -> int:
        pairs = {
            tuple(sorted((one.current.handle.pk, other.current.handle.pk))): reason
            for one, other, reason in self.doubts
            if one.current is not other.current
        }
        if not pairs:
            return 0
        known = set(Pair.objects.filter(second__in={ids[1] for ids in pairs}).values_list("first", "second"))
        rows = [Pair(first_id=ids[0], second_id=ids[1], reason=why) for ids, why in pairs.items() if ids not in known]
        return len(Pair.objects.bulk_create(rows))


def _first_copies(paper_ids: Sequence[int]) -> Iterable[Copy]:
    """Each paper's first copies. The matcher compares only a few, so the rest are not loaded."""
    place = Window(RowNumber(), partition_by="paper", order_by="pk")
    first = Copy.objects.filter(paper__in=paper_ids).annotate(place=place).filter(place__lte=MOST_COPIES_COMPARED)
    return Copy.objects.filter(pk__in=first.order_by().values("pk"))
