"""The counts of a PRISMA 2020 flow, derived from the hits. A stage that was not performed is None, never 0."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from discovery.models import Search

DUPLICATE = _("Duplicate")
FIELDS = ("source_query", "filtered_out", "screening", "full_text", "reason")


@dataclass
class Arm:
    """Each stage, less what leaves it, is the next."""

    sources: list[tuple[str, int | None, str]]  # Each with its count and its outcome.
    identified: int
    duplicates: int
    duplicates_by_hand: int  # Those of them that the screener found.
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
    """The database counts the hits that share a fate, so that none is loaded."""
    fates = search.hits.order_by().values(*FIELDS, copy=Q(duplicate_of__isnull=False), listed=Q(rank__isnull=False))
    hits = [{**fate, "duplicate_of": fate["copy"], "rank": fate["listed"]} for fate in fates.annotate(count=Count("*"))]
    queries, arms = list(search.source_queries.all()), []
    for chained in (False, True):
        # A source that was asked several times is one source. Files are not, whatever their names.
        own = {q.pk: (q.source, q.role == "file" and q.pk) for q in queries if (q.role == "citations") == chained}
        held = [hit for hit in hits if hit["source_query"] in own]
        counts = Counter(dict.fromkeys(own.values(), 0))
        for hit in held:
            counts[own[hit["source_query"]]] += hit["count"]
        worst = {
            own[query.pk]: status
            for status in ("truncated", "failed")
            for query in queries
            if query.pk in own and query.status == status
        }
        sources = [
            (source[0], count or (None if worst.get(source) == "failed" else 0), worst.get(source, "complete"))
            for source, count in counts.items()
        ]
        arms.append(_arm(held, sources))
    passed = any(arm.included for arm in arms)
    reports = search.results.filter(screening="include", full_text="include")
    included = list(reports.values("pk", "study")) if passed else []
    assessed = any(arm.included is not None for arm in arms)
    studies = {hit["study"].casefold() or hit["pk"] for hit in included}
    chaining = any(query.role == "citations" for query in queries)
    return Flow(arms[0], arms[1] if chaining else None, *((len(included), len(studies)) if assessed else (None, None)))


def _duplicate_in_any_language() -> set[str]:
    """A reason is stored as the screener read it."""
    wordings = set()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            wordings.add(str(DUPLICATE).casefold())
    return wordings


def _counted(hits: list[Any], by: str = "rank") -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for hit in hits:
        counts[hit[by]] += hit["count"]
    return counts


def _arm(hits: list[Any], sources: list[tuple[str, int | None, str]]) -> Arm:
    unmerged, marks = [hit for hit in hits if not hit["duplicate_of"]], _duplicate_in_any_language()
    works = [hit for hit in unmerged if hit["screening"] != "exclude" or hit["reason"].casefold() not in marks]
    listed = [hit for hit in works if hit["rank"]]
    ineligible = _counted(works, "filtered_out")[True]
    screening = _counted(listed, "screening")
    sought = [hit for hit in listed if hit["screening"] == "include"]
    full_text = _counted(sought, "full_text")
    identified, distinct, by_machine = (_counted(some).total() for some in (hits, works, unmerged))
    screened, assessed = screening[""] < screening.total(), full_text[""] < full_text.total()
    exclusions = _counted([hit for hit in sought if hit["full_text"] == "exclude"], "reason")
    return Arm(
        sources=sources,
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
