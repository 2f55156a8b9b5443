"""Strips Arabic clitics, the one-letter words that are joined to the next: لحقوق is ل and حقوق, but لغة is one word.

A stemmer cannot tell these cases apart, so we look at which other forms of the word occur in a set of texts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from shamra import text

_ATTACHED = re.compile("[وف]?[لبك]|[وف]")
_WITH_ARTICLE = re.compile("[وف]?[بك]?ال(.+)")


class Clitics:
    def __init__(self, contents: Iterable[str]) -> None:
        self._counts: Counter[str] = Counter()
        self._followers: dict[str, set[str]] = defaultdict(set)
        for content in filter(text.is_arabic, contents):
            words = text.words(content)
            self._counts.update(words)
            for word, following in pairwise(words):
                self._followers[word].add(following)
        self._definite = Counter[str]()
        self._forms: dict[str, set[str]] = defaultdict(set)  # The words that may be this one with a clitic.
        for word, count in self._counts.items():
            if found := _WITH_ARTICLE.fullmatch(word):
                self._definite[found[1]] += count
            for _length, rest in _readings(word):
                self._forms[rest].add(word)
        self._chosen = {word: reading for word in self._counts if (reading := self._reading(word))}

    def _reading(self, word: str) -> tuple[int, str] | None:
        if word in self._definite:  # Nothing comes between the article and its noun.
            return None
        likely = [(length, rest) for length, rest in _readings(word) if self._is_likely(word, rest)]
        return max(likely, key=lambda reading: self._counts[reading[1]], default=None)

    def _is_likely(self, word: str, rest: str) -> bool:
        """Whether `word` is a clitic and `rest`: `rest` is commoner, or a form of it precedes the same word."""
        if len(rest) > 2 and self._counts[rest] + self._definite[rest] >= self._counts[word]:
            return True
        others = {rest, *self._forms[rest]} - {word}
        shared = (self._followers[word] & self._followers[other] for other in others)
        return any(not text.is_stop_word(following) for some in shared for following in some)

    def bare(self, written: str) -> str:
        """The word in its original spelling, without its clitics."""
        if not (reading := self._chosen.get(text.fold(written))):
            return written
        length, rest = reading
        letters = re.findall(".[\u0640\u064b-\u065f\u0670]*", written)[length:]
        return rest[: max(0, len(rest) - len(text.fold("".join(letters))))] + "".join(letters)

    def terms(self, content: str) -> list[str]:
        """Like `text.terms`, but a word has the same stem whichever clitics are attached to it."""
        if not self._chosen:
            return text.terms(content)
        words = (word for word in text.words(content) if not text.is_stop_word(word))
        return text.terms(" ".join(self._chosen.get(word, (0, word))[1] for word in words))


def _readings(word: str) -> Iterator[tuple[int, str]]:
    """Yields each possible split, as the number of clitic letters and the word that remains."""
    for length in (1, 2):
        attached, rest = word[:length], word[length:]
        if len(rest) >= 2 and _ATTACHED.fullmatch(attached):
            if attached.endswith("ل") and rest.startswith("ل"):  # للغة is ل with اللغة, and للبيت with البيت.
                yield from ((length, f"ا{rest}"), (length, f"ال{rest}"))
            yield length, rest
