"""Starting, stopping and removing harvests, for the page and the command alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from discovery.formats.oai_pmh import moment
from discovery.harvesting import addresses, storage
from discovery.indexes import upkeep
from discovery.models import Harvest, transactions
from discovery.models.harvests import HarvestProgress
from shamra.batches import in_groups
from shamra.database import locks
from shamra.database.transactions import brief
from shamra.runs import leases
from shamra.runs.models import Run

OVERLAP = timedelta(days=1)


def start(user: User, address: str, set_spec: str = "", *, full: bool = False) -> Harvest:
    """Adds the address if it is new, and harvests it. Raises BadInput."""
    url, set_spec = addresses.checked(address, set_spec)
    with transaction.atomic():
        locks.name("harvests")
        # A final slash makes no other repository, though a server may want it.
        spellings = Harvest.objects.filter(url__in=[url.rstrip("/"), url.rstrip("/") + "/"], records__isnull=False)
        url = spellings.values_list("url", flat=True).first() or url
        harvest, _ = Harvest.objects.get_or_create(url=url, set_spec=set_spec, defaults={"progress": HarvestProgress()})
        return again(user, harvest, full=full) or harvest


@transaction.atomic
def again(user: User, harvest: Harvest, *, full: bool = False) -> Harvest | None:
    """Resumes an unfinished pass, or starts one for what has changed. A harvest that is under way just goes on."""
    current = locks.rows(Harvest.objects.filter(pk=harvest.pk)).first()
    if current and not current.is_busy:
        last = current.progress
        if last.finished or not last.number or (full and not last.full):
            current.progress = HarvestProgress(last.number + 1, full, "" if full else _next_since(current))
            current.save(update_fields=["progress"])
        queue(current, user)
    return current


def _next_since(harvest: Harvest) -> str:
    """When the last pass began, by the repository's clock, or its newest datestamp if that is up to a day earlier.

    DSpace updates its list at night, so a record can appear after a pass with a datestamp from before it.
    """
    if not (began := moment(harvest.progress.began)):
        return harvest.newest
    return min(began, max(began - OVERLAP, moment(harvest.newest) or began - OVERLAP)).isoformat()


def queue(harvest: Harvest, user: User) -> None:
    harvest.run = Run.objects.create(user=user, kind="harvest", arguments={"harvest": harvest.pk})
    harvest.save(update_fields=["run"])


@transaction.atomic
def stop(harvest: Harvest) -> None:
    """The row is read again under its lock, since a harvest that gives way to other work gets a new run."""
    if (current := locks.rows(Harvest.objects.filter(pk=harvest.pk)).first()) and current.run:
        leases.cancel(current.run)


def remove(harvest: Harvest, *, with_papers: bool = False) -> None:
    """If it is interrupted, the harvest is still listed, and its next pass reads every record."""
    stop(harvest)
    with locked(harvest):
        if current := Harvest.objects.filter(pk=harvest.pk).first():
            current.progress = HarvestProgress(current.progress.number + 1)
            current.save(update_fields=["progress"])
    identifiers = list(harvest.records.values_list("identifier", flat=True))

    def forget(some: Sequence[str]) -> None:
        if with_papers:
            storage.drop(harvest, some)
        else:
            harvest.records.filter(identifier__in=some).delete()

    steps = in_groups(identifiers, 5 if with_papers else 500)
    transactions.in_short_transactions(steps, forget, partial(locked, harvest))
    with locked(harvest):
        stop(harvest)  # Another tab may have started it meanwhile.
        Harvest.objects.filter(pk=harvest.pk).delete()
    upkeep.after_change(wait=False)


@contextmanager
def locked(harvest: Harvest) -> Iterator[None]:
    """Locks the harvest and then the shared library, in the order that shamra/database/locks.py gives."""
    with brief():
        locks.hold(Harvest.objects.filter(pk=harvest.pk))
        with transactions.writing(None):
            yield
