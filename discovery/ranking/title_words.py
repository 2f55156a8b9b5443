"""A title as a list of words, and the kinds of word that title_words.toml lists."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from shamra import text

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_LETTER = r"[\w\u0300-\u036f\u064b-\u065f\u0670]"
_WORD = re.compile(rf"{_LETTER}+(?:(?:[-‑'’/&]|(?<=\d)[.–](?=\d)){_LETTER}+)*(?:(?<=s)['’]|\+\+|#)?")
_PART_BREAK = re.compile(r"[:;؛?؟!.()\[\]–—\n-]")
_POSSESSIVE = re.compile(r"['’]s?$")
_WITH_ARTICLE = re.compile("(و?[بك]|و)(?=ال..)|(و?ل)(?=ل..)")


def _listed(name: str) -> frozenset[str]:
    return frozenset(text.fold(entry.strip()) for entry in _LISTS[name].split(","))


PLACES, BEARINGS = _listed("places"), _listed("bearings")
COUNTRIES = {
    text.fold(a.strip()): name.strip() for a, name in (e.split("=") for e in _LISTS["nationalities"].split(","))
}
NATIONALITIES = frozenset(COUNTRIES)
DIVISIONS, NAMED_INSTITUTIONS = _listed("divisions"), _listed("named_institutions")
NAME_OPENERS, DESCRIPTIONS = _listed("name_openers"), _listed("descriptions")
INSTITUTIONS, PEOPLE, FRAMES = _listed("institutions"), _listed("people"), _listed("frames")
PLAIN_VERBS = _listed("verbs")
VERBS = frozenset(map(text.stem, PLAIN_VERBS))
LAWS, PROPER, NUMBERED = _listed("laws"), _listed("proper"), _listed("numbered")
METHODS, REPORTING = _listed("methods"), _listed("reporting")
_WHOLE = _listed("whole_words")
_KNOWN = PLACES | DIVISIONS | NAMED_INSTITUTIONS | INSTITUTIONS | PEOPLE | FRAMES | _WHOLE | text.STOP_WORDS
_RELATION = re.compile("(علاقت|علاقات|اثر|اثار|تاثير|تاثيرات|دور|انعكاس|انعكاسات|اهميت|مساهمت|تطبيقات)(ه|ها|هما|هم)")


@dataclass(frozen=True)
class Word:
    written: str
    bare: str  # Without its clitics or its possessive ending.
    key: str  # `bare`, folded.
    clitic: str
    gap: str  # What stands between it and the word before.

    @property
    def opens_part(self) -> bool:
        return bool(_PART_BREAK.search(self.gap))

    @property
    def is_arabic(self) -> bool:
        return text.is_arabic(self.key)

    @property
    def is_definite(self) -> bool:
        return self.key.startswith("ال")

    @property
    def is_possessive(self) -> bool:
        return bool(_POSSESSIVE.search(self.written))

    @property
    def is_stop_word(self) -> bool:
        return self.key in text.STOP_WORDS and not (len(self.bare) > 1 and self.bare in ("IT", "US", "WHO"))

    @property
    def nationality(self) -> str:
        """Its entry in `NATIONALITIES`, if it has one."""
        key = re.sub("^ال|(?<=ي)(ه|ين|ون|ات)$", "", self.key)
        return key if key in NATIONALITIES and (key != "us" or self.bare == "US") else ""

    @property
    def is_relation(self) -> bool:
        return is_relation(self.key)

    def among(self, listed: frozenset[str]) -> bool:
        """Whether it is listed, give or take an article or an English plural."""
        key = self.key
        forms = {key, key.removeprefix("ال"), key.removesuffix("s"), key.removesuffix("es"), re.sub("ies$", "y", key)}
        return not listed.isdisjoint(forms)


def is_relation(key: str) -> bool:
    """Whether the word only links two subjects, as «وعلاقتها» does."""
    return bool(_RELATION.fullmatch(key))


def words_of(title: str) -> list[Word]:
    words: list[Word] = []
    end = 0
    for found in _WORD.finditer(title):
        written, gap = found[0], title[end : found.start()]
        if not text.words(written):  # A row of tatweels or underscores serves as a dash.
            continue
        clitic = _clitic(text.fold(written), words[-1] if words else None)
        bare = "".join(re.findall(".[\u0640\u064b-\u065f\u0670]*", written)[len(clitic) :])
        bare = f"ا{bare}" if clitic.endswith("ل") and bare.startswith("ل") else bare
        bare = _POSSESSIVE.sub("", bare)
        words.append(Word(written, bare, text.fold(bare) or text.fold(written), clitic, gap.replace("ـ", "-")))
        end = found.end()
    return words


def _clitic(word: str, before: Word | None) -> str:
    """The conjunction and preposition that are joined to an Arabic word."""
    if word in _KNOWN:
        return ""
    if found := _WITH_ARTICLE.match(word):
        return found[0]
    joined = [word[:size] for size in (1, 2) if re.fullmatch("و|و?[بلك]", word[:size]) and len(word) > size + 1]
    if known := [clitic for clitic in joined if (rest := word[len(clitic) :]) in _KNOWN or _RELATION.fullmatch(rest)]:
        return known[0]
    if not joined or not before or len(word) < 4:
        return ""
    # A definite word ends its noun phrase, so a word without the article can follow only behind a particle.
    if before.is_definite or before.is_relation or before.clitic == "ك" or not before.is_arabic:
        return joined[0] if joined[0] != "ك" else ""
    return "و" if joined[0] == "و" and not before.is_stop_word and before.key not in DIVISIONS else ""


def spelt(words: list[Word]) -> str:
    """The words as the title has them, without the clitics of the first or the possessive of the last."""
    if not words:
        return ""
    first, *others = words
    opening = first.bare if first.clitic else first.written
    rest = "".join(
        (f"{word.gap.strip()} " if word.gap.strip() in (",", "،") else " ") + word.written for word in others
    )
    return _POSSESSIVE.sub("", opening + rest)


def is_title_case(words: list[Word]) -> bool:
    """Whether capitals tell nothing about which words are names."""
    content = [word for word in words if not word.is_stop_word and not word.is_arabic and word.key[0].isalpha()]
    return sum(word.bare.islower() for word in content) <= len(content) / 5
