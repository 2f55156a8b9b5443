"""Papers to offer for a plan: those that match a query, are like one of its papers, or could back a sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from itertools import islice

from django.contrib.auth.models import User
from django.utils import timezone

from discovery.services import Listing, Search, like_paper, look_for_papers, registry, searches_of
from discovery.values import Record, is_one_work
from research_plans.citations import backing, markup
from research_plans.citations.backing import Need
from research_plans.editing import papers, sections
from research_plans.models import Evidence, Project, Section
from shamra import text
from shamra.errors import Problem

SHOWN, SOURCES_SHOWN = 20, 8
MOST_FOUND = 1000  # Of a search's results, the best of which are compared.
FROM_THE_LIBRARY, FROM_OUTSIDE = 100, 50
WORDS_ASKED = 40
STILL_FRESH = timedelta(hours=1)


@dataclass(frozen=True)
class Offer:
    record: Record
    hit_id: int | None = None  # Without one, it is the plan's own or the library's.
    evidence: Evidence | None = None  # If the plan has it.
    passage: str = ""
    missing_figures: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Its value in a form."""
        if self.hit_id:
            return f"hit:{self.hit_id}"
        return f"evidence:{self.evidence.key}" if self.evidence else f"library:{self.record.paper_id}"

    @property
    def is_included(self) -> bool:
        return bool(self.evidence and self.evidence.included)

    @property
    def is_usable(self) -> bool:
        return self.record.is_citable and not self.record.retracted


def has_outside_sources() -> bool:
    return any(name != "library" for name in registry.first_asked())


def look_outside(user: User, query: str) -> Search:
    """The sources' daily allowances are small, so the same search is not repeated while it is fresh and whole."""
    same = searches_of(user).filter(query=query, limit=FROM_OUTSIDE, run__arguments__with_model=False)
    earlier = same.filter(created_at__gt=timezone.now() - STILL_FRESH).first()
    if earlier and (earlier.is_busy or (earlier.status == "done" and not _failures(earlier))):
        return earlier
    return look_for_papers(user, query, FROM_OUTSIDE)


def _failures(search: Search) -> list[str]:
    failed = search.source_queries.filter(status="failed")
    return [f"{registry.label(row.source)}: {registry.FAILURES.get(row.error, '')}" for row in failed]


def need_at(section: Section, base: int, offset: int) -> Need:
    """For the blank, the typed citation or the marked sentence at that place."""
    markdown, (start, end) = section.markdown, sections.linkable(section, base, offset)
    if mark := sections.mark_at(section, offset):
        return Need(markup.plain(mark.claim))
    blank = markup.BLANK.fullmatch(markdown, start, end)
    # One that stands by itself after a full stop belongs to the sentence before it.
    rests = (
        markdown[i : min(j, start)].rstrip() + markdown[end:j]
        for i, j in markup.sentence_spans(markdown)[::-1]
        if i <= start
    )
    sentence = next((plain for plain in map(markup.plain, rests) if text.WORD.search(plain)), "")
    return Need(sentence, markup.unescape(blank["blank"]) if blank else "")


class Finder:
    """Looks in the user's own library, and in `search` if they have started one. `notes` tell what went wrong."""

    def __init__(self, user: User, project: Project, search: Search | None = None) -> None:
        self.user, self.project, self.search = user, project, search
        self.notes = _failures(search) if search else []

    @property
    def is_waiting(self) -> bool:
        return bool(self.search and self.search.is_busy and not self.search.ranked_at)

    @property
    def was_stopped(self) -> bool:
        return bool(self.search and not self.search.is_busy and not self.search.ranked_at)

    def own(self, query: str = "", typed: str = "") -> list[Offer]:
        """With a query, those that match it. What was `typed` as a citation only orders them."""
        return _best_matches((Offer(paper.study.record, evidence=paper) for paper in self._evidence), query, typed)

    def found(self, query: str = "", typed: str = "", *, only_new: bool = False) -> list[Offer]:
        """A plan's search may hold papers from its owner's own library, so members get nothing of it."""
        offers = self._marked(_best_matches(_results(self.project.own_search), query, typed))
        return list(islice((offer for offer in offers if not (only_new and offer.evidence)), SHOWN))

    def in_library(self, query: str) -> list[Offer]:
        return list(self._marked(self._library(query, SHOWN)))

    def searched(self) -> list[Offer]:
        return list(islice(self._marked(_results(self.search)), SHOWN))

    def like(self, paper: Evidence) -> list[Offer]:
        """Without those that the plan has, even unticked: the user has already said that these do not belong."""
        hits = {offer.record: offer for offer in self._hits()}
        alike = like_paper(self.user.pk, paper.record, list(hits), self.notes)
        offers = self._marked(hits.get(record) or Offer(record) for record in alike)
        return _distinct((offer for offer in offers if not offer.evidence), SHOWN)

    def sources_for(self, need: Need) -> list[Offer]:
        try:
            library = self._library(query, FROM_THE_LIBRARY) if (query := need.query(WORDS_ASKED)) else []
        except Problem as problem:  # The plan's own papers are still worth offering.
            library, self.notes = [], [*self.notes, problem.message]
        pool = {offer.record: offer for offer in [*self._hits(), *library, *self.own()]}
        backed = (
            replace(pool[one.record], passage=one.passage, missing_figures=one.missing_figures)
            for one in backing.ranked(need, list(pool))
        )
        return _distinct(self._marked(backed), SOURCES_SHOWN)

    @cached_property
    def _evidence(self) -> list[Evidence]:
        return list(self.project.evidence.all())

    def _library(self, query: str, most: int) -> list[Offer]:
        listing = Listing(self.user.pk, query, newest_first=True)
        self.notes += [warning["message"] for warning in listing.warnings]
        return [Offer(record) for record, _score in listing[:most]]

    def _hits(self) -> list[Offer]:
        """The library is searched directly, so a paper of it keeps its name when the outside sources answer."""
        outside = (offer for offer in _results(self.search) if offer.record.source != "library")
        return [*outside, *_results(self.project.own_search)]

    def _marked(self, offers: Iterable[Offer]) -> Iterator[Offer]:
        """Each with the plan's copy of it, if there is one. That is slow, so it is done only as they are taken."""
        held = papers.Held(self._evidence)
        return (replace(offer, evidence=offer.evidence or held.find(offer.record)) for offer in offers)


def _results(search: Search | None) -> list[Offer]:
    return [Offer(hit.record, hit.pk) for hit in search.shown_results[:MOST_FOUND]] if search else []


def _distinct(offers: Iterable[Offer], most: int) -> list[Offer]:
    """The first that can be cited, one for each work."""
    kept: list[Offer] = []
    for offer in offers:
        if offer.is_usable and not any(is_one_work(offer.record, other.record) for other in kept):
            kept.append(offer)
        if len(kept) == most:
            break
    return kept


def _best_matches(offers: Iterable[Offer], query: str, typed: str) -> list[Offer]:
    wanted = text.vocabulary(query or typed)

    def matches(offer: Offer) -> int:
        record = offer.record
        about = " ".join([record.title, *map(str, record.creators), str(record.hijri_year or record.year), record.doi])
        return 3 * len(wanted & text.vocabulary(about)) + bool(wanted & text.vocabulary(record.abstract))

    if not query and not typed:
        return list(offers)
    return sorted((offer for offer in offers if not query or matches(offer)), key=lambda offer: -matches(offer))
