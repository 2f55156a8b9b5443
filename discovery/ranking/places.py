"""Finds the words of a title that name a place or a period. A word that may be subject matter is never taken."""

import re
from collections.abc import Iterator

from discovery.ranking import title_words as lists
from discovery.ranking.title_words import Word
from shamra import text

LONGEST_NAME = 4
LOCATIVES = frozenset(text.words("in at across within throughout from في داخل"))

_YEAR = r"(?:1[3-9]|20)\d\d[مه]?"
_DATING = frozenset(text.words("in since from between during period منذ عام سنة الفترة للفترة فترة من بين خلال"))
_PERIOD = frozenset(text.words("period الفترة فترة الممتدة عام سنة"))
_CASE = frozenset(text.words("case study حالة ميدانية تطبيقية"))
# Their origin or language is what a study of these people is about.
_UPROOTED = frozenset(
    text.words("international refugees migrants immigrants speakers learners teachers لاجئين مهاجرين ناطقين")
)
_LANGUAGES = frozenset(text.words("Chinese French German Italian Japanese Korean Russian Spanish"))
_NEEDS_KNOWN_NAME = frozenset(text.words("state city region دائرة منطقة إقليم دولة إمارة سلطنة مملكة جمهورية"))


def place_words(words: list[Word]) -> set[int]:
    """The positions of countries, towns, nationalities and the names of institutions."""
    found = {*_arabic_names(words), *_nationalities(words)}
    found |= set(_known_places(words, found))
    found |= set(_english_names(words, found))
    for at in sorted(found, reverse=True):
        while at and not words[at].gap.strip() and not words[at].clitic and _qualifies_a_place(words[at - 1]):
            found.add(at := at - 1)
    return found | {at + 1 for at in found if at + 1 < len(words) and words[at + 1].key in lists.DIVISIONS}


def country_in(title: str) -> str:
    """The country that a title names only by an adjective, as «التشريع الجزائري» does, unless it names several."""
    words = lists.words_of(title)
    # "South African" and "Latin American" are of other countries than their second words.
    whole = (at for at in _nationalities(words) if not at or words[at - 1].key not in {*lists.BEARINGS, "latin"})
    countries = {lists.COUNTRIES[words[at].nationality] for at in whole}
    return countries.pop() if len(countries) == 1 else ""


def period_in(title: str) -> str:
    """The years that a title says it covers, as "2000–2020"."""
    words = lists.words_of(title)
    years = [year for at in sorted(period_words(words)) for year in re.findall(r"\d{4}", words[at].key)]
    return "–".join(years) if len(years) == 2 else ""


def period_words(words: list[Word]) -> set[int]:
    """The positions of the years that a study covers. "Vision 2030" and «دستور 2020» are names."""
    years = {at for at, word in enumerate(words) if re.fullmatch(f"{_YEAR}(?:[-–/]{_YEAR})?", word.key)}
    found = {
        at
        for at in years
        if len(words[at].key) > 5 or years & {at - 2, at - 1, at + 1} or (at and words[at - 1].key in _DATING)
    }
    return found | {near for at in found for near in range(max(0, at - 3), at) if words[near].key in _PERIOD}


def _qualifies_a_place(word: Word) -> bool:
    return word.key in lists.DIVISIONS or (word.key in lists.BEARINGS and word.key not in ("rural", "urban", "ريف"))


def _known_places(words: list[Word], names: set[int]) -> Iterator[int]:
    is_cased = any(word.bare[:1].isupper() for word in words[1:])
    last = -9
    for at, word in enumerate(words):
        sizes = (n for n in range(LONGEST_NAME, 0, -1) if " ".join(w.key for w in words[at : at + n]) in lists.PLACES)
        size = min(next(sizes, 1 if word.bare == "US" else 0), len(words) - at)
        if not size or (is_cased and word.bare.islower()):
            continue
        before = [w for w in words[max(0, at - 3) : at] if w.key != "the" and w.key not in lists.BEARINGS]
        after = words[at + size : at + size + 2]
        ends = not after or after[0].gap.strip() or after[0].is_stop_word or after[0].clitic or word.is_arabic
        follows_a_place = at - last <= 2 or at - 1 in names
        if follows_a_place or word.clitic in ("ب", "وب") or (ends and (word.opens_part or _leads_to_a_place(before))):
            is_place = True
        else:
            is_place = word.is_possessive or any(
                w.among(lists.INSTITUTIONS | lists.LAWS | lists.DIVISIONS) for w in after
            )
            is_place = is_place or any(w.key in ("نموذجا", "انموذجا") for w in after)
        if is_place:
            yield from range(at, at + size)
            last = at + size - 1


