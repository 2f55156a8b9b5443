"""The terms that a set of papers is about.

A run of words that two abstracts share is seldom a term. So a phrase counts only if an author chose it, in a title or
as a keyword, or if it has the form of a noun phrase and an abstract dwells on it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from discovery.ranking import concepts
from discovery.ranking import title_words as lists
from discovery.ranking.capitals import Capitals
from discovery.ranking.clitics import Clitics
from discovery.ranking.title_words import Word
from discovery.records.record import Record
from shamra import text

LONGEST_TERM = 4
LONGEST_TITLE, LONGEST_ABSTRACT, MOST_KEYWORDS = 300, 3000, 15  # As much of a record as is read.
IN_TITLE, AS_KEYWORD, REPEATED, MENTIONED = 4, 3, 2, 1

_KEYWORDS = re.compile(
    r"(?:(?:ال)?كلمات (?:ال)?(?:مفتاحي[ةه]|دالة|مفاتيح)|key ?words) ?:(.*)", re.IGNORECASE | re.DOTALL
)
_AIM = re.compile(r"\b(aims?|aimed|purpose|objective)\b|هدف|هذه (الدراسه|الورقه)|هذا (البحث|المقال)")
_CLAUSES = re.compile(r"[.,;:!?()،؛؟\n]")
_DECORATION = re.compile("[\u0640\u064b-\u065f\u0670]|</?[a-z]{1,6}>")
_COMMONPLACE = lists.REPORTING | lists.FRAMES | lists.NATIONALITIES

Stems = frozenset[str]  # In no order, so that "problem gambling" and "gambling problems" are one term.


@dataclass(frozen=True)
class Term:
    words: str
    stems: Stems
    weights: dict[int, int]  # By the position of each record that has it: how much the record makes of it.
    chosen: int  # How many records have it as a keyword, or as a whole phrase of the title.

    @property
    def prominence(self) -> int:
        return sum(self.weights.values()) + self.chosen

    @property
    def about(self) -> set[int]:
        """The records that do more than mention it. One word must be in the title or the keywords."""
        least = REPEATED if len(self.stems) > 1 else AS_KEYWORD
        return {position for position, weight in self.weights.items() if weight >= least}

    def restates(self, other: str) -> bool:
        """Whether one of the two only adds words to the other, or spells out its initials."""
        mine, theirs = _unabbreviated(self.words, other), _unabbreviated(other, self.words)
        return mine <= theirs or theirs <= mine

    def is_part_of(self, other: str) -> bool:
        """Whether it adds nothing to the other but a word such as "models" or «قطاع»."""
        added = _unabbreviated(self.words, other) - _unabbreviated(other, self.words)
        empty = [word.key for word in lists.words_of(self.words) if word.among(_COMMONPLACE)]
        return added <= set(text.terms(" ".join(empty)))


def _unabbreviated(phrase: str, other: str) -> set[str]:
    """The phrase's stems, with each acronym replaced by the words of the other phrase that it stands for."""
    phrase, other = (re.sub(r"(?<=[A-Z]{2})s\b", "", words) for words in (phrase, other))
    stems, spelt_out = set(text.terms(phrase)), text.terms(other)
    for acronym in re.findall(r"\b[A-Z]{1,5}\b", phrase):
        at = "".join(stem[0] for stem in spelt_out).find(acronym.lower())
        if at >= 0 and (len(acronym) > 1 or (at and spelt_out[at - 1] in stems)):  # As in "soil C".
            stems = stems - set(text.terms(acronym)) | set(spelt_out[at : at + len(acronym)])
    return stems


