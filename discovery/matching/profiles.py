"""A record's fields in the form that they are compared in. Each comparison gives True, False, or None for unknown."""

import re
from functools import cached_property

from rapidfuzz import fuzz

from discovery.matching.titles import spelling, title_of
from discovery.records import Record
from shamra import text

_PARTICLES = frozenset(text.words("van von de der den da del di dos la le al el bin abu jr null عبد أبو بن ابن آل"))
_VENUE_FILLERS = frozenset(text.words("proceedings proc annual conference conf journal j official مجلة"))
_UNNAMED = frozenset(("anonymous", "anon", "unknown", "مجهول"))


def _number(written: str) -> str:
    found = re.search(r"\d{1,9}", written)
    return str(int(found[0])) if found else ""


def _agreement(mine: object, theirs: object) -> bool | None:
    return mine == theirs if mine and theirs else None


def _name_words(written: str) -> list[str]:
    words = text.words(re.sub(r"['’ʼ]|\b(?:عبد|أبو|ابو) ", lambda part: part[0].strip("'’ʼ "), written))
    # Müller, Mueller and Muller are one name.
    return [re.sub("^ال(?=..)|(?<=[aou])e", "", word) for word in words if word not in _PARTICLES] or words


class Profile:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.title = title_of(record.title)
        self.volume, self.issue = _number(record.volume), _number(record.issue)

    @cached_property
    def people(self) -> list[tuple[list[str], list[str]]]:
        """The words of the first authors' family and given names."""
        names = [name for name in self.record.authors[:8] if name.family.lower() not in _UNNAMED]
        return [(family, _name_words(name.given)) for name in names if (family := _name_words(name.family))]

    @cached_property
    def first_family(self) -> str:
        return next(("".join(_name_words(name.family)) for name in self.record.authors[:1]), "")

    @cached_property
    def pages(self) -> tuple[int, int] | None:
        ends = re.findall(r"\d{1,9}", self.record.pages)[:2]
        if not ends:
            return None
        first, last = ends[0], ends[-1]
        return int(first), int(first[: max(0, len(first) - len(last))] + last)  # As in 349-69.

    @cached_property
    def venue(self) -> list[str]:
        words = (word for word in text.words(self.record.venue[:300]) if not word[0].isdigit())
        return [spelling(word) for word in words if word not in _VENUE_FILLERS and word not in text.STOP_WORDS]

    @cached_property
    def abstract(self) -> frozenset[str]:
        return frozenset(text.terms(self.record.abstract[:3000]))

    def match_keys(self) -> list[str]:
        """Only records that share a key are compared. Several are narrow, so that a common title crowds out none."""
        record, title, page = self.record, self.title.key, self.pages and self.pages[0]
        keys = [f"t {title}", f"w {title} {self.first_family} {record.year}"]
        if record.doi:
            keys.append(f"d {record.doi}")
        if self.first_family:
            keys.append(f"a {self.first_family} {title[:12]}")
        if page:
            keys.append(f"p {page} {self.volume or record.year} {self.first_family or title[:10]}")
            keys.append(f"s {self.pages} {self.volume} {record.year}")
        return keys

    def same_authors(self, other: "Profile") -> bool | None:
        if not (self.people and other.people):
            return None
        if text.is_arabic(self.first_family) != text.is_arabic(other.first_family):
            return None
        fewer, more = sorted((self.people, other.people), key=len)
        found = [any(_same_person(one, another) for another in more) for one in fewer]
        if _same_person(fewer[0], more[0]):
            return sum(found) >= len(found) / 2
        return len(found) > 1 and sum(found) >= 0.75 * len(found)

    def same_venue(self, other: "Profile") -> bool | None:
        if not (self.venue and other.venue):
            return None
        return self._shortens_venue(other) or other._shortens_venue(self)

    def _shortens_venue(self, other: "Profile") -> bool:
        spelt_out = [word for word in text.words(other.record.venue[:300]) if word not in text.STOP_WORDS]
        acronym = len(self.venue[0]) > 2 and self.venue[0] in "".join(word[0] for word in spelt_out)
        return acronym or _abbreviates(self.venue, other.venue)

    def same_volume(self, other: "Profile") -> bool | None:
        # Proceedings are given the year as a volume by some, and a series number by others.
        dated = [profile.volume == str(profile.record.year) for profile in (self, other)]
        return None if any(dated) else _agreement(self.volume, other.volume)

    def same_issue(self, other: "Profile") -> bool | None:
        if not (self.issue and other.issue):
            return None
        return bool(set(re.findall(r"[1-9]\d*", self.record.issue)) & set(re.findall(r"[1-9]\d*", other.record.issue)))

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
        return shared >= 0.75  # Of the shorter, since databases cut abstracts off.

    def repeats_abstract(self, other: "Profile") -> bool:
        """Strong enough to stand alone, where neither record names its authors."""
        return len(self.abstract & other.abstract) >= max(8, 0.95 * len(self.abstract | other.abstract))


def _same_person(one: tuple[list[str], list[str]], other: tuple[list[str], list[str]]) -> bool:
    """Databases split names wrongly, so a family name may turn up among the other's given names."""
    (family, given), (their_family, their_given) = one, other
    joined, their_joined = "".join(family), "".join(their_family)
    if joined == their_joined or set(family) & set(their_family) or fuzz.ratio(joined, their_joined) >= 85:
        # Many share a family name, so given names that have nothing in common mean two people.
        mine, theirs = _initials(given + family, their_family), _initials(their_given + their_family, family)
        return not (given and their_given) or joined != their_joined or bool(mine & theirs)
    return (
        bool(set(family) & set(their_given) or set(their_family) & set(given))
        and min(map(len, (joined, their_joined))) > 1
    )


def _initials(words: list[str], family: list[str]) -> set[str]:
    # An Arabic name is written out, and its first letter says too little.
    return {word if len(word) > 2 and text.is_arabic(word) else word[0] for word in words if word not in family}


def _abbreviates(short: list[str], long: list[str]) -> bool:
    """Whether each word shortens a word of the other name, in order."""
    rest = iter(long)
    return all(
        any(word.startswith(start) or (start[0] == word[0] and _within(start, word)) for word in rest)
        for start in short
    )


def _within(letters: str, word: str) -> bool:
    """As "natl" is in "national"."""
    rest = iter(word)
    return len(letters) <= 5 and all(letter in rest for letter in letters)
