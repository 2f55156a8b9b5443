"""The counts of a PRISMA 2020 flow, derived from the hits. A stage that was not performed is None, never 0."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from discovery.models import Search, SourceQuery

DUPLICATE = _("Duplicate")
FIELDS = ("source_query", "filtered_out", "screening", "full_text", "reason")


@dataclass
class Arm:
    """One side of the diagram: databases, or citation searching. A stage less its removals equals the next stage."""

    sources: list[tuple[str, int | None, str]]  # Each with its count and its outcome.
    identified: int
    duplicates: int
    duplicates_by_hand: int  # Those of the duplicates that the screener found.
    ineligible: int  # Outside the years or the venue type.
    other_removals: int  # Past the limit of a search that is not systematic.
    to_screen: int
    screened: int | None
    awaiting_screening: int
    excluded: int | None
    sought: int | None
    awaiting_full_text: int
    not_retrieved: int | None
    assessed: int | None
    exclusions: list[tuple[str, int]]
    included: int | None


@dataclass
class Flow:
    databases: Arm
    citations: Arm | None
    reports: int | None
    studies: int | None


def flow_of(search: Search) -> Flow:
    """The database groups and counts the hits by their outcome, so that no hit is loaded."""
    groups = search.hits.order_by().values(*FIELDS, copy=Q(duplicate_of__isnull=False), listed=Q(rank__isnull=False))
    hits, queries = list(groups.annotate(count=Count("*"))), list(search.source_queries.all())
    databases = _arm([query for query in queries if query.role not in ("citations", "earlier")], hits)
    chained = [query for query in queries if query.role == "citations"]
    citations = _arm(chained, hits) if chained else None
    if all(arm.included is None for arm in (databases, citations) if arm):
        return Flow(databases, citations, None, None)
    included = search.results.filter(screening="include", full_text="include").values_list("pk", "study")
    return Flow(databases, citations, len(included), len({study.casefold() or pk for pk, study in included}))


def _sources(queries: list[SourceQuery], counts: Counter[int]) -> Iterator[tuple[str, int | None, str]]:
    """A source that was asked several times counts as one, with its worst outcome. Each file is a source of its own."""
    by_source = defaultdict(list)
    for query in queries:
        by_source[query.source, query.role == "file" and query.pk].append(query)
    for own in by_source.values():
        count, statuses = sum(counts[query.pk] for query in own), {query.status for query in own}
        outcome = next((status for status in ("failed", "truncated") if status in statuses), "complete")
        yield own[0].source, None if outcome == "failed" and not count else count, outcome


def _duplicate_in_any_language() -> set[str]:
    """The reason "Duplicate" in every language, since a reason is stored in the screener's own."""
    wordings = set()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            wordings.add(str(DUPLICATE).casefold())
    return wordings


def _counted(hits: list[Any], by: str = "listed") -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for hit in hits:
        counts[hit[by]] += hit["count"]
    return counts


def _arm(queries: list[SourceQuery], all_hits: list[Any]) -> Arm:
    ids = {query.pk for query in queries}
    hits = [hit for hit in all_hits if hit["source_query"] in ids]
    unmerged, marks = [hit for hit in hits if not hit["copy"]], _duplicate_in_any_language()
    works = [hit for hit in unmerged if hit["screening"] != "exclude" or hit["reason"].casefold() not in marks]
    listed = [hit for hit in works if hit["listed"]]
    ineligible = _counted(works, "filtered_out")[True]
    screening = _counted(listed, "screening")
    sought = [hit for hit in listed if hit["screening"] == "include"]
    full_text = _counted(sought, "full_text")
    identified, distinct, by_machine = (_counted(some).total() for some in (hits, works, unmerged))
    screened, assessed = screening[""] < screening.total(), full_text[""] < full_text.total()
    exclusions = _counted([hit for hit in sought if hit["full_text"] == "exclude"], "reason")
    return Arm(
        sources=list(_sources(queries, _counted(hits, "source_query"))),
        identified=identified,
        duplicates=identified - distinct,
        duplicates_by_hand=by_machine - distinct,
        ineligible=ineligible,
        other_removals=distinct - screening.total() - ineligible,
        to_screen=screening.total(),
        screened=screening.total() - screening[""] if screened else None,
        awaiting_screening=screening[""],
        excluded=screening["exclude"] if screened else None,
        sought=full_text.total() if screened else None,
        awaiting_full_text=full_text[""],
        not_retrieved=full_text["not_retrieved"] if assessed else None,
        assessed=full_text["include"] + full_text["exclude"] if assessed else None,
        exclusions=sorted(exclusions.items(), key=lambda item: (-item[1], item[0])),
        included=full_text["include"] if assessed else None,
    )