class _Paper:
    def __init__(self, record: Record) -> None:
        self.title = _DECORATION.sub("", record.title[:LONGEST_TITLE])
        self.abstract = _DECORATION.sub("", record.abstract[:LONGEST_ABSTRACT])
        self.keywords = [_DECORATION.sub("", keyword) for keyword in record.keywords]
        if listed := _KEYWORDS.search(self.abstract):  # Many journals print them at the end of the abstract.
            self.abstract = self.abstract[: listed.start()]
            self.keywords += re.split(r"[،؛,;./]| - ", listed[1])
        self.keywords = [
            self._as_in_prose(keyword.partition("(")[0].strip()[:80]) for keyword in self.keywords[:MOST_KEYWORDS]
        ]

    def _as_in_prose(self, keyword: str) -> str:
        """Some databases give keywords in capitals, with hyphens for spaces."""
        is_acronym = keyword in self.abstract or keyword in self.title
        return keyword.lower().replace("-", " ") if keyword.isupper() and not is_acronym else keyword


def key_terms(records: Sequence[Record]) -> list[Term]:
    """Most prominent first."""
    papers = [_Paper(record) for record in records]
    clitics = Clitics(" ".join([paper.title, paper.abstract, *paper.keywords]) for paper in papers)
    nouns = {word[2:] for paper in papers for word in text.words(paper.abstract) if word.startswith("ال")}
    spellings: dict[Stems, Counter[str]] = defaultdict(Counter)
    choosers: dict[Stems, set[int]] = defaultdict(set)
    for position, paper in enumerate(papers):
        for words, weight in _candidates(paper, nouns):
            stems = frozenset(clitics.terms(words))
            if stems and len(stems) == len(clitics.terms(words)) <= LONGEST_TERM:
                spellings[stems][words] += weight
                choosers[stems] |= {position} if weight >= AS_KEYWORD else set()
    weights: dict[Stems, dict[int, int]] = defaultdict(dict)
    for position, paper in enumerate(papers):
        for stems, weight in _weights(paper, clitics).items():
            if stems in spellings:
                weights[stems][position] = weight
    terms = [
        Term(spellings[stems].most_common(1)[0][0], stems, held, len(choosers[stems]))
        for stems, held in weights.items()
        if _is_a_term(stems, held, len(choosers[stems]))
    ]
    # A term that is hardly found but inside a longer one, as "support vector" is, is a piece of that.
    pieces = {
        piece
        for term in terms
        for piece in (term.stems - {stem} for stem in term.stems)
        if len(term.weights) >= max(2, 0.8 * len(weights.get(piece, ())))
    }
    return sorted(
        (term for term in terms if term.stems not in pieces),
        key=lambda term: (-term.prominence, -len(term.stems), term.words),
    )


def _is_a_term(stems: Stems, weights: dict[int, int], chosen: int) -> bool:
    if len(stems) == 1:  # One word is a subject only where several authors say so.
        return chosen >= 2 and IN_TITLE in weights.values()
    return bool(chosen) or (len(weights) >= 2 and max(weights.values()) >= REPEATED)


def _weights(paper: _Paper, clitics: Clitics) -> dict[Stems, int]:
    def phrases(content: str) -> Iterator[Stems]:
        for stems in map(clitics.terms, _CLAUSES.split(content)):
            for size in range(1, LONGEST_TERM + 1):
                yield from (
                    frozenset(stems[at : at + size])
                    for at in range(len(stems) - size + 1)
                    if len(set(stems[at : at + size])) == size
                )

    weights = {stems: min(count, REPEATED) for stems, count in Counter(phrases(paper.abstract)).items()}
    aims = " ".join(filter(lambda sentence: _AIM.search(text.fold(sentence)), text.sentences(paper.abstract)))
    weights |= dict.fromkeys(phrases(aims), REPEATED)
    return (
        weights
        | dict.fromkeys(phrases("\n".join(paper.keywords)), AS_KEYWORD)
        | dict.fromkeys(phrases(paper.title), IN_TITLE)
    )


