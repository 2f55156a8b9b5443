"""Sorts out the values that a repository gives once for each language. Its language tags are often wrong."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from discovery.formats import vocabulary
from discovery.matching import people
from discovery.records import inline
from discovery.records.name_lists import parse_names
from discovery.records.names import Name, name_of
from shamra import text

_TITLE_JOINT = re.compile(r" [=/|–—-] |\n|: ")
FEWEST_TITLE_WORDS, FEWEST_ABSTRACT_WORDS = 4, 15  # Anything shorter in another script is a term or a quotation.
MOST_VALUES = 50  # Titles, abstracts or names that are compared with each other.


class Value(NamedTuple):
    text: str
    tag: str = ""  # The language that the repository states: `ar`, `en`.

    @property
    def script(self) -> str:
        return text.language_of(self.text)


def titles(given: Sequence[Value], languages: Sequence[str]) -> tuple[Value, Value]:
    """The title in the work's own language, which is the first unless `languages` says otherwise, and another."""
    found = [half for value in given[:MOST_VALUES] for half in _title_halves(value) if text.WORD.search(half.text)]
    if not found:
        return Value(""), Value("")
    stated = set(map(_code, languages))
    own = next((title for title in found if vocabulary.language(title.tag, title.text) in stated), found[0])
    others = [
        title
        for title in found
        if title.script != own.script
        or (own.script != "ar" and title.tag != own.tag and text.normalise(title.text) != text.normalise(own.text))
    ]
    return own, max(others, key=lambda title: (title.script != own.script, title.tag == "en"), default=Value(""))


def _code(language: str) -> str:
    """Empty for a value that names no language, such as DSpace's "other"."""
    name = text.normalise(language)
    if re.match(r"ara?\b|arab|(?:ال)?عربي", name):
        return "ar"
    code = vocabulary.language(name, "")
    return code if code != "en" or re.match("en|angl|(?:ال)?ان[جك]ليزي", name) else ""


def _title_halves(title: Value) -> list[Value]:
    """Splits a field that holds a title and its translation."""
    for joint in list(_TITLE_JOINT.finditer(title.text))[:MOST_VALUES]:
        halves = Value(title.text[: joint.start()], title.tag), Value(title.text[joint.end() :], title.tag)
        shorter, longer = sorted(text.count_words(half.text) for half in halves)
        latin, arabic = sorted(text.arabic_share(half.text) for half in halves)
        if latin == 0 and arabic > 0.8 and shorter >= max(FEWEST_TITLE_WORDS, longer / 2):
            return list(halves)
    return [title]


def abstracts(given: Sequence[Value], title: Value, other_title: Value) -> tuple[str, str]:
    """The fullest abstract in the title's language, and the fullest in another."""
    found = [half for value in given[:MOST_VALUES] for half in _abstract_halves(value)]
    if not found:
        return "", ""
    own = max(found, key=lambda one: (one.script == title.script, one.tag == title.tag, len(one.text)))
    others = [one for one in found if one.script != own.script or (one.tag != own.tag and own.script != "ar")]
    ranked = max(
        others, key=lambda one: (one.script != own.script, one.tag == other_title.tag, len(one.text)), default=Value("")
    )
    return own.text, ranked.text


def _abstract_halves(abstract: Value) -> list[Value]:
    """Splits a field that holds an abstract and then its translation."""
    if 0.2 < text.arabic_share(abstract.text) < 0.8:
        runs = [" ".join(run) for _, run in groupby(text.sentences(abstract.text), text.language_of)]
        if len(runs) == 2 and min(map(text.count_words, runs)) >= FEWEST_ABSTRACT_WORDS:
            return [Value(run, abstract.tag) for run in runs]
    return [abstract]


def in_script(given: Sequence[Value], script: str) -> str:
    """The first value in this script, or else the first."""
    return max(given, key=lambda value: value.script == script, default=Value("")).text


def authors(given: Sequence[Value], script: str) -> list[Name]:
    """Each author once. OJS repeats the list for each language, and leaves out the names that nobody translated."""
    lists: dict[str, list[Name]] = defaultdict(list)
    for value in given:
        lists[value.tag] += map(_without_honorific, parse_names(inline.plain_text(value.text)))
    untagged = lists.pop("", [])

    def in_that_script(names: Sequence[Name]) -> list[Name]:
        return [name for name in names if text.language_of(str(name)) == script]

    fullest = max(lists.values(), key=lambda names: (len(names), len(in_that_script(names))), default=[])
    names = list(dict.fromkeys(fullest + untagged))
    if len(names) > MOST_VALUES:
        return names
    own = in_that_script(names)
    return [name for name in names if name in own or not any(_transliterates(name, other) for other in own)]


def _without_honorific(name: Name) -> Name:
    return name_of(people.HONORIFIC.sub("", name.family), people.HONORIFIC.sub("", name.given))


def _transliterates(name: Name, other: Name) -> bool:
    return any(people.sound_alike(a, b) for a in people.people_of([name]) for b in people.people_of([other]))
