"""Adds a batch of records to one library, linking those that it already holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import Q

from discovery.indexes import changes
from discovery.library import papers
from discovery.matching.groups import Matcher, Work
from discovery.matching.keys import fingerprint, stored_keys
from discovery.matching.profiles import Profile
from discovery.models import Copy, Pair, Paper
from discovery.records import Record

MOST_PARAMETERS = 900


class Arrival:
    """A record with all that can be worked out before the database is locked."""

    def __init__(self, record: Record, owner_id: int | None) -> None:
        self.record, self.profile = record, Profile(record)
        self.fingerprint = fingerprint(record, owner_id)
        self.keys = stored_keys(self.profile, owner_id)


@dataclass
class Outcome:
    paper_ids: list[int] = field(default_factory=list)  # For each record, the paper that now holds it.
    added: int = 0
    doubtful: int = 0
    absorbed: list[int] = field(default_factory=list)  # Papers from before, which proved to be copies of others.


def shelve(arrivals: Sequence[Arrival], owner_id: int | None, import_id: int | None = None) -> Outcome:
    """Call it inside a transaction, so that two imports cannot both add one work."""
    shelf = _Shelf(owner_id, import_id)
    shelf.load({key for arrival in arrivals for key in (arrival.fingerprint, *arrival.keys)})
    works = [shelf.place(arrival) for arrival in arrivals]
    absorbed = [other.pk for _, other, _ in shelf.links if other.pk]
    added, doubtful = shelf.save()
    return Outcome([work.current.handle.pk for work in works], added, doubtful, absorbed)


class _Shelf:
    """The part of a library that a batch could match, and the changes to it."""

    def __init__(self, owner_id: int | None, import_id: int | None) -> None:
        self.owner_id, self.import_id = owner_id, import_id
        self.matcher: Matcher[Paper] = Matcher(self._kept_apart)
        self.new: list[Work[Paper]] = []
        self.keys: list[tuple[int, Work[Paper]]] = []
        self.copies: list[tuple[Work[Paper], Record, str]] = []
        self.links: list[tuple[Paper, Paper, str]] = []
        self.doubts: list[tuple[Work[Paper], Work[Paper], str]] = []

    def load(self, keys: Iterable[int]) -> None:
        keys_of: dict[int, list[int]] = defaultdict(list)
        with connection.cursor() as cursor:
            for some in _in_groups(sorted(keys)):
                marks = ", ".join(["%s"] * len(some))
                cursor.execute(f"SELECT key, paper_id FROM discovery_matchkey WHERE key IN ({marks})", some)
                for key, paper_id in cursor.fetchall():
                    keys_of[paper_id].append(key)
        for ids in _in_groups(sorted(keys_of)):
            copies = defaultdict(list)
            for copy in Copy.objects.filter(paper__in=ids):
                copies[copy.paper_id].append(copy)
            # The owner is checked here: in the query, SQLite would choose that index and read the whole library.
            for paper in Paper.objects.filter(pk__in=ids):
                if paper.owner_id == self.owner_id:
                    profiles = list(map(Profile, papers.descriptions(paper, copies[paper.pk])))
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
            paper = Paper(owner_id=self.owner_id, imported_by_id=self.import_id)
            paper.describe(arrival.record)
            self.new.append(work := Work([arrival.profile], paper))
        self.keys += [(key, work) for key in self.matcher.file(work, [arrival.fingerprint, *arrival.keys])]
        self.doubts += [(work, other, reason) for other, reason in finding.doubtful]
        return work

    def save(self) -> tuple[int, int]:
        """Returns how many papers and how many doubtful pairs are new."""
        changes.record(Paper.objects.bulk_create(work.handle for work in self.new), new=True)
        for paper, other, reason in self.links:
            papers.link(paper, other, reason)
        papers.add_keys((key, work.current.handle.pk) for key, work in self.keys)
        Copy.objects.bulk_create(
            Copy(paper=work.current.handle, original=record.to_stored(), reason=reason)
            for work, record, reason in self.copies
        )
        for work in dict.fromkeys(work.current for work, _, _ in self.copies):
            papers.merge_fields(work.handle)
        pairs = {
            tuple(sorted((one.current.handle.pk, other.current.handle.pk))): reason
            for one, other, reason in self.doubts
            if one.current is not other.current
        }
        last = Pair.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        rows = (Pair(first_id=ids[0], second_id=ids[1], reason=reason) for ids, reason in pairs.items())
        Pair.objects.bulk_create(rows, ignore_conflicts=True)
        return sum(not work.joined for work in self.new), Pair.objects.filter(pk__gt=last).count()


def _in_groups(values: list[int]) -> Iterable[list[int]]:
    return (values[at : at + MOST_PARAMETERS] for at in range(0, len(values), MOST_PARAMETERS))
