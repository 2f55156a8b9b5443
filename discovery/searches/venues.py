"""Venue tiers, from a CORE or SCImago list that the operator imports. A venue that is not on one has none."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import IO

from django.db import transaction
from django.utils.translation import gettext as _

from discovery.formats.files import lines_of
from discovery.models import VenueRank
from discovery.queries.query import venue_type
from discovery.ranking.scores import TIERS
from discovery.records.record import Found
from shamra import text
from shamra.batches import in_groups
from shamra.errors import BadInput

_EDITION = re.compile(
    r"\([^()]*\)|^(?:proceedings|proc\.?) of (?:the )?|\b\d+(?:st|nd|rd|th)?\b|\bannual\b", re.IGNORECASE
)


def _name(written: str, conference: bool) -> str:
    words = text.words(_EDITION.sub(" ", written) if conference else written)
    return " ".join(word for word in words if word not in ("the", "and"))


def _issn(written: str) -> str:
    return "issn " + re.sub(r"[^0-9x]", "", written.lower()).zfill(8)


def import_list(file: IO[bytes]) -> tuple[str, int]:
    """Replaces the earlier list of its kind. Returns the kind, and how many venues have a tier."""
    lines = [line for line in lines_of(file) if line.strip()]
    header = next((at for at, line in enumerate(lines[:20]) if "best quartile" in line.lower()), None)
    ranking, rows = ("core", _core(lines)) if header is None else ("scimago", _scimago(lines[header:]))
    try:
        venues = [(keys, tier) for keys, tier in rows if tier in TIERS]
    except csv.Error:
        venues = []
    if not venues:
        raise BadInput("invalid_input", _("This is not a CORE or SCImago list in CSV, or it ranks no venue."))
    tiers = defaultdict(set)
    for keys, tier in venues:
        for key in filter(None, keys):
            tiers[key].add(tier)
    with transaction.atomic():
        VenueRank.objects.filter(ranking=ranking).delete()
        # A name that venues of different tiers share is left out, since its tier would be a guess.
        VenueRank.objects.bulk_create(
            VenueRank(ranking=ranking, key=key, tier=min(held)) for key, held in tiers.items() if len(held) == 1
        )
    return ranking, len(venues)


def _delimiter(line: str) -> str:
    return max(",;\t", key=line.count)


def _core(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    for row in csv.reader(lines, delimiter=_delimiter("".join(lines[:20]))):
        if len(row) > 4 and re.match("I?CORE|ERA", row[3].strip(), re.IGNORECASE):
            acronym = text.normalise(row[2])
            yield [_name(row[1], conference=True), acronym if len(acronym) > 2 else ""], row[4].strip().upper()


def _scimago(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    for given in csv.DictReader(lines, delimiter=_delimiter(lines[0])):
        row = {str(name).strip().lower(): str(value or "") for name, value in given.items()}
        issns = [_issn(issn) for issn in re.findall(r"\d[\d-]{4,7}[\dXx]", row.get("issn", ""))]
        yield [_name(row.get("title", ""), conference=False), *issns], row.get("sjr best quartile", "").strip().upper()


def tiers_of(found: Sequence[Found]) -> list[str]:
    wanted = [_keys(item) for item in found]
    keys = sorted({key for keys in wanted for _ranking, key in keys})
    known: dict[tuple[str, str], str] = {}
    for some in in_groups(keys, 500):
        known |= {(rank.ranking, rank.key): rank.tier for rank in VenueRank.objects.filter(key__in=some)}
    return [next((known[key] for key in keys if key in known), "") for keys in wanted]


def _keys(found: Found) -> list[tuple[str, str]]:
    """A conference is looked up in CORE only: its proceedings series, such as LNCS, says nothing of it."""
    venue, kind = found.record.venue, venue_type(found.record)
    conference = [("core", _name(venue, conference=True))]
    if kind == "conference":
        return conference
    journal = [*(("scimago", _issn(issn)) for issn in found.issns), ("scimago", _name(venue, conference=False))]
    return journal + conference * (not found.record.type) if kind == "journal" else []
