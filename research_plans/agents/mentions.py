"""Finds the papers that an instruction names. A model cannot, since it sees few of them and none of their authors."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from discovery.values import Name
from research_plans.citations import editor_text, passages
from research_plans.values import Study
from shamra import text

MOST_ALIKE = 3  # Words that fit more papers than this name none.
MOST_BY_AN_AUTHOR = 6
YEAR_WITHIN = 5  # Words after an author's name, which leaves room for "and Mock" or "et al."

# Matched against folded text.
_PAPER = (
    r"\b(?:papers?|stud(?:y|ies)|articles?|thes[ie]s|books?|reports?|reviews?|sources?|references?|ones?)\b"
    r"|دراس[هتا]|بحث|ابحاث|بحوث|ورق[هت]|اوراق|مقال|رسال[هت]|اطروح|كتاب|مرجع|مراجع|مصدر|مصادر"
)
_CITING = re.compile(
    r"\b(cit(e|es|ed|ing|ations?)|referenc\w+|sources?|refer to|according to)\b"
    r"|استشه[دا]|وثق|توثيق|اقتبس|استند|مرجع|مراجع\b|مصدر|مصادر"
)
# "The seals paper", "the study on seals", «دراسة الضغوط المهنية», or what follows "cite". Never the student's own.
_A_PAPER = rf"(?<!this )(?<!my )(?<!our )(?<!هذه ال)(?<!هذا ال)(?:{_PAPER})"
_FEW_WORDS = rf"\w*(?: (?!\w*(?:{_PAPER}))\w+){{1,8}}"
_DESCRIBED = re.compile(
    rf"\bthe (?:(?!the )\w+ ){{1,5}}{_A_PAPER}(?! (?:on|about))"
    rf"|{_A_PAPER}(?= (?:on|about|of|that|which|titled|called)\b|\w* [ء-ي]){_FEW_WORDS}|\bcite{_FEW_WORDS}"
)
_ADDED = re.compile(
    rf"\b(?:i|we)(?: ve| have| had)?(?: just| recently)? (?:added|imported|picked|chose)\b|\b(?:just|newly) added\b"
    rf"|\b(?:added|new|newest) (?:{_PAPER})|(?:{_PAPER})\w* (?:ال)?(?:جديد|مضاف)|اضفت|اضفنا|اضيفت?\b|ادرجت"
)
_YEAR = re.compile(r"((?:1[349]|20)\d\d)[a-zمه]?")
_OF_A_YEAR = re.compile(rf"the {_YEAR.pattern} (?:{_PAPER})|(?:{_PAPER})\w* (?:from |of |ل?عام |سنه )?{_YEAR.pattern}")
# The words of an instruction about the text itself, which a title may hold by chance.
_EDITING = text.vocabulary("""
    add added cite citation reference source mention discuss remove replace rewrite section paragraph sentence word text
    short shorter long longer clear plain make please also end start opening point support instead just
    أضف أضفت استشهد وثق اذكر ناقش احذف استبدل أعد صياغة قسم فقرة جملة كلمة نص مرجع مصدر أقصر أطول اجعل نهاية بداية
    """)
_PARTICLES = frozenset(text.words("al el ibn bin ben abu van von de der da di le la بن ابن أبو آل"))
_CLITIC = re.compile(r"[وف]?(?:[بك]?ال|لل|[بلك])?")
# A name's consonants, in classes that survive its being spelt in the other script.
_DIGRAPHS = {"kh": "k", "gh": "g", "sh": "s", "ch": "s", "th": "t", "dh": "d", "ph": "f", "x": "ks", "تش": "s"}
_SOUNDS = str.maketrans("pvcqjzبتثجحخدذرزسشصضطظغفقكلمنهڤپچ", "bfkkgsbttghkddrssssdtdgfkklmnhfbs", "aeiouwyاويعء")


@dataclass(frozen=True)
class Mention:
    words: str  # As the instruction has them, folded.
    studies: list[Study]  # Several if the words fit each of them.
    is_sure: bool = True  # False for a guess from a few words.


def asks_for_citations(instruction: str) -> bool:
    return bool(_CITING.search(text.fold(instruction)))


def speaks_of_a_paper(instruction: str) -> bool:
    return asks_for_citations(instruction) or bool(_DESCRIBED.search(text.normalise(instruction)))


def speaks_of_added_papers(instruction: str) -> bool:
    return bool(_ADDED.search(text.normalise(instruction)))


def find(instruction: str, studies: Sequence[Study]) -> list[Mention]:
    """By DOI, key or handle, by author or year, and by the words of a title."""
    found = list(_by_identifier(instruction, studies))
    for mention in found:  # What it says inside a DOI or a handle names nothing else.
        instruction = re.sub(re.escape(mention.words), " ", instruction, flags=re.IGNORECASE)
    found += _by_author(instruction, studies)
    used = text.vocabulary(" ".join(mention.words for mention in found))
    return [*found, *(() if found else _by_year(instruction, studies)), *_by_title(instruction, used, studies)]


def _by_identifier(instruction: str, studies: Sequence[Study]) -> Iterator[Mention]:
    handles = editor_text.handles(studies, {study.key: study.handle for study in studies if study.handle})
    typed = text.western_digits(instruction).lower()
    tokens = set(re.findall(r"@?\w+(?:-\d+)?", typed))
    for study in studies:
        handle, doi = handles[study.key], study.record.doi.lower()
        # A handle with no year is only a name, unless it has its @.
        names = {study.key, f"@{study.key}", f"@{handle}", *([handle] if handle[-1].isdigit() else [])} & tokens
        if doi and re.search(rf"{re.escape(doi)}(?![./-]?\w)", typed):
            names.add(doi)
        yield from (Mention(name, [study]) for name in sorted(names))


def _by_author(instruction: str, studies: Sequence[Study]) -> Iterator[Mention]:
    """With a year, any author's name will do, in either script. Alone, it must be the first's, and read as a name."""
    written = text.WORD.findall(re.sub(r"['’]s\b|['’]", "", instruction))
    words = [text.normalise(word).replace(" ", "") for word in written]
    authors = {study: [_forms(name) for name in study.record.creators[:3]] for study in studies}
    ordinary = _EDITING.union(*(text.vocabulary(study.record.text) for study in studies))
    named: dict[str, set[Study]] = {}
    for at, word in enumerate(words):
        if not word or (text.is_stop_word(word) and not written[at][0].isupper()):
            continue
        year = next((found[1] for one in words[at + 1 : at + 1 + YEAR_WITHIN] if (found := _YEAR.fullmatch(one))), "")
        cued = bool(at and (re.search(_PAPER, words[at - 1]) or _CITING.search(words[at - 1])))
        is_a_name = (at and written[at][0].isupper()) or (
            text.stem(word) not in ordinary and (cued or re.search(_PAPER, " ".join(words[at:][:2])))
        )
        fitting = []
        for study, names in authors.items():
            if _has_year(study, year):
                fitting += [study] if any(_is_spelt(word, one) or _sounds_like(word, one, 2) for one in names) else []
            elif is_a_name and names and not _is_dated(words, at):
                fitting += [study] if _is_spelt(word, names[0]) or (cued and _sounds_like(word, names[0], 3)) else []
        # The second name of "Sample and Mock (2020)" must not bring in that author's other papers.
        if fitting and not (year and named.get(year, set()).intersection(fitting)):
            fitting = _likeliest(fitting, authors, words[at : at + YEAR_WITHIN], instruction)
            named.setdefault(year, set()).update(fitting)
            yield Mention(f"{word} {year}" if _has_year(fitting[0], year) else word, fitting)


def _likeliest(
    studies: Sequence[Study], authors: Mapping[Study, list[set[str]]], words: Sequence[str], instruction: str
) -> list[Study]:
    """Of one author's papers, those that they led and whose other authors are named. Title words then order them."""

    def names_given(study: Study) -> tuple[bool, int]:
        given = [[_is_spelt(w, forms) or _sounds_like(w, forms, 2) for w in words] for forms in authors[study]]
        return given[0][0], sum(map(any, given))

    best, said = max(map(names_given, studies)), passages.subject_of(instruction) - _EDITING
    alike = [study for study in studies if names_given(study) == best]
    alike.sort(key=lambda study: (-len(said & text.vocabulary(study.record.title)), not study.added))
    return alike[:MOST_BY_AN_AUTHOR]


