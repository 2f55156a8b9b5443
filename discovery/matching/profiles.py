"""Normalises a record's fields for comparison. Each comparison gives True, False, or None for unknown."""

import re
from dataclasses import replace
from functools import cached_property

from discovery.matching import people
from discovery.matching.titles import NUMERALS, spelling, title_of
from discovery.records.record import Record
from shamra import text

_VENUE_FILLERS = frozenset(text.words("proceedings proc annual conference conf journal j official مجلة"))
_PUBLISHER_FILLERS = frozenset(text.terms("university univ press publishers publishing inc ltd جامعة دار للنشر"))
_LANGUAGE_SUFFIX = re.compile(r"[_:/.-](?:ar|en|fr)$")


def origin(repository: str, identifier: str) -> str:
    """Names a harvested work. A repository may give it a record for each language, as `x_ar` and `x_en`."""
    return f"o {repository} {_LANGUAGE_SUFFIX.sub('', identifier)}" if repository else ""


def _numbers(written: str) -> list[str]:
    """The numbers in a volume or an issue, whether in digits, Roman numerals or words."""
    if written.isdecimal() or not written:
        return [written.lstrip("0")] if written.lstrip("0") else []
    return re.findall(r"[1-9]\d*", written) or [NUMERALS[word] for word in text.words(written) if word in NUMERALS]


def _agreement(mine: object, theirs: object) -> bool | None:
    return mine == theirs if mine and theirs else None


class Profile:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.title = title_of(record.title)
        self.volume, self.issues = next(iter(_numbers(record.volume)), ""), set(_numbers(record.issue))

    @property
    def origin(self) -> str:
        return origin(self.record.repository, self.record.source_id)

    @cached_property
    def translated(self) -> "list[Profile]":
        """The record as its other language gives it, if it has one."""
        if not (record := self.record).other_title:
            return []
        abstract = record.other_abstract or record.abstract
        return [
            Profile(replace(record, title=record.other_title, abstract=abstract, other_title="", other_abstract=""))
        ]

    @cached_property
    def authors(self) -> list[people.Person]:
        return people.people_of(self.record.creators)

    @cached_property
    def first_family(self) -> str:
        return next(("".join(people.family_words(name)) for name in self.record.creators[:1]), "")

    @cached_property
    def pages(self) -> tuple[int, int] | None:
        ends = re.findall(r"\d{1,9}", self.record.pages or self.record.article_number)[:2]
        if not ends:
            return None
        first, last = ends[0], ends[-1]
        if self.record.language == "ar" and int(first) > int(last):  # Typed from right to left.
            first, last = last, first
        return int(first), int(first[: max(0, len(first) - len(last))] + last)  # As in 349-69.

    @cached_property
    def venue(self) -> list[str]:
        words = (word for word in text.words(self.record.venue[:300]) if not word[0].isdigit())
        return [spelling(word) for word in words if word not in _VENUE_FILLERS and word not in text.STOP_WORDS]

    @cached_property
    def abstract(self) -> frozenset[str]:
        return frozenset(text.terms(self.record.abstract[:3000]))

    def match_keys(self) -> list[str]:
        """Only records that share a key are compared. The narrow keys still find a work whose title is common."""
        record, title, page = self.record, self.title.key, self.pages and self.pages[0]
        keys = [f"t {title}", f"w {title} {self.first_family} {record.year}"]
        if record.doi:
            keys.append(f"d {record.doi}")
        if self.first_family:
            keys.append(f"a {self.first_family} {title[:12]}")
        if page:
            keys.append(f"p {page} {self.volume or record.year} {self.first_family or title[:10]}")
            keys.append(f"s {self.pages} {self.volume} {record.year}")
        keys += [key for other in self.translated for key in other.match_keys()[:2] if key not in keys]
        return [*keys, self.origin] if record.repository else keys

    def same_authors(self, other: "Profile") -> bool | None:
        return people.same_people(self.authors, other.authors)

    def same_number(self, other: "Profile") -> bool | None:
        """Of a statute, a ruling or a report, whose titles are often alike."""
        return _agreement(*(re.findall(r"[1-9]\d*", profile.record.number) for profile in (self, other)))

    def same_edition(self, other: "Profile") -> bool | None:
        return _agreement(*(p.record.edition if p.record.edition.isdecimal() else "" for p in (self, other)))

    def same_publisher(self, other: "Profile") -> bool | None:
        mine, theirs = (text.vocabulary(p.record.publisher[:300]) - _PUBLISHER_FILLERS for p in (self, other))
        return mine <= theirs or theirs <= mine if mine and theirs else None

    def same_venue(self, other: "Profile") -> bool | None:
        if not (self.venue and other.venue):
            return None
        return self._shortens_venue(other) or other._shortens_venue(self)

    def _shortens_venue(self, other: "Profile") -> bool:
        spelt_out = [word for word in text.words(other.record.venue[:300]) if word not in text.STOP_WORDS]
        acronym = len(self.venue[0]) > 2 and self.venue[0] in "".join(word[0] for word in spelt_out)
        return acronym or _abbreviates(self.venue, other.venue)

    def same_volume(self, other: "Profile") -> bool | None:
        # For proceedings, some databases give the year as the volume, and others a series number.
        dated = [profile.volume == str(profile.record.year) for profile in (self, other)]
        return None if any(dated) else _agreement(self.volume, other.volume)

    def same_issue(self, other: "Profile") -> bool | None:
        return bool(self.issues & other.issues) if self.issues and other.issues else None

    def same_pages(self, other: "Profile") -> bool | None:
        if not (self.pages and other.pages):
            return None
        (first, last), (their_first, their_last) = self.pages, other.pages
        if first == their_first or (first != last == their_last != their_first):
            return True
        # Pages that start at 1 count the file's pages where the other has an article number.
        numbered = (first == 1 and their_first == their_last) or (their_first == 1 and first == last)
        return None if numbered and first + their_first < last + their_last else False

    def same_abstract(self, other: "Profile") -> bool | None:
        mine, theirs = self.record.abstract, other.record.abstract
        if not (mine and theirs) or text.is_arabic(mine[:20]) != text.is_arabic(theirs[:20]):
            return None
        if mine == theirs:
            return True
        shared = len(self.abstract & other.abstract) / (min(len(self.abstract), len(other.abstract)) or 1)
        return shared >= 0.75  # A share of the shorter one, since databases cut abstracts off.

    def repeats_abstract(self, other: "Profile") -> bool:
        """Whether the abstracts are nearly identical, which proves a match even if no authors are named."""
        return len(self.abstract & other.abstract) >= max(8, 0.95 * len(self.abstract | other.abstract))


def _abbreviates(short: list[str], long: list[str]) -> bool:
    """Whether each word shortens a word of the other name, in order."""
    rest = iter(long)
    return all(
        any(word.startswith(start) or (start[0] == word[0] and _is_contraction(start, word)) for word in rest)
        for start in short
    )


def _is_contraction(letters: str, word: str) -> bool:
    """Whether the letters occur in the word in this order, as "natl" does in "national"."""
    rest = iter(word)
    return len(letters) <= 5 and all(letter in rest for letter in letters)
