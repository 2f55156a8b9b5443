"""Takes from a phrase the capitals that it owes only to standing in a title."""

from discovery.ranking import places
from discovery.ranking import title_words as lists
from discovery.ranking.title_words import Word

_ALWAYS_CAPITAL = lists.NATIONALITIES | lists.PLACES | lists.PROPER


class Capitals:
    def __init__(self, title: list[Word]) -> None:
        self._first = title[:1]
        self._title_case = lists.is_title_case(title)
        self._all_capitals = len(title) > 2 and all(word.written == word.written.upper() for word in title)
        named = {at for at in places.place_words(title) if not title[at].nationality}
        self._names = {
            word
            for at, word in enumerate(title)
            if at in named or (at - 1 in named and word.key in lists.NAMED_INSTITUTIONS)
        }

    def as_in_prose(self, phrase: list[Word]) -> str:
        if not phrase or phrase[0].is_arabic:
            return lists.spelt(phrase)
        return " ".join(map(self._cased, phrase, lists.spelt(phrase).split(" ")))

    def _cased(self, word: Word, written: str) -> str:
        is_eponym = word.is_possessive and word.key not in lists.PEOPLE  # As in "Parkinson's disease".
        is_name = word in self._names or word.key in _ALWAYS_CAPITAL or is_eponym
        if self._all_capitals and (len(word.key) > 3 or word.is_stop_word):
            return written.title() if is_name else written.lower()
        if is_name or not (self._title_case or word in self._first or word.opens_part):
            return written
        return "-".join(part.lower() if part[1:].islower() else part for part in written.split("-"))
