"""Caches the verdicts on a section's claims, so that an unchanged claim is not sent to the model again."""

import hashlib
from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User

from research_plans.agents.citation import Name, name_of
from research_plans.models import KnownClaim, Section
from research_plans.values import Check


def _digest(check: Check) -> str:
    return hashlib.blake2b(f"{check.key} {check.claim}".encode(), digest_size=16).hexdigest()


def _stored(section: Section, checks: Iterable[Check]) -> list[tuple[Check, KnownClaim]]:
    named = {_digest(check): check for check in checks}
    return [(named[row.digest], row) for row in section.known_claims.filter(digest__in=named)]


def verdicts(section: Section, checks: Iterable[Check]) -> list[Check]:
    """The cached verdicts on any of these claims."""
    found = _stored(section, checks)
    return [Check(check.offset, check.key, check.claim, **row.finding) for check, row in found if row.finding]


def confirmers(section: Section, checks: Iterable[Check]) -> dict[Name, int]:
    """The ids of the users who confirmed any of these claims, by key and claim."""
    return {name_of(check): row.confirmed_by_id for check, row in _stored(section, checks) if row.confirmed_by_id}


def remember(section: Section, checks: Sequence[Check], *, reopened: bool = False) -> None:
    """Caches a model's verdicts. A failed check does not replace a verdict, unless the check was `reopened`."""
    judged = {name_of(check): check for check in checks if check.model}
    for earlier in verdicts(section, judged.values()):
        later = judged[name_of(earlier)]
        if earlier == later or (later.is_open and not earlier.is_open and not reopened):
            del judged[name_of(earlier)]
    rows = []
    for check in judged.values():
        finding = {name: value for name, value in vars(check).items() if name not in ("offset", "key", "claim")}
        rows.append(KnownClaim(section=section, digest=_digest(check), finding=finding))
    KnownClaim.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["section", "digest"], update_fields=["finding"]
    )


def confirm(section: Section, check: Check, user: User | None) -> None:
    section.known_claims.update_or_create(digest=_digest(check), defaults={"confirmed_by": user})