def _leads_to_a_place(before: list[Word]) -> bool:
    if before and before[-1].key == "of":
        before = before[:-1]
    if not before:
        return False
    owners = lists.DIVISIONS | lists.INSTITUTIONS | lists.PEOPLE | _CASE
    return before[-1].key in LOCATIVES or before[-1].among(owners)


def _nationalities(words: list[Word]) -> Iterator[int]:
    for at, word in enumerate(words):
        if not word.nationality:
            continue
        if word.is_arabic:
            nouns = _phrase(words[max(0, at - 4) : at][::-1]) if word.is_definite else []
            nouns = [] if nouns and nouns[0].key == "اللغه" else nouns
        else:
            nouns = _phrase(words[at + 1 : at + 5])
            beside = [w.key for w in words[max(0, at - 1) : at + 2] if w is not word]
            # "African American" is a people, and "French teachers" may teach French.
            if {"native", "language", "medicine"} & set(beside) or not lists.NATIONALITIES.isdisjoint(beside):
                continue
        uprooted = _UPROOTED if word.key in _LANGUAGES else _UPROOTED - {"learners", "teachers"}
        located = any(noun.among(lists.INSTITUTIONS | lists.LAWS | lists.PEOPLE) for noun in nouns)
        if located and not any(noun.among(uprooted) or noun.key in ("ocean", "sea") for noun in nouns):
            yield at


def _phrase(words: list[Word]) -> list[Word]:
    return words[: next((at for at, word in enumerate(words) if word.is_stop_word), len(words))]


def _arabic_names(words: list[Word]) -> Iterator[int]:
    """The name behind «ولاية» or «جامعة», and behind «مؤسسة» once the title has turned to its case."""
    in_case = False
    for at, word in enumerate(words[:-1]):
        in_case = in_case or word.key in _CASE or word.key == "دراسه"
        name = words[at + 1]
        if not word.is_arabic or name.is_stop_word or name.clitic or name.opens_part or name.key in lists.DESCRIPTIONS:
            continue
        if word.key in lists.DIVISIONS:
            is_led = word.clitic or word.opens_part or _leads_to_a_place(words[max(0, at - 1) : at])
            is_named = in_case or (is_led and word.key not in _NEEDS_KNOWN_NAME)
        else:
            is_case = in_case or word.clitic == "ب" or words[-1].key in ("نموذجا", "انموذجا")
            is_named = word.key in lists.NAMED_INSTITUTIONS and (is_case or (word.key == "جامعه" and at > 0))
        if is_named:
            end = at + 2
            while end < min(len(words), at + 1 + LONGEST_NAME) and _continues_a_name(
                words[end - 1], words[end], in_case
            ):
                end += 1
            yield from range(at + 1, end)


def _continues_a_name(before: Word, word: Word, in_case: bool) -> bool:
    if word.gap.strip() or word.clitic or word.is_stop_word or word.among(lists.FRAMES):
        return False
    return in_case or before.key in lists.NAME_OPENERS or word.key in lists.NAME_OPENERS


def _english_names(words: list[Word], known: set[int]) -> Iterator[int]:
    """Capitalised words with a cue: "Kisumu County", "University of Ibadan", "in Enugu, Nigeria"."""
    title_case = lists.is_title_case(words)
    start = 0
    for at, word in enumerate(words):
        if not word.bare[:1].isupper() or word.is_stop_word:
            start = at + 1
            continue
        start = at if word.gap.strip() else start
        after = words[at + 1] if at + 1 < len(words) else None
        if after and after.bare[:1].isupper() and not after.is_stop_word and not after.gap.strip():
            continue
        lead = [w.key for w in words[max(0, start - 4) : start] if w.key != "the"]
        if not lead or at - start >= LONGEST_NAME or lead[-1] not in {*LOCATIVES, "of"}:
            continue
        is_cued = word.key in lists.DIVISIONS | lists.NAMED_INSTITUTIONS
        if is_cued and title_case and word.key in _NEEDS_KNOWN_NAME:
            is_cued = False
        owner = lead[-2] if lead[-1] == "of" and len(lead) > 1 else ""
        is_owned = owner in ("university", "city", "province") and words[start - 2].bare[:1].isupper()
        is_within = after and after.gap.strip() == "," and at + 1 in known and lead[-1] != "of"
        is_case = not title_case and start > 3 and lead[-2:] in (["case", "of"], ["study", "of"]) and "case" in lead
        if is_cued or is_owned or is_within or (is_case and word.bare[1:].islower()):
            common = lists.DESCRIPTIONS | lists.INSTITUTIONS | lists.NAMED_INSTITUTIONS | lists.PEOPLE | lists.FRAMES
            yield from (
                n for n in range(start, at + 1) if not words[n].among(common) and words[n].key not in lists.DIVISIONS
            )
