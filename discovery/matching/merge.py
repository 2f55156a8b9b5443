"""Merges the duplicates of a work into one record. Between equally good values, the earliest record's wins."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from discovery.matching.titles import Title
from discovery.records import fields, limits
from discovery.records.record import Record


def merge(records: Sequence[Record]) -> Record:
    if len(records) == 1:
        return records[0]
    # Volume, pages and year belong together, so they come first from the record of the printed version.
    by_place = sorted(records, key=lambda record: (not record.volume, "-" not in record.pages))
    place = reduce(Record.filled_from, by_place)
    hijri_years = (record.hijri_year for record in by_place if record.hijri_year)
    titled = max(records, key=lambda record: (Title(record.title).written == record.title, not record.title.isupper()))
    keywords = {word.casefold(): word for record in reversed(records) for word in record.keywords}
    in_order = dict.fromkeys(word.casefold() for record in records for word in record.keywords)
    return replace(
        reduce(Record.filled_from, records),
        title=titled.title,
        language=titled.language,
        authors=max(
            (record.authors for record in records), key=lambda names: (len(names), _fullness(str(names[:200])))
        ),
        abstract=max((record.abstract for record in records), key=len),
        venue=max((record.venue for record in records), key=lambda venue: (_fullness(venue), len(venue))),
        year=place.year,
        hijri_year=next((hijri for hijri in hijri_years if place.year in fields.gregorian_span(hijri)), None),
        volume=place.volume,
        issue=place.issue,
        pages=place.pages,
        keywords=limits.keywords(tuple(keywords[word] for word in in_order)),
        citations=max((record.citations for record in records if record.citations is not None), default=None),
        fictional=any(record.fictional for record in records),
    )


def _fullness(written: str) -> int:
    """Counts the letters that are not capitals, which favours a name that is spelt out in normal case."""
    return sum(letter.isalpha() and not letter.isupper() for letter in written)
