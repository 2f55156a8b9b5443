"""The sources that exist, those that this installation may call, and those that it asks by default."""

from collections.abc import Callable, Sequence

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from discovery.records.record import OUTSIDE_SOURCES
from discovery.sources.arxiv import Arxiv
from discovery.sources.crossref import Crossref
from discovery.sources.google_scholar import GoogleScholar
from discovery.sources.library import Library
from discovery.sources.openalex import OpenAlex
from discovery.sources.protocol import Source
from discovery.sources.pubmed import PubMed
from discovery.sources.semantic_scholar import SemanticScholar
from shamra import text
from shamra.providers import current

FIRST, FALLBACK = ("library", "openalex", "semantic_scholar"), ("arxiv", "crossref")
CITATION_INDEXES = ("openalex", "semantic_scholar", "pubmed")
ENGLISH_ONLY = ("arxiv", "pubmed")
SERVICES: dict[str, Callable[[], Source]] = {
    service.name: service for service in (OpenAlex, SemanticScholar, Arxiv, Crossref, PubMed, GoogleScholar)
}
LABELS = {"library": _("Library"), **OUTSIDE_SOURCES}
FAILURES = {
    "unreachable": _("it could not be reached"),
    "timeout": _("it did not answer in time"),
    "rate_limited": _("it is limiting the rate of requests"),
    "budget_spent": _("today's allowance is used up, and renews at midnight UTC; a free API key raises it"),
    "no_searches": _("the account has run out of searches"),
    "bad_key": _("it refused access; check its API key"),
    "server_error": _("it reported a server error"),
    "rejected": _("it rejected the query"),
    "too_long": _("the query is longer than it accepts"),
    "bad_reply": _("its reply could not be read"),
    "empty_page": _("it kept sending an empty page"),
    "stopped": _("it was stopped before it had answered"),
    "disabled": _("it is no longer enabled"),
    "index_unreachable": _("its search cluster could not be reached"),
    "index_certificate": _("no secure connection could be made to its search cluster"),
    "index_access": _("its search cluster refused access"),
    "index_failed": _("its search cluster reported a fault"),
    **dict.fromkeys(("index_missing", "index_taken", "index_foreign"), _("its search index is not built")),
}


def label(name: str) -> str:
    """A file that was counted as a source has no label, so its name is shown."""
    return str(LABELS.get(name, name))


def enabled() -> list[str]:
    allowed = (name for name in LABELS if name in settings.SHAMRA_SOURCES)
    return [name for name in allowed if name != "google_scholar" or current.source_key(name)]


def citation_indexes() -> list[str]:
    return [name for name in CITATION_INDEXES if name in enabled()]


def first_asked(chosen: Sequence[str] = ()) -> list[str]:
    if chosen:
        return [name for name in enabled() if name in chosen]
    return [name for name in enabled() if name in FIRST] or enabled()


def fallback(chosen: Sequence[str] = ()) -> list[str]:
    """The sources to ask if the first ones fail or find too little. There are none if the user chose the sources."""
    return [] if chosen else [name for name in enabled() if name in FALLBACK and name not in first_asked()]


def build(name: str, user_id: int, project_id: int | None = None) -> Source:
    """`project_id` is for the usage log, where search by meaning calls a model."""
    return Library(user_id, project_id) if name == "library" else SERVICES[name]()


def readable(name: str, query: str) -> str:
    """The query without the words that the source cannot hold, one of which would make it match nothing."""
    return text.WORD.sub(lambda word: "" if name in ENGLISH_ONLY and text.is_arabic(word[0]) else word[0], query)


def takes(name: str, query: str) -> bool:
    """Whether the source could hold anything in the query's language."""
    return name not in ENGLISH_ONLY or text.language_of(query) != "ar"
