"""Starts a search from plain values, for the API and the command."""

import re
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from discovery import access
from discovery.forms.search import SearchForm, asked_in
from discovery.models import Search
from discovery.searches import services
from discovery.searches.services import FileSource
from discovery.sources import registry
from shamra.api.errors import invalid_input
from shamra.errors import BadInput
from shamra.forms import number


def earlier_search(user: User, written: str) -> Search:
    if written == "last":
        found = access.listed_searches_of(user).first()
    else:
        found = access.searches_of(user).filter(pk=number(written)).first()
    if not found:
        raise BadInput("invalid_input", _("You have no such earlier search to refine: %(id)s") % {"id": written})
    return found


def checked(values: dict[str, Any], *, systematic: bool) -> SearchForm:
    if not (form := SearchForm(values, systematic=systematic)).is_valid():
        raise invalid_input({name: list(errors) for name, errors in form.errors.items()})
    return form


def start(
    user: User, given: dict[str, Any], protocol: dict[str, str] | None = None, files: Sequence[FileSource] = ()
) -> Search:
    """An option that is None is taken from the protocol or the search being refined, or else left at its default."""
    values = {name: value for name, value in given.items() if value is not None}
    parent = earlier_search(user, str(values["refine_from"])) if "refine_from" in values else None
    if protocol and (listed := protocol.pop("sources", "")):
        named = {name.strip(): re.sub(r"[\s-]+", "_", name.strip().lower()) for name in re.split(r"[,،;\n]", listed)}
        values = {"sources": [name for name in named.values() if name in registry.LABELS]} | values
        if others := [written for written, name in named.items() if written and name not in registry.LABELS]:
            if not files:
                message = _("Shamra cannot search %(names)s. Export the results there, and add the file as a source.")
                raise BadInput("invalid_protocol", message % {"names": ", ".join(others)})
            protocol["other_methods"] = "\n".join([*filter(None, [protocol.get("other_methods")]), *others])
    if files and protocol is None:
        raise BadInput("invalid_input", _("Files count as sources only in a systematic search."))
    inherited = asked_in(parent) if parent else {}
    if parent and parent.is_systematic != (protocol is not None):
        del inherited["limit"]
    only_files = bool(files) and values.get("sources") == []
    if protocol is not None and not (only_files or values.get("sources") or inherited.get("sources")):
        values["sources"] = registry.first_asked()  # They are stored by name, since the protocol is frozen.
    form = checked(inherited | values, systematic=protocol is not None)
    return services.start(user, form.request(protocol), files, parent)
