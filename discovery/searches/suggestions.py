"""What to try next, when a search is too broad or finds too little."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from discovery.models import Search
from discovery.ranking import phrases
from discovery.searches.rounds import ENOUGH
from discovery.sources import registry
from shamra import text

TOO_MANY_TIMES = 3  # A search is too broad if one source reports this many times its limit, as most are never seen.


@dataclass
class Suggestion:
    text: str
    changes: dict[str, Any]  # To the search's own fields. Empty when only the user can make the change.


def suggestions_for(search: Search) -> list[Suggestion]:
    if search.is_systematic or search.for_plan or not search.ranked_at:
        return []
    on_topic = search.results.filter(on_topic=True).count()
    reported = max((query.reported or 0 for query in search.source_queries.exclude(role="citations")), default=0)
    if on_topic < min(ENOUGH, search.limit):
        return _wider(search)
    return _narrower(search, reported) if reported >= TOO_MANY_TIMES * search.limit else []


def _narrower(search: Search, reported: int) -> list[Suggestion]:
    topics = [cluster["name"] for cluster in search.gaps.clusters] if search.gaps else []
    own = [topic for topic in topics if text.is_arabic(topic) == text.is_arabic(search.query)]
    wording = _("One source alone has %(count)s records. Narrow the search to “%(topic)s”.")
    found = [
        Suggestion(wording % {"count": reported, "topic": topic}, {"query": f"{search.query} {topic}"})
        for topic in own[:3]
    ]
    if not search.year_from:
        year = (search.year_to or timezone.now().year) - 4
        advice = _("Limit the search to papers from %(year)s onwards.") % {"year": year}
        found.append(Suggestion(advice, {"years": f"{year}-{search.year_to or ''}"}))
    if search.venue == "all":
        found.append(Suggestion(_("Limit the search to journals."), {"venue": "journal"}))
    return found


def _wider(search: Search) -> list[Suggestion]:
    found = []
    if search.years or search.venue != "all":
        found.append(Suggestion(_("Remove the limits on years and venue."), {"years": "", "venue": "all"}))
    concepts = [phrase.words for phrase in phrases.topic_phrases(search.query)]
    concepts = concepts if len(concepts) > 1 else " ".join(concepts).split()
    for dropped in concepts[::-1][:3] if len(concepts) > 1 else ():
        shorter = " ".join(concept for concept in concepts if concept != dropped)
        found.append(Suggestion(_("Search for “%(query)s” alone.") % {"query": shorter}, {"query": shorter}))
    asked = set(search.source_queries.values_list("source", flat=True))
    if others := [name for name in registry.enabled() if name not in asked]:
        names = _(", ").join(str(registry.LABELS[name]) for name in others)
        found.append(Suggestion(_("Also search: %(sources)s.") % {"sources": names}, {"sources": registry.enabled()}))
    if text.language_of(search.query) == "ar":
        return [*found, Suggestion(_("Search in English too: most sources hold little Arabic."), {})]
    return [*found, Suggestion(_("Try synonyms, or check the spelling."), {})]
