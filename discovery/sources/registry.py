"""The sources that exist, and those that this installation may call."""

from collections.abc import Callable, Sequence

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from discovery.records import Source
from discovery.sources.library import Library
from discovery.sources.openalex import OpenAlex

_BUILDERS: dict[str, Callable[[int], Source]] = {
    "library": Library,
    "openalex": lambda user_id: OpenAlex(
        settings.SHAMRA_OPENALEX_URL, settings.OPENALEX_API_KEY, settings.SHAMRA_CONTACT_EMAIL
    ),
}
LABELS = {"library": _("Library"), "openalex": "OpenAlex"}
FAILURES = {
    "unreachable": _("it could not be reached"),
    "timeout": _("it did not answer in time"),
    "rate_limited": _("it is limiting the rate of requests"),
    "budget_spent": _("today's allowance is used up, and renews at midnight UTC; a free API key raises it"),
    "bad_key": _("it refused access; check its API key"),
    "server_error": _("it reported a fault of its own"),
    "rejected": _("it rejected the query"),
    "bad_reply": _("its reply could not be read"),
}


def enabled() -> list[str]:
    return [name for name in _BUILDERS if name in settings.SHAMRA_SOURCES]


def sources_for(user_id: int, chosen: Sequence[str] = ()) -> list[Source]:
    return [_BUILDERS[name](user_id) for name in enabled() if not chosen or name in chosen]
