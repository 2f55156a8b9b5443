"""Adds a batch of records to one library, linking those that it already holds."""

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


class Arrival:
    """A record with all that can be worked out before the database is locked."""

    def __init__(self, record: Record, owner_id: int | None) -> None:
        self.record, self.profile = record, Profile(record)
        self.fingerprint = fingerprint(record, owner_id)
        self.keys = stored_keys(self.profile, owner_id)
        self.paper = Paper(owner_id=owner_id)  # In case it is a new work.
        self.paper.describe(record)
        self.stems = stems_of(self.paper)


@dataclass
class Outcome:
    paper_ids: list[int] = field(default_factory=list)  # For each record, the paper that now holds it.
    added: int = 0
    doubtful: int = 0
    absorbed: list[int] = field(default_factory=list)  # Papers from before, which proved to be copies of others.


def shelve(arrivals: Sequence[Arrival], owner_id: int | None, import_id: int | None = None) -> Outcome:
    """Call it under the library's lock, so that two imports cannot both add one work."""
    shelf = _Shelf(owner_id, import_id)
    shelf.load({key for arrival in arrivals for key in (arrival.fingerprint, *arrival.keys)})
    works = [shelf.place(arrival) for arrival in arrivals]
    absorbed = [other.pk for _, other, _ in shelf.links if other.pk]
    added, doubtful = shelf.save()
    papers.share_retractions(owner_id, (arrival.record.doi for arrival in arrivals))
    return Outcome([work.current.handle.pk for work in works], added, doubtful, absorbed)


def match_anew(paper: Paper) -> int:
    """Compare a corrected paper as if it had just arrived. It takes in its duplicates, and their number is returned."""
    profile, apart = Profile(paper.record), papers.kept_apart_from(paper)
    shelf = _Shelf(paper.owner_id, None)
    shelf.load(keys := stored_keys(profile, paper.owner_id), without={paper.pk, *apart})
    finding = shelf.matcher.find(profile, keys)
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


class _Shelf:
    """The part of a library that a batch could match, and the changes to it."""

    def __init__(self, owner_id: int | None, import_id: int | None) -> None:
        self.owner_id, self.import_id = owner_id, import_id
        self.matcher: Matcher[Paper] = Matcher(self._kept_apart)
        self.first_copies: dict[int, list[Copy]] = defaultdict(list)
        self.new: list[tuple[Work[Paper], Arrival]] = []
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
        """Its own, and those of the stored papers that it has taken in during this batch."""
        taken_in = (other for keeper, other, _ in self.links if keeper is paper)
        return [*filter(None, [paper.pk]), *(paper_id for other in taken_in for paper_id in self._ids_within(other))]

    def place(self, arrival: Arrival) -> Work[Paper]:
        if known := self.matcher.under.get(arrival.fingerprint):
            return known[0]
        finding = self.matcher.find(arrival.profile, arrival.keys)
        if finding.same:
            (work, reason), *others = sorted(finding.same, key=lambda match: match[0].handle.pk or float("inf"))
            for other, why in others:
                work.absorb(other)
                self.links.append((work.handle, other.handle, why))
            work.copies.append(arrival.profile)
            self.copies.append((work, arrival.record, reason))
        else:
            arrival.paper.imported_by_id = self.import_id
            self.new.append((work := Work([arrival.profile], arrival.paper), arrival))
        self.keys += [(key, work) for key in self.matcher.file(work, [arrival.fingerprint, *arrival.keys])]
        self.doubts += [(work, other, reason) for other, reason in finding.doubtful]
        return work

    def save(self) -> tuple[int, int]:
        """Returns how many papers and how many doubtful pairs are new."""
        created = Paper.objects.bulk_create(work.handle for work, _ in self.new)
        changes.record(created, [arrival.stems for _, arrival in self.new], new=True)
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
    """As many of each paper's as the matcher compares, however many there are."""
    place = Window(RowNumber(), partition_by="paper", order_by="pk")
    first = Copy.objects.filter(paper__in=paper_ids).annotate(place=place).filter(place__lte=MOST_COPIES_COMPARED)
    return Copy.objects.filter(pk__in=first.order_by().values("pk"))