def _candidates(paper: _Paper, nouns: set[str]) -> Iterator[tuple[str, int]]:
    for keyword in paper.keywords:
        if _names_a_subject(words := lists.words_of(keyword)):
            yield Capitals(words).as_in_prose(words), AS_KEYWORD
    # A title that is only the abstract's opening words was chosen by nobody.
    if not paper.abstract.startswith(paper.title[:40]):
        title = concepts.concepts_in(paper.title)
        for phrase in (*title.phenomena, title.population):
            words = lists.words_of(phrase)
            if len(words) > 1 and _names_a_subject(words) and (not words[0].is_arabic or _is_noun_phrase(words, nouns)):
                yield phrase, IN_TITLE
    for run in _runs(paper.abstract):
        for words in _arabic_phrases(run, nouns) if run[0].is_arabic else _english_phrases(run):
            if _names_a_subject(words) and not any(word.among(lists.REPORTING) or word.nationality for word in words):
                yield Capitals(words).as_in_prose(words), MENTIONED


def _names_a_subject(words: list[Word]) -> bool:
    if not words or words[0].is_stop_word or words[-1].is_stop_word or any(word.among(lists.METHODS) for word in words):
        return False
    if len(words) == 1 and (words[0].among(lists.INSTITUTIONS | lists.PEOPLE) or len(words[0].key) < 3):
        return False
    is_vague = words[-1].among(lists.FRAMES) and words[-1].key.endswith("s")  # As "fire effects" is.
    names = [word for word in words if not word.among(_COMMONPLACE) and not word.key.isdigit()]
    return (
        bool(names)
        and not is_vague
        and " ".join(word.key for word in names).replace("-", " ").removeprefix("north ") not in lists.PLACES
    )


def _runs(content: str) -> Iterator[list[Word]]:
    """The stretches between function words, punctuation and clitics."""
    run: list[Word] = []
    for word in lists.words_of(content):
        is_content = (
            not text.is_stop_word(word.key) and (len(word.key) > 1 or word.bare.isupper()) and not word.key[0].isdigit()
        )
        has_clitic = word.clitic and word.key != "المتوسطه"  # «الصغيرة والمتوسطة»
        if run and (not is_content or word.gap.strip() or has_clitic or word.is_arabic != run[0].is_arabic):
            yield run
            run = []
        run += [word] if is_content else []
    if run:
        yield run


def _english_phrases(run: list[Word]) -> Iterator[list[Word]]:
    has_a_verb = any(word.key.endswith(("ed", "ly")) or word.is_possessive for word in run)
    if 2 <= len(run) <= 3 and not has_a_verb and text.stem(run[0].key) not in lists.VERBS:
        yield run


def _arabic_phrases(run: list[Word], nouns: set[str]) -> Iterator[list[Word]]:
    """A noun phrase ends with a run of definite words, and may begin with the one indefinite noun that they define."""
    start = next((at for at, word in enumerate(run) if word.is_definite), len(run))
    end = next((at for at in range(start, len(run)) if not run[at].is_definite), len(run))
    for first in {max(0, start - 1), start}:
        for last in {end, min(end, first + 2)}:
            words = run[first:last]
            # In «قانون العقوبات الخاص», the adjective belongs to the first noun, so the phrase cannot stop before it.
            is_whole = last == end or (run[first].is_definite and not run[last].clitic)
            if is_whole and 2 <= len(words) <= LONGEST_TERM and _is_noun_phrase(words, nouns):
                yield words


def _is_noun_phrase(words: list[Word], nouns: set[str]) -> bool:
    first, second = words[0], words[1]
    if not words[-1].is_definite or first.key in lists.FRAMES:
        return False
    if not first.is_definite:  # A verb never takes the article, and a noun seldom goes without it everywhere.
        return first.key in nouns or first.bare.endswith(("ة", "ات"))
    if first.key.removeprefix("ال") in ("عربي", "اسلامي") or first.nationality:  # These only ever follow a noun.
        return False
    return not (first.bare.endswith(("ة", "ات")) and second.key.endswith("ي"))  # Its adjective must agree with it.
