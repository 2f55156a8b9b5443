"""Turns a search's hits into its results: merged, filtered, scored and ranked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from django.db.models import QuerySet
from django.utils import timezone

from discovery.gaps.report import having_all
from discovery.matching.groups import group
from discovery.matching.merge import merge
from discovery.models import Hit, Search
from discovery.ranking import grades, scores
from discovery.ranking.relevance import by_words
from discovery.records.record import Found, Record
from discovery.searches import venues

DECISIONS = ["screening", "full_text", "reason", "study", "decided_at"]
DERIVED = [
    "duplicate_of",
    "merged",
    "found_in",
    "only_by_chaining",
    "filtered_out",
    "is_new",
    "rank",
    "on_topic",
    "scores",
    "tier",
]


@dataclass
class Ranking:
    """With its hits unsaved."""

    changed: list[Hit]  # In their DERIVED fields.
    inheriting: list[Hit]  # Their DECISIONS, from the search that this one repeats.
    doubtful_pairs: int

    def overrules(self, screened: Iterable[int]) -> bool:
        """Whether it would undo a decision that was taken while it was being worked out."""
        touched = {hit.pk for hit in self.changed if not hit.rank} | {hit.pk for hit in self.inheriting}
        return not touched.isdisjoint(screened)


def work_out(search: Search) -> Ranking:
    hits, query = list(_as_stored(search)), search.asked
    before = [[getattr(hit, name) for name in DERIVED] for hit in hits]
    sources = {row.pk: row for row in search.source_queries.all()}
    groups = group([hit.received.record for hit in hits])
    works: list[tuple[Hit, Found]] = []
    for cluster in (part for whole in groups.clusters for part in _keeping_decisions(whole, hits)):
        first, found = hits[cluster[0]], _merged([hits[at] for at in cluster], query.wordings)
        origins = [sources[hits[at].source_query_id] for at in cluster]
        first.merged = found if len(cluster) > 1 else None
        first.found_in = list(dict.fromkeys(origin.source for origin in origins))
        first.only_by_chaining = all(origin.role == "citations" for origin in origins)
        for at in cluster:
            hits[at].duplicate_of, hits[at].rank = None if hits[at] is first else first.pk, None
        first.filtered_out = not (first.screening or query.admits(found.record))
        works += [] if first.filtered_out else [(first, found)]
    _rank(search, works)
    inheriting = _compare_with_parent(search, [(hit, found) for hit, found in works if hit.rank])
    changed = [hit for hit, was in zip(hits, before, strict=True) if was != [getattr(hit, name) for name in DERIVED]]
    return Ranking(changed, inheriting, len(groups.possible))


def _as_stored(search: Search) -> QuerySet[Hit]:
    """Not checked against the library's retractions, which ranking has no use for."""
    return QuerySet(Hit).filter(search=search)


def _keeping_decisions(cluster: list[int], hits: list[Hit]) -> list[list[int]]:
    """A screened record always stands for itself, whatever later ones show it to be a copy of."""
    decided = [at for at in cluster if hits[at].screening]
    return [[*decided[:1], *(at for at in cluster if at not in decided)], *([at] for at in decided[1:])]


def _to_cite(copies: list[Record], wordings: Sequence[str]) -> Record:
    """For a plan: the most relevant copy with its gaps filled, since the longest abstract may be a cookie notice.

    A relevant copy in the library comes first, because its owner may have corrected it.
    """
    usable = [copy for copy in copies if copy.is_citable] or copies
    relevance = dict(zip(usable, by_words(usable, *wordings), strict=True))
    usable.sort(key=lambda copy: (bool(relevance[copy]) and copy.source == "library", relevance[copy]), reverse=True)
    return reduce(Record.filled_from, usable)


def _merged(copies: Sequence[Hit], wordings: Sequence[str]) -> Found:
    """Takes them in the sources' order, whichever answered first. Google Scholar's are cut short, and come last."""
    if len(copies) == 1:
        return copies[0].received
    ordered = [hit.received for hit in sorted(copies, key=lambda hit: (not hit.record.is_citable, hit.source_query_id))]
    records = [found.record for found in ordered]
    return replace(
        ordered[0],
        record=_to_cite(records, wordings) if wordings else merge(records),
        open_url=next((found.open_url for found in ordered if found.open_url), ""),
        issns=tuple(dict.fromkeys(issn for found in ordered for issn in found.issns)),
        nearness=max(found.nearness for found in ordered),
    )


def _rank(search: Search, works: list[tuple[Hit, Found]]) -> None:
    found, year = [item for _, item in works], timezone.now().year
    relevances = grades.applied(scores.relevances(found, search.asked), [hit.grade for hit, _ in works])
    for (hit, item), relevance, tier in zip(works, relevances, venues.tiers_of(found), strict=True):
        hit.on_topic, hit.tier = relevance > 0, tier
        hit.scores = scores.scores_of(item.record, relevance, tier, search.weights, year)
    hits = [hit for hit, _ in works]
    scores.keep_below([hit.scores for hit in hits if not hit.on_topic], [hit.scores for hit in hits if hit.on_topic])
    on_gap = {hits[at] for at in having_all(search.gap_topics, [item.record for item in found])}
    hits.sort(key=lambda hit: (hit.grade or grades.USEFUL, hit.source_query_id, hit.pk))  # For those that tie.
    hits.sort(key=lambda hit: (hit not in on_gap, not hit.on_topic, -hit.scores["total"]))
    # A result that was screened keeps its place, even if chaining has found better ones since.
    room = len(hits) if search.is_systematic else sum(hit.on_topic for hit in hits) if search.for_plan else search.limit
    for rank, hit in enumerate((hit for at, hit in enumerate(hits) if at < room or hit.screening), start=1):
        hit.rank = rank


def _compare_with_parent(search: Search, results: list[tuple[Hit, Found]]) -> list[Hit]:
    """Marks what is new. An update need not screen again what the earlier search has: those hits are returned."""
    if not search.parent:
        return []
    known, inheriting = dict(_seen_before(search.parent, results)), []
    for hit, _found in results:
        hit.is_new = hit not in known
        if search.relation == "rerun" and hit in known and known[hit].screening and not hit.decided_at:
            vars(hit).update({name: getattr(known[hit], name) for name in DECISIONS})
            inheriting.append(hit)
    return inheriting


def _seen_before(earlier: Search, results: list[tuple[Hit, Found]]) -> Iterator[tuple[Hit, Hit]]:
    """Each result that the earlier search had too, with its hit there."""
    old = list(_as_stored(earlier).filter(rank__isnull=False).order_by("rank"))
    for first, *others in group([*(hit.record for hit in old), *(found.record for _hit, found in results)]).clusters:
        yield from ((results[at - len(old)][0], old[first]) for at in others if first < len(old) <= at)
