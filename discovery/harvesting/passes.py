"""A harvest's run: one pass through the repository's list, from wherever the last run stopped."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.utils import timezone

from discovery.formats.oai_pmh import Item, Reply
from discovery.harvesting import services, storage
from discovery.harvesting.failures import HarvestError
from discovery.harvesting.repository import Repository
from discovery.indexes import upkeep
from discovery.models import Harvest, transactions
from shamra import text
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.models import Run

LONGEST_WAIT = 600  # For a longer Retry-After the harvest stops, and no later one starts before it is over.
LONGEST_REST = timedelta(days=1)  # A Retry-After beyond this is taken for a mistake.
MOST_RECORDS = 1_000_000
MOST_IDLE_PAGES = 50  # In a row, each empty or sent before.
MOST_RESTARTS = 2
LONGEST_TOKEN = 4000
_TOKEN_REFUSED = ("HTTP 400", "HTTP 404", "HTTP 410", "HTTP 500")  # How some servers say that it has expired.


def advance(lease: Lease) -> None:
    if not (harvest := Harvest.objects.filter(pk=lease.run.arguments["harvest"]).first()):
        raise LeaseLost
    lease.subject = Harvest.objects.filter(pk=harvest.pk)
    try:
        parallel.call(lease, _Pass(harvest, lease).run)
    except HarvestError as error:
        lease.finish(error.code, error.detail)
    else:
        parallel.call(lease, upkeep.after_change)


class _Pass:
    def __init__(self, harvest: Harvest, lease: Lease) -> None:
        self.harvest, self.progress, self.lease = harvest, harvest.progress, lease
        self.repository = Repository(harvest.url, self._pause, self._obey)
        self.turn_ends = time.monotonic() + upkeep.TURN_SECONDS
        self.by_seconds, self.prefix = False, "oai_dc"

    def run(self) -> None:
        if self.progress.finished:  # Its worker died just before the run was marked as done.
            return
        self._rest()
        self._identify()
        if not (self.progress.token and self._resume()):
            self._list_from_the_start()
        if self.progress.full and self.progress.listed >= max(1, self.progress.total):
            self._drop_unlisted()
        with self._saving():
            self.progress.finished, self.progress.token = True, ""
            self.harvest.finished_at = timezone.now()

    def _identify(self) -> None:
        reply = self.repository.ask("Identify")
        self.by_seconds = "hh" in reply.identity("granularity")
        with self._saving():
            self.harvest.name = text.shorten(reply.identity("repositoryName"), 200) or self.harvest.name
            self.harvest.reports_deletions = reply.identity("deletedRecord") != "no"

    def _resume(self) -> bool:
        """False if the token from an earlier run has expired."""
        try:
            reply = self._next_page()
        except HarvestError as error:
            if error.detail not in _TOKEN_REFUSED:
                raise
            return False
        return not reply.errors and self._follow(reply)

    def _list_from_the_start(self) -> None:
        for _ in range(1 + MOST_RESTARTS):
            with self._saving():
                self.progress.token, self.progress.listed, self.progress.total = "", 0, 0
            if self._follow(self._first_page()):
                return
        raise HarvestError("list_expires")

    def _first_page(self) -> Reply:
        since = self.progress.since.replace("+00:00", "Z") if self.by_seconds else self.progress.since[:10]
        arguments = {"metadataPrefix": self.prefix, "set": self.harvest.set_spec, "from": since}
        reply = self.repository.ask("ListRecords", arguments)
        if "badArgument" in reply.errors and since and self.by_seconds:  # It takes only days, whatever it says.
            self.by_seconds = False
            return self._first_page()
        if "cannotDisseminateFormat" in reply.errors:
            if self.prefix != "oai_dc" or (prefix := self.repository.ask("ListMetadataFormats").mods_prefix) in (
                "",
                "oai_dc",
            ):
                raise HarvestError("no_format")
            self.prefix = prefix
            return self._first_page()
        self.progress.began = reply.date.isoformat() if reply.date else ""
        return reply

    def _next_page(self) -> Reply:
        return self.repository.ask("ListRecords", {"resumptionToken": self.progress.token})

    def _follow(self, reply: Reply) -> bool:
        """Stores this page and all after it. False if the repository loses its place on the way."""
        pages: set[int] = set()
        tokens: set[int] = set()
        idle = 0
        while "noRecordsMatch" not in reply.errors:
            if "badResumptionToken" in reply.errors:
                return False
            items = _items_of(reply)
            # A token may rightly come twice, from a server that keeps the place itself. A page may not.
            is_idle = not items or (page := hash(tuple(item.identifier for item in items))) in pages
            idle = idle + 1 if is_idle else 0
            if not is_idle:
                pages.add(page)
                self._store(items)
            loops = bool(reply.token) and (idle == MOST_IDLE_PAGES or (is_idle and hash(reply.token) in tokens))
            tokens.add(hash(reply.token))
            with self._saving():
                self.progress.token = "" if loops else reply.token
                self.progress.listed += 0 if is_idle else len(items)
                self.progress.total = reply.total or self.progress.total
            if loops and not 0 < self.progress.total <= self.progress.listed:
                raise HarvestError("list_loops")
            if not self.progress.token:
                break
            if self.progress.listed > MOST_RECORDS:
                raise HarvestError("list_too_long")
            self._give_way()
            reply = self._next_page()
        return True

    def _store(self, items: list[Item]) -> None:
        steps = [storage.prepared(item, self.harvest.url) for item in items]
        stamps = (item.datestamp.isoformat() for item in items if item.datestamp)
        self.harvest.newest = max([self.harvest.newest, *stamps])
        transactions.in_short_transactions(steps, partial(storage.store, self.harvest), self._saving)

    def _drop_unlisted(self) -> None:
        def drop(identifier: str) -> None:
            self.progress.deleted += storage.drop(self.harvest, [identifier])

        unlisted = self.harvest.records.exclude(seen_in=self.progress.number).values_list("identifier", flat=True)
        transactions.in_short_transactions(unlisted, drop, self._saving)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Saves the position in the same transaction as the records."""
        with services.locked(self.harvest), self.lease.writing():
            yield
            fields = ["name", "reports_deletions", "newest", "progress", "not_before", "finished_at"]
            self.harvest.save(update_fields=fields)

    def _obey(self, seconds: float) -> None:
        with self._saving():
            self.harvest.not_before = timezone.now() + timedelta(seconds=min(seconds, LONGEST_REST.total_seconds()))
        self._rest()

    def _rest(self) -> None:
        if until := self.harvest.not_before:
            if (seconds := (until - timezone.now()).total_seconds()) > LONGEST_WAIT:
                raise HarvestError("repository_busy", f"{until:%Y-%m-%d %H:%M} UTC")
            while seconds > 0:
                self._pause(min(seconds, 1))
                self._give_way()
                seconds = (until - timezone.now()).total_seconds()

    def _pause(self, seconds: float) -> None:
        if self.lease.ended.wait(seconds):
            raise LeaseLost

    def _give_way(self) -> None:
        """A harvest may take hours, so it goes to the back of the queue when other work has no worker."""
        if time.monotonic() < self.turn_ends or self.lease.run.holder == "caller":
            return
        waiting = Run.objects.filter(status=Run.Status.WAITING, created_at__lt=timezone.now() - timedelta(seconds=2))
        if waiting.exclude(kind="harvest").exists():
            with self.lease.writing():
                self.lease.finish()
                services.queue(self.harvest, self.lease.run.user)
            raise LeaseLost


def _items_of(reply: Reply) -> list[Item]:
    if "noSetHierarchy" in reply.errors:
        raise HarvestError("no_sets")
    for code, message in reply.errors.items():
        raise HarvestError(
            "repository_refused", text.shorten(": ".join(filter(None, (code, message))), 200).rstrip(".")
        )
    if not reply.is_a_list or len(reply.token) > LONGEST_TOKEN:
        raise HarvestError("not_a_repository")
    return list(reply.items())