def _has_year(study: Study, year: str) -> bool:
    return bool(year) and year in (str(study.record.year), str(study.record.hijri_year))


def _is_dated(words: Sequence[str], at: int) -> bool:
    """Whether a year follows the name directly, so that the author's paper of another year is not the one meant."""
    after = (word for word in words[at + 1 : at + 4] if word not in ("et", "al", "واخرون", "واخرين", "عام", "سنه"))
    return bool(_YEAR.fullmatch(next(after, "")))


def _forms(name: Name) -> set[str]:
    """A family name whole, and each part of it that is no particle."""
    parts = text.words(re.sub("['’]", "", name.family))
    main = [part for part in parts if part not in _PARTICLES]
    forms = {form for form in ("".join(parts), "".join(main), *main) if len(form) > 1}
    return forms | {re.sub("^(?:ال|al|el)(?=...)", "", form) for form in forms}


def _without_clitics(word: str) -> set[str]:
    return {word[length:] for length in range(min(5, len(word) - 1)) if _CLITIC.fullmatch(word[:length])}


def _is_spelt(word: str, forms: set[str]) -> bool:
    return not forms.isdisjoint(_without_clitics(word))


def _sounds_like(word: str, forms: set[str], fewest: int) -> bool:
    """Whether it is the name in the other script, as سميث is Smith."""
    theirs = {_consonants(form) for form in forms if text.is_arabic(form) != text.is_arabic(word)}
    return any(len(mine) >= fewest for mine in theirs.intersection(map(_consonants, _without_clitics(word))))


