"""Groups duplicate records into works, comparing each record with only a few others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Generic, TypeVar

from discovery.matching.profiles import Profile
from discovery.matching.rules import Judgement, Verdict, judge
from discovery.records.record import Record

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
MOST_WORKS_A_KEY = 5  # Keeps the time linear when thousands share a title or a DOI.
MOST_COPIES_COMPARED = 8  # Keeps a work with many copies from slowing every comparison.
MOST_DOUBTS = 3  # Possible duplicates listed for one record, since a person must review each.


@dataclass(eq=False)
class Work(Generic[T]):
    """Records that are known to be one work, and whatever the caller keeps with them."""

    copies: list[Profile]
    handle: T
    joined: "Work[T] | None" = None

    @property
    def current(self) -> "Work[T]":
        work = self
        while work.joined:
            work = work.joined
        return work

    def absorb(self, other: "Work[T]") -> None:
        other.joined = self
        self.copies += other.copies


@dataclass
class Finding(Generic[T]):
    same: list[tuple[Work[T], str]] = field(default_factory=list)  # The works that it duplicates, with reasons.
    doubtful: list[tuple[Work[T], str]] = field(default_factory=list)


class Matcher(Generic[T]):
    def __init__(self, kept_apart: Callable[[T, T], bool] = lambda one, other: False) -> None:
        self.under: dict[Hashable, list[Work[T]]] = defaultdict(list)
        self.kept_apart = kept_apart

    def file(self, work: Work[T], keys: Iterable[K]) -> list[K]:
        """Make a work findable by these keys. Returns those that were new to it and had room."""
        free = [key for key in keys if len(self.under[key]) < MOST_WORKS_A_KEY and work not in self.under[key]]
        for key in free:
            self.under[key].append(work)
        return free

    def find(self, profile: Profile, keys: Iterable[Hashable]) -> Finding[T]:
        finding: Finding[T] = Finding()
        for work in dict.fromkeys(work.current for key in keys for work in self.under.get(key, ())):
            judgement = _judge_all([profile], work.copies)
            if judgement.verdict != Verdict.DIFFERENT:
                (finding.same if judgement.verdict == Verdict.SAME else finding.doubtful).append(
                    (work, judgement.reason)
                )
        exact = [match for match in finding.same if match[1] == "identical"]
        if self._contradict_each_other([work for work, _ in finding.same]):
            # The record matches two different works, so a person must say which it is.
            finding.doubtful[:0] = [] if exact else [(work, "ambiguous") for work, _ in finding.same]
            finding.same = exact[:1]
        del finding.doubtful[MOST_DOUBTS:]
        return finding

    def _contradict_each_other(self, works: Sequence[Work[T]]) -> bool:
        return any(
            self.kept_apart(one.handle, other.handle) or _judge_all(one.copies, other.copies).contradicts
            for one, other in combinations(works, 2)
        )


def _judge_all(mine: Sequence[Profile], theirs: Sequence[Profile]) -> Judgement:
    """One match is enough, unless another copy contradicts it: a sparse record must not join two different works."""
    pairs = [(one, other) for one in mine[:MOST_COPIES_COMPARED] for other in theirs[:MOST_COPIES_COMPARED]]
    judgements = [judge(one, other) for one, other in pairs]
    best = max(judgements, key=lambda judgement: (judgement.verdict, judgement.reason == "identical"))
    against = next((judgement for judgement in judgements if judgement.contradicts), None)
    if against and best.verdict == Verdict.SAME and best.reason not in ("identical", "doi"):
        return Judgement(Verdict.POSSIBLE, against.reason)
    return best


@dataclass
class Groups:
    """The duplicates that `group` found. Records are given by their positions in its input."""

    clusters: list[list[int]]
    reasons: dict[int, str]  # Why a record was put with its cluster.
    possible: list[tuple[int, int, str]]


def group(records: Sequence[Record]) -> Groups:
    """Groups duplicates. The fullest records are placed first, so the input's order and ids do not matter."""
    matcher: Matcher[list[int]] = Matcher()
    works: list[Work[list[int]]] = []
    reasons: dict[int, str] = {}
    doubts = []
    for at in sorted(range(len(records)), key=lambda at: _fullest_first(records[at])):
        profile = Profile(records[at])
        keys = profile.match_keys()
        finding = matcher.find(profile, keys)
        if finding.same:
            work, reasons[at] = finding.same[0]
            for other, reason in finding.same[1:]:
                work.absorb(other)
                reasons[other.handle[0]] = reason
                work.handle += other.handle
            work.copies.append(profile)
            work.handle.append(at)
        else:
            works.append(work := Work([profile], [at]))
        matcher.file(work, keys)
        doubts += [(work, other, reason) for other, reason in finding.doubtful]
    possible: dict[tuple[int, ...], str] = {}
    for one, other, reason in doubts:
        if one.current is not other.current:
            possible.setdefault(tuple(sorted(work.current.handle[0] for work in (one, other))), reason)
    clusters = sorted(sorted(work.handle) for work in works if not work.joined)
    return Groups(clusters, reasons, sorted((pair[0], pair[1], reason) for pair, reason in possible.items()))


def _fullest_first(record: Record) -> tuple[object, ...]:
    details = (record.doi, record.pages, record.volume, record.issue, record.venue, record.abstract[:40])
    return -sum(map(bool, details)), record.title, record.year or 0, details, str(record.authors[:3])
