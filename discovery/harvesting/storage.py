"""Stores what a repository lists, and counts it. Call these under the shared library's lock."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet

from discovery.formats.errors import BadRecord
from discovery.formats.oai_pmh import Item
from discovery.library import harvested
from discovery.library.additions import Incoming, add_batch
from discovery.models import Harvest, HarvestedRecord
from discovery.models.harvests import LONGEST_IDENTIFIER, Skipped
from discovery.records.record import Record
from shamra import text

MOST_EXAMPLES = 20


class Prepared(NamedTuple):
    identifier: str
    content: Incoming | BadRecord | None


def prepared(item: Item, url: str) -> Prepared:
    """Works out a record's keys and stems, before the library is locked."""
    if not 0 < len(item.identifier) <= LONGEST_IDENTIFIER:
        return Prepared(item.identifier[:LONGEST_IDENTIFIER], BadRecord("bad_identifier"))
    if isinstance(item.content, Record):
        record = replace(item.content, repository=url, source_id=item.identifier)
        return Prepared(item.identifier, Incoming(record, None))
    return Prepared(item.identifier, item.content)


def store(harvest: Harvest, item: Prepared) -> None:
    """A record that this pass has already stored is neither stored nor counted again."""
    progress, (identifier, content) = harvest.progress, item
    if content is None:
        _rows_under(harvest.url, identifier).delete()
        progress.deleted += _withdraw(harvest.url, identifier)
        return
    row = harvest.records.filter(identifier=identifier).first() or HarvestedRecord(
        harvest=harvest, identifier=identifier, seen_in=0
    )
    is_new_to_pass = row.seen_in != progress.number
    if isinstance(content, BadRecord):  # An earlier version that could be read stays.
        progress.skipped += is_new_to_pass
        if is_new_to_pass and len(progress.examples) < MOST_EXAMPLES:
            progress.examples.append(Skipped(text.shorten(identifier, 120), content.code, content.details))
    else:
        # An unchanged record is left alone, so a paper that an administrator deleted comes back only in a full pass.
        is_wanted = row.fingerprint != content.fingerprint or (progress.full and is_new_to_pass)
        outcome = _put(harvest, content) if is_wanted else "duplicates"
        if is_new_to_pass or outcome != "duplicates":
            progress.read += 1
            setattr(progress, outcome, getattr(progress, outcome) + 1)
        row.fingerprint = content.fingerprint
    row.seen_in = progress.number
    row.save()


def _put(harvest: Harvest, incoming: Incoming) -> str:
    """Returns the name of the count that the record belongs in."""
    holder = harvested.holder_of(harvest.url, incoming.record.source_id)
    if holder and holder.received == incoming.record:
        return "duplicates"
    if holder and harvested.replace(holder, incoming.record):
        return "updated"
    if holder:
        harvested.withdraw(holder)
    outcome = add_batch([incoming], None)
    harvest.progress.possible_duplicates += outcome.doubtful
    return "updated" if holder else "added" if outcome.added else "duplicates"


def drop(harvest: Harvest, identifiers: Sequence[str]) -> int:
    """Takes records out of this harvest, and out of the library unless another set has them. Returns how many left."""
    harvest.records.filter(identifier__in=identifiers).delete()
    return sum(_withdraw(harvest.url, one) for one in identifiers if not _rows_under(harvest.url, one).exists())


def _rows_under(url: str, identifier: str) -> QuerySet[HarvestedRecord]:
    """Many journals keep the identifiers that OJS gives by default, so one means something only with its address."""
    return HarvestedRecord.objects.filter(harvest__in=Harvest.objects.filter(url=url), identifier=identifier)


def _withdraw(url: str, identifier: str) -> bool:
    if holder := harvested.holder_of(url, identifier):
        harvested.withdraw(holder)
    return holder is not None
