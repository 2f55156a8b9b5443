"""Turns a search's hits into its results: merged, filtered, scored and ranked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.utils import timezone

from discovery import scoring, venues
from discovery.matching.groups import group
from discovery.matching.merging import merge
from discovery.models import Hit, Search
from discovery.queries import Found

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


def work_out(search: Search) -> tuple[list[Hit], int]:
    """The hits whose DERIVED fields have changed, unsaved, and the number of doubtful pairs."""
    hits, query = list(search.hits.all()), search.asked
    before = [[getattr(hit, name) for name in DERIVED] for hit in hits]
    sources = {row.pk: row for row in search.source_queries.all()}
    received = [Found.from_stored(hit.received) for hit in hits]
    groups = group([found.record for found in received])
    works: list[tuple[Hit, Found]] = []
    for cluster in (part for whole in groups.clusters for part in _keeping_decisions(whole, hits)):
        first, found = hits[cluster[0]], _merged([received[at] for at in cluster])
        origins = [sources[hits[at].source_query_id] for at in cluster]
        first.merged = found.to_stored() if len(cluster) > 1 else None
        first.found_in = list(dict.fromkeys(origin.source for origin in origins))
        first.only_by_chaining = all(origin.role == "citations" for origin in origins)
        for at in cluster:
            hits[at].duplicate_of, hits[at].rank = None if hits[at] is first else first.pk, None
        first.filtered_out = not (first.screening or query.admits(found.record))
        works += [] if first.filtered_out else [(first, found)]
    _rank(search, works)
    _mark_new(search, [hit for hit, _found in works if hit.rank])
    changed = [hit for hit, was in zip(hits, before, strict=True) if was != [getattr(hit, name) for name in DERIVED]]
    return changed, len(groups.possible)


def _keeping_decisions(cluster: list[int], hits: list[Hit]) -> list[list[int]]:
    """A screened record always stands for itself, whatever later ones show it to be a copy of."""
    decided = [at for at in cluster if hits[at].screening]
    return [[*decided[:1], *(at for at in cluster if at not in decided)], *([at] for at in decided[1:])]


def _merged(copies: Sequence[Found]) -> Found:
    # Google Scholar's are cut short, so they only fill gaps.
    ordered = sorted(copies, key=lambda found: found.record.source == "google_scholar")
    return replace(
        ordered[0],
        record=merge([found.record for found in ordered]),
        open_url=next((found.open_url for found in ordered if found.open_url), ""),
        issns=tuple(dict.fromkeys(issn for found in ordered for issn in found.issns)),
        nearness=max(found.nearness for found in ordered),
    )


def _rank(search: Search, works: list[tuple[Hit, Found]]) -> None:
    found, year = [item for _, item in works], timezone.now().year
    for (hit, item), relevance, tier in zip(
        works, scoring.relevances(found, search.asked), venues.tiers_of(found), strict=True
    ):
        hit.on_topic, hit.tier = relevance > 0, tier
        hit.scores = scoring.scores_of(item.record, relevance, tier, search.weights, year)
    hits = [hit for hit, _ in works]
    scoring.keep_below([hit.scores for hit in hits if not hit.on_topic], [hit.scores for hit in hits if hit.on_topic])
    hits.sort(key=lambda hit: (not hit.on_topic, -hit.scores["total"], hit.pk))
    # A result that was screened keeps its place, even if chaining has found better ones since.
    room = len(hits) if search.is_systematic else search.limit
    for rank, hit in enumerate((hit for at, hit in enumerate(hits) if at < room or hit.screening), start=1):
        hit.rank = rank


def _mark_new(search: Search, results: list[Hit]) -> None:
    if search.parent:
        known = dict(_seen_before(search.parent, results))
        for hit in results:
            hit.is_new = hit not in known


def _seen_before(earlier: Search, results: list[Hit]) -> Iterator[tuple[Hit, Hit]]:
    """Each result that the earlier search had too, with its hit there."""
    old = list(earlier.results)
    for first, *others in group([hit.record for hit in (*old, *results)]).clusters:
        yield from ((results[at - len(old)], old[first]) for at in others if first < len(old) <= at)


def inherit_decisions(search: Search) -> list[Hit]:
    """An update need not screen again what the earlier search has. Returns the changed hits, unsaved."""
    if not search.parent or search.relation != "rerun":
        return []
    pairs = [
        pair for pair in _seen_before(search.parent, list(search.results.filter(screening=""))) if pair[1].screening
    ]
    for hit, earlier in pairs:
        vars(hit).update({name: getattr(earlier, name) for name in DECISIONS})
    return [hit for hit, _earlier in pairs]
