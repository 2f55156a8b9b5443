"""Merges the duplicates of a work into one record. Between equally good values, the earliest record's wins."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from discovery.matching.titles import Title, title_of
from discovery.records import dates, limits
from discovery.records.record import ROLES, Record
from shamra import text


def merge(records: Sequence[Record]) -> Record:
    if len(records) == 1:
        return records[0]
    # Volume, pages and year belong together, so they come first from the record of the printed version.
    by_place = sorted(records, key=lambda record: (not record.volume, "-" not in record.pages))
    place = reduce(Record.filled_from, by_place)
    hijri_years = (record.hijri_year for record in by_place if record.hijri_year)
    titled = max(
        records,
        key=lambda record: (
            Title(record.title).written == record.title,
            not record.title.isupper(),
            _scripts(record.title),
        ),
    )
    keywords = {word.casefold(): word for record in reversed(records) for word in record.keywords}
    in_order = dict.fromkeys(word.casefold() for record in records for word in record.keywords)
    script = text.language_of(titled.title)
    other_title, abstract, other_abstract = _in_two_languages(records, titled)

    def in_script(written: str) -> bool:
        return bool(written) and text.language_of(written) == script

    whole = reduce(Record.filled_from, records)
    # A stored paper may have its editors as its authors, where another record tells them apart.
    signed = [record for record in records if record.authors and record.authors != whole.editors]

    def fullest(role: str, among: Sequence[Record]) -> Record:
        def worth(record: Record) -> tuple[int, bool, int]:
            names = getattr(record, role)
            return len(names), bool(names) and in_script(str(names[0])), _fullness(str(names[:200]))

        return max(among, key=worth, default=Record(""))

    listers = {role: fullest(role, signed if role == "authors" and whole.type == "book" else records) for role in ROLES}
    people: dict[str, Any] = {role: getattr(record, role) for role, record in listers.items()}
    # A list is whole only if no record that names as many says that there are more.
    cut_short = (
        role for role in ROLES for r in records if role in r.cut_short and len(getattr(r, role)) == len(people[role])
    )
    return replace(
        whole,
        **people,
        cut_short=tuple(dict.fromkeys(cut_short)),
        title=titled.title,
        title_markup=next((r.title_markup for r in records if r.title_markup and r.title == titled.title), ""),
        language=titled.language,
        abstract=abstract,
        other_title=other_title,
        other_abstract=other_abstract,
        venue=max(
            (record.venue for record in records), key=lambda venue: (in_script(venue), _fullness(venue), len(venue))
        ),
        year=place.year,
        hijri_year=next((hijri for hijri in hijri_years if place.year in dates.gregorian_span(hijri)), None),
        month=place.month,
        day=place.day,
        in_press=any(r.in_press for r in records) and all(r.in_press or not r.year for r in records),
        volume=place.volume,
        issue=place.issue,
        pages=place.pages,
        keywords=limits.keywords(tuple(keywords[word] for word in in_order)),
        citations=max((record.citations for record in records if record.citations is not None), default=None),
        fictional=any(record.fictional for record in records),
    )


def _in_two_languages(records: Sequence[Record], titled: Record) -> tuple[str, str, str]:
    """The other title, the longest abstract in the language of `titled`, and the longest in the other."""
    script = text.language_of(titled.title)
    titles, own, other = [], [], []
    for record in records:
        turned = text.language_of(record.title) != script or (
            _same(record.title, titled.other_title) or _same(record.other_title, titled.title)
        )
        titles.append(record.title if turned else record.other_title)
        own.append(record.other_abstract if turned else record.abstract)
        other.append(record.abstract if turned else record.other_abstract)
    scripts = {abstract: text.language_of(abstract) for abstract in own + other if abstract}
    best = max(scripts, key=lambda one: (scripts[one] == script, one in own, len(one) + _scripts(one)), default="")
    translations = [one for one in scripts if scripts[one] != scripts[best]]
    # The script cannot tell French from English, so there it counts which title an abstract came with.
    if not translations and (best in own and script != "ar" and not any(map(text.is_arabic, titles))):
        translations = [one for one in other if one != best]
    return next(filter(None, titles), ""), best, max(translations, key=len, default="")


def _scripts(written: str) -> int:
    """Counts raised and lowered figures, which favours 10⁵ over a database's 105."""
    return len(re.findall("[²³¹⁰-₉]", written))


def _same(title: str, other: str) -> bool:
    return bool(title and other) and title_of(title).key == title_of(other).key


def _fullness(written: str) -> int:
    """Counts the letters that are not capitals, which favours a name that is spelt out in normal case."""
    return sum(letter.isalpha() and not letter.isupper() for letter in written)
