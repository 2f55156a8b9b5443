"""The counts of a PRISMA 2020 flow, derived from the hits. A stage that was not performed is None, never 0."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from discovery.models import Search

DUPLICATE = _("Duplicate")
FIELDS = ("source_query", "duplicate_of", "filtered_out", "rank", "screening", "full_text", "reason", "study", "pk")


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
    hits, queries = list(search.hits.values(*FIELDS)), list(search.source_queries.all())
    arms = []
    for chained in (False, True):
        own = {query.pk: query for query in queries if (query.role == "citations") == chained}
        counts: Counter[str] = Counter({query.source: 0 for query in own.values()})
        held = [hit for hit in hits if hit["source_query"] in own]
        counts.update(own[hit["source_query"]].source for hit in held)
        worst = {
            query.source: status
            for status in ("truncated", "failed")
            for query in own.values()
            if query.status == status
        }
        sources = [
            (name, count or (None if worst.get(name) == "failed" else 0), worst.get(name, "complete"))
            for name, count in counts.items()
        ]
        arms.append(_arm(held, sources))
    included = [hit for hit in hits if hit["rank"] and hit["screening"] == hit["full_text"] == "include"]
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


def _arm(hits: list[Any], sources: list[tuple[str, int | None, str]]) -> Arm:
    unmerged, marks = [hit for hit in hits if not hit["duplicate_of"]], _duplicate_in_any_language()
    works = [hit for hit in unmerged if hit["screening"] != "exclude" or hit["reason"].casefold() not in marks]
    listed = [hit for hit in works if hit["rank"]]
    ineligible = sum(hit["filtered_out"] for hit in works)
    screening = Counter(hit["screening"] for hit in listed)
    sought = [hit for hit in listed if hit["screening"] == "include"]
    full_text = Counter(hit["full_text"] for hit in sought)
    screened, assessed = screening[""] < len(listed), full_text[""] < len(sought)
    return Arm(
        sources=sources,
        identified=len(hits),
        duplicates=len(hits) - len(works),
        duplicates_by_hand=len(unmerged) - len(works),
        ineligible=ineligible,
        other_removals=len(works) - len(listed) - ineligible,
        to_screen=len(listed),
        screened=len(listed) - screening[""] if screened else None,
        awaiting_screening=screening[""],
        excluded=screening["exclude"] if screened else None,
        sought=len(sought) if screened else None,
        awaiting_full_text=full_text[""],
        not_retrieved=full_text["not_retrieved"] if assessed else None,
        assessed=full_text["include"] + full_text["exclude"] if assessed else None,
        exclusions=Counter(hit["reason"] for hit in sought if hit["full_text"] == "exclude").most_common(),
        included=full_text["include"] if assessed else None,
    )
