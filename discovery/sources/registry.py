"""The sources that exist, and those that this installation may call."""

from collections.abc import Callable, Sequence

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from discovery.records import Source
from discovery.sources.library import Library
from discovery.sources.openalex import OpenAlex

_BUILDERS: dict[str, Callable[[int, int | None], Source]] = {
    "library": Library,
    "openalex": lambda user_id, project_id: OpenAlex(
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
    "index_unreachable": _("its search cluster could not be reached"),
    "index_certificate": _("no secure connection could be made to its search cluster"),
    "index_access": _("its search cluster refused access"),
    "index_failed": _("its search cluster reported a fault"),
    **dict.fromkeys(("index_missing", "index_taken", "index_foreign"), _("its search index is not built")),
}


def enabled() -> list[str]:
    return [name for name in _BUILDERS if name in settings.SHAMRA_SOURCES]


def sources_for(user_id: int, chosen: Sequence[str] = (), project_id: int | None = None) -> list[Source]:
    """`project_id` is for the usage log, where search by meaning calls a model."""
    return [_BUILDERS[name](user_id, project_id) for name in enabled() if not chosen or name in chosen]
