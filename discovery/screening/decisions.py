"""A person's decisions on a search's records, and the queue of full texts to get."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from discovery.matching.pairs import same_work
from discovery.models import Acquisition, Hit
from discovery.records.record import Record
from discovery.searches import storage
from shamra import text
from shamra.database import locks
from shamra.errors import BadInput

DECISIONS = {"screening": ("", "include", "exclude"), "full_text": ("", "include", "exclude", "not_retrieved")}
QUEUED_AT_ONCE = 100


@transaction.atomic
def decide(hit: Hit, stage: str, decision: str, reason: str = "", study: str | None = None) -> None:
    """An empty decision undoes the earlier one. A changed screening decision also clears the full-text decision."""
    if not storage.locked(hit.search).ranked_at:
        raise storage.unfinished()
    hit.refresh_from_db(fields=["rank", "screening"])
    reason = text.shorten(text.one_line(reason), 300)
    if not hit.rank:
        raise BadInput("invalid_input", _("This record is no longer among the results."))
    if decision not in DECISIONS.get(stage, ()):
        raise BadInput("invalid_input", _("There is no such decision at this stage."))
    if stage == "full_text" and hit.screening != "include":
        raise BadInput("invalid_input", _("Only a record that passed screening can be assessed."))
    if stage == "full_text" and decision == "exclude" and not reason:
        raise BadInput("invalid_input", _("PRISMA asks for the reason why a full text is excluded."))
    if (stage, decision) == ("screening", hit.screening) and decision == "include":
        return
    changes: dict[str, Any] = {"full_text": "", stage: decision, "reason": reason if decision == "exclude" else ""}
    Hit.objects.filter(pk=hit.pk).update(**changes, decided_at=timezone.now())
    name_study(hit, study)


def name_study(hit: Hit, study: str | None) -> None:
    if study is not None:
        Hit.objects.filter(pk=hit.pk).update(study=text.shorten(text.one_line(study), 200))


def enqueue(user: User, hits: Sequence[Hit]) -> int:
    """Returns how many were not in the acquisition queue already."""
    queued: dict[str, list[Record]] = defaultdict(list)
    newest = added = at = 0
    while at < len(hits):
        for item in (unseen := Acquisition.objects.filter(owner=user, pk__gt=newest)):
            queued[text.normalise(item.record.title)].append(item.record)
            newest = item.pk
        new = [
            Acquisition(owner=user, found=hit.merged or hit.received)
            for hit in hits[at : at + QUEUED_AT_ONCE]
            if not any(same_work(hit.record, record) for record in queued[text.normalise(hit.record.title)])
        ]
        with transaction.atomic():
            locks.name("acquisitions", user.pk)
            if not unseen.filter(pk__gt=newest).exists():  # If another request added some, the loop compares again.
                added += len(Acquisition.objects.bulk_create(new))
                at += QUEUED_AT_ONCE
    return added
