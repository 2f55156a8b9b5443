"""What a harvest's last pass did, as the page and the command tell it."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from discovery.formats import errors
from discovery.models import Harvest

COUNTS = ("read", "added", "updated", "duplicates", "deleted", "skipped", "possible_duplicates")


def skipped(harvest: Harvest) -> list[dict[str, str]]:
    return [
        {"identifier": one.identifier, "code": one.code, "message": errors.explain(one.code, one.details)}
        for one in harvest.progress.examples
    ]


def notices(harvest: Harvest) -> Iterator[str]:
    progress = harvest.progress
    if progress.finished and not (progress.listed or progress.since):
        yield _("The repository listed no records. If you gave a set, check its code.")
    if progress.finished and progress.listed < progress.total:
        counts = {"listed": progress.listed, "total": progress.total}
        yield _("The repository announced %(total)s records, but its list ended after %(listed)s.") % counts
    if not harvest.reports_deletions:
        yield _("This repository does not report deletions. Only a full harvest removes what it no longer lists.")


def as_json(harvest: Harvest) -> dict[str, Any]:
    return {
        "url": harvest.url,
        "set": harvest.set_spec or None,
        "name": harvest.name or None,
        "from": harvest.progress.since or None,
        **{name: getattr(harvest.progress, name) for name in COUNTS},
        "problems": skipped(harvest),
        "notices": list(notices(harvest)),
    }
