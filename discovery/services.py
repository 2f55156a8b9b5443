"""Discovery's front door: all that plans ask of the library, the sources and searches. See also values.py."""

from django.contrib.auth.models import User

from discovery import demo
from discovery.access import hits_of, papers_of, searches_of
from discovery.formats.bibtex import with_bibtex_keys
from discovery.formats.writers import EXPORTS
from discovery.forms import requests
from discovery.forms.paper import PaperForm, typed
from discovery.library.lists import LONGEST_QUERY, Listing
from discovery.models import Search
from discovery.searches import services as searches
from discovery.serializers import ChosenHitsSerializer, PaperSerializer
from discovery.sources import registry
from discovery.sources.doi_check import DoiCheck
from discovery.sources.doi_check import check as check_dois
from discovery.sources.doi_check import is_possible as can_check_dois
from discovery.sources.doi_org import LABEL as DOI_ORG

__all__ = [
    "DOI_ORG",
    "EXPORTS",
    "LONGEST_QUERY",
    "ChosenHitsSerializer",
    "DoiCheck",
    "Listing",
    "PaperForm",
    "PaperSerializer",
    "can_check_dois",
    "check_dois",
    "demo",
    "hits_of",
    "look_for_papers",
    "papers_of",
    "registry",
    "searches_of",
    "typed",
    "with_bibtex_keys",
]


def look_for_papers(user: User, query: str, limit: int) -> Search:
    """Starts a search that is only to find a paper to cite, so no model reads its results."""
    request = requests.checked({"query": query, "limit": limit}, systematic=False).request()
    return searches.start(user, request, with_model=False)
