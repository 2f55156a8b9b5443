"""Decides whether two lists of authors name the same people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from discovery.records.name_lists import parse_names
from discovery.records.names import Name
from shamra import text

_PARTICLES = frozenset(text.words("van von de der den da del di dos la le al el bin abu jr عبد أبو بن بنت ابن آل"))
HONORIFIC = re.compile(r"^(?:(?:أ\. ?)?د[./]|الدكتورة?\b|الأستاذة?\b|(?:Dr|Prof)\b\.?) ?")
_UNNAMED = frozenset(("anonymous", "anon", "unknown", "مجهول"))
_OPTIONAL_LETTERS = re.compile("^ال(?=..)|(?<=[aou])e")  # Müller, Mueller and Muller are one name.
_ARTICLE = re.compile("^[ae]l(?=....)")  # Alharbi and Al-Harbi are one name.
_SUPERVISOR = re.compile(r"\((?:مشرف|المشرف|إشراف|supervisor|advis[eo]r)", re.IGNORECASE)
# The consonants that survive transliteration. Letters that writers swap for each other get one value.
_SOUNDS = str.maketrans("بتثجخدذرزسشصضطظغفقكلمنڤگpvqcg", "bttjkddrzsssdtdjfkklmnfjbfkkj")
_UNSOUNDED = re.compile("[^btjkdrzsflmn]")
MOST_COMPARED = 8  # The first authors are enough, and databases cut long lists short.


@dataclass(frozen=True)
class Person:
    family: list[str]
    given: list[str]


def name_words(written: str) -> list[str]:
    written = "" if written == "null" else HONORIFIC.sub("", written)  # Some exports write "null" for no name.
    words = text.words(re.sub(r"['’ʼ]|\b(?:عبد|أبو|ابو) ", lambda part: part[0].strip("'’ʼ "), written))
    return [_OPTIONAL_LETTERS.sub("", word) for word in words if word not in _PARTICLES] or words


def family_words(name: Name) -> list[str]:
    return [_ARTICLE.sub("", word) for word in name_words(name.family)]


def people_of(names: Sequence[Name]) -> list[Person]:
    if len(names) == 1 and " و" in names[0].given:  # Several people may be stored as one.
        names = listed if len(listed := parse_names(f"{names[0].given} {names[0].family}")) > 1 else names
    named = (n for n in names[:MOST_COMPARED] if n.family.lower() not in _UNNAMED and not _SUPERVISOR.search(str(n)))
    return [Person(family, name_words(name.given)) for name in named if (family := family_words(name))]


def same_people(mine: list[Person], theirs: list[Person]) -> bool | None:
    """Whether the lists agree, though one may be cut short or reordered. None if they cannot be compared."""
    if not (mine and theirs) or text.is_arabic(mine[0].family[0]) != text.is_arabic(theirs[0].family[0]):
        return None
    return any(
        _mostly_listed_in(fewer, more) for fewer, more in ((mine, theirs), (theirs, mine)) if len(fewer) <= len(more)
    )


def sound_alike(one: Person, other: Person) -> bool:
    """Whether one name may be the other in another script, as "Al-Falani, Salim" is «الفلاني، سالم»."""
    family, given, their_family, their_given = map(_consonants, (one.family, one.given, other.family, other.given))
    if len(family) > 1 and family == their_family:
        return not (given and their_given) or given[0] == their_given[0]
    whole = given + family
    orders = (their_given + their_family, their_family + their_given)
    return len(whole) > 2 and any(fuzz.ratio(whole, theirs) >= 85 for theirs in orders)


def _consonants(words: list[str]) -> str:
    return re.sub(
        r"(.)\1+", r"\1", _UNSOUNDED.sub("", "".join(words).replace("ch", "s").replace("dj", "j").translate(_SOUNDS))
    )


def _mostly_listed_in(fewer: list[Person], more: list[Person]) -> bool:
    share = sum(any(_same_person(one, another) for another in more) for one in fewer) / len(fewer)
    return share > 0.5 if _same_person(fewer[0], more[0]) else len(fewer) > 1 and share >= 0.75


def _same_person(one: Person, other: Person) -> bool:
    whole, their_whole = one.given + one.family, other.given + other.family
    if sorted(whole) == sorted(their_whole):  # Databases split and order names wrongly.
        return True
    if not (one.given or other.given) and len(one.family + other.family) > 2:
        return "".join(one.family) == "".join(other.family)  # Organisations share words such as "Ministry".
    if text.is_arabic(one.family[0]):
        return _same_in_arabic(one, other)
    shared = set(one.family) & set(other.family)
    if shared or fuzz.ratio("".join(one.family), "".join(other.family)) >= 85:
        mine, theirs = ({word[0] for word in (*p.given, *p.family[:-1]) if word not in shared} for p in (one, other))
        return not (mine and theirs) or bool(mine & theirs)
    swapped = (set(one.family) & set(other.given)) | (set(other.family) & set(one.given))
    initials = [{word[0] for word in words if word not in swapped} for words in (whole, their_whole)]
    return any(len(word) > 1 for word in swapped) and bool(initials[0] & initials[1] or not all(initials))


def _same_in_arabic(one: Person, other: Person) -> bool:
    """An Arabic name lists the person, the father and so on. Relatives share the rest, so the first must agree."""
    if not (one.given and other.given):
        return one.family == other.family
    shorter, longer = sorted((one.given + one.family, other.given + other.family), key=len)
    own, theirs = sorted((shorter[0], longer[0]), key=len)
    same_own_name = own == theirs or (len(own) == 1 and theirs.startswith(own))
    return same_own_name and (one.family == other.family or shorter == longer[: len(shorter)])