@lru_cache(maxsize=4096)
def _consonants(name: str) -> str:
    plain = re.sub("|".join(_DIGRAPHS), lambda found: _DIGRAPHS[found[0]], name)
    return re.sub(r"(.)\1+", r"\1", plain.translate(_SOUNDS)).removesuffix("h")


def _by_title(instruction: str, used: frozenset[str], studies: Sequence[Study]) -> Iterator[Mention]:
    """Most of a title names its paper. So may a word that few titles have, where a paper is being described."""
    titles = {study: passages.subject_of(study.record.title) - _EDITING for study in studies}
    holders = Counter(term for terms in titles.values() for term in terms)
    folded, left = text.normalise(instruction), set(holders) - used

    def mention(terms: set[str], fitting: list[Study], *, is_sure: bool) -> Mention:
        said = (word for word in folded.split() if not terms.isdisjoint(text.terms(word)))
        return Mention(" ".join(dict.fromkeys(said)), fitting, is_sure)

    said = text.vocabulary(folded)
    quoted = [s for s, terms in titles.items() if len(terms & said) >= max(2, 0.7 * len(terms))]
    for study in sorted(quoted, key=lambda one: (-len(titles[one] & said), len(titles[one]))):
        fitting = [other for other in quoted if titles[other] == titles[study]]
        if titles[study] & said & left and len(fitting) <= MOST_ALIKE:
            yield mention(titles[study] & said, fitting, is_sure=True)
        left -= titles[study]
    for description in _DESCRIBED.finditer(folded):
        terms = left & text.vocabulary(description[0])
        worth = {study: math.fsum(1 / holders[term] for term in own & terms) for study, own in titles.items()}
        fitting = [study for study in studies if worth[study] == max(worth.values()) > 0]
        if 0 < len(fitting) <= MOST_ALIKE and len(fitting) < len(studies):
            yield mention(titles[fitting[0]] & terms, fitting, is_sure=False)
            left -= terms


def _by_year(instruction: str, studies: Sequence[Study]) -> Iterator[Mention]:
    """As in "the 2022 paper"."""
    for found in _OF_A_YEAR.finditer(text.normalise(instruction)):
        if 0 < len(fitting := [study for study in studies if _has_year(study, found[1] or found[2])]) <= MOST_ALIKE:
            yield Mention(found[0], fitting)
