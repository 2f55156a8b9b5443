"""Discovery's front door: all that plans ask of the library, the sources and searches. See also values.py."""

from django.contrib.auth.models import User

from discovery import demo
from discovery.access import hits_of, papers_of, searches_of
from discovery.formats.bibtex_writer import with_bibtex_keys
from discovery.formats.writers import EXPORTS
from discovery.forms import requests
from discovery.forms.paper import DETAILS, PaperForm, typed
from discovery.library.lists import LONGEST_QUERY, Listing
from discovery.library.similar import like_paper, query_for
from discovery.models import Search
from discovery.reports.gaps import GapView
from discovery.searches import services as searches
from discovery.searches import storage
from discovery.searches.for_plans import Candidates, PlanSearch, summary_of
from discovery.searches.for_plans import release as release_search
from discovery.searches.notices import about_failures
from discovery.serializers import ChosenHitsSerializer, PaperSerializer
from discovery.sources import registry
from discovery.sources.doi_check import check as check_dois
from discovery.sources.doi_check import is_possible as can_check_dois
from discovery.sources.doi_org import LABEL as DOI_ORG


def look_for_papers(user: User, query: str, limit: int) -> Search:
    """Starts a search that is only to find a paper to cite, so no model reads its results."""
    request = requests.checked({"query": query, "limit": limit}, systematic=False).request()
    return searches.start(user, request, with_model=False)


def subject_of(search: Search, gap_number: int | None) -> tuple[str, str, list[int]]:
    """For a plan on a finished search or one of its gaps: a title, a description, and the ids of the gap's hits."""
    if not search.ranked_at:
        raise storage.unfinished()
    if gap_number is None:
        return searches.topic_of(search), "", []
    gap = searches.gap_of(search, gap_number)
    return searches.topic_of(search, gap), GapView(search).gaps[gap_number].statement, gap.papers
