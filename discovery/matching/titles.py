"""Normalises titles and grades how alike two of them are."""

import re
from enum import IntEnum
from functools import cached_property, lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from shamra import text

# Remarks that databases add to a title, such as "[Review]" or "Retracted:".
_REMARK = re.compile(
    r"^\W*(?:retracted|withdrawn)(?: article)? ?[:\]]"
    r"|(?<=.{10})\[(?:review|letter|abstract|article in \w+|\d+ refs|(?-i:[A-Z][a-z]+(?:an|ish|ese|ch|ic)))\]"
    r"|(?<=.{10})\[(?:erratum|published erratum|corrected|retraction in|retracted in|comment in|republished)\b.*"
    r"|\((?:retracted article|reprinted from|withdrawn|multiple letters)\b.*"
    r"|\.\.\. [^.]{3,60}\. [12]\d{3}[^;]{0,12};.*",  # The citation of the article that a letter is about.
    re.IGNORECASE,
)
_MAY_HAVE_REMARK = re.compile(r"[\[(]|\.\.\.|^.{0,22}[:\]]")
# How Web of Science and Scopus title an erratum: with the corrected article's place in brackets.
_CORRECTED = re.compile(r"\((?:vol \w+, (?:pg|artn) |[^()]{3,120} \([12]\d{3}\) \d).*", re.IGNORECASE)
_ERRATUM = re.compile(r"^\W*(?:author |publisher )?(?:erratum|errata|corrigendum|correction)(?: to| for)? ?[:-]", re.I)
_ASIDE = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)")
_PART = re.compile(r"[\[\]]| = |\.\.\.|…")
_SUBTITLE = re.compile(r"[:?!؟.] | [-–—]+ |--|—")
_BRITISH = re.compile(r"[ao](?=e)|(?<=\w\wo)u(?=r)|(?<=l)l|(?<=m)me$")
_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "μ": "mu"})
_FILLERS = frozenset(("a", "an", "the", "and", "amp"))
# Signs that carry meaning: C++ is not C#, <65 is not >65, and some A's are names and not articles.
_SIGN = re.compile(
    r"(?<=[A-Za-z0-9])(?:\+\+?|#)(?!\w)|[<>≤≥](?= ?=? ?\d)|(?<=\d)\.(?=\d)|(?<= )A(?=\W{0,3}$)"
    r"|(?i:(?:(?<=vitamin )|(?<=hepatitis )|(?<=influenza )|(?<=type )|(?<=group )|(?<=part ))a\b)"
)
_SIGN_WORDS = {
    "+": "plus",
    "#": "sharp",
    "<": "under",
    "≤": "under",
    ">": "over",
    "≥": "over",
    "a": "alpha",
    ".": "point",
}
_NEGATIONS = frozenset(text.words("no non not without anti غير لا دون بدون عدم"))
# A notice or a reply takes the title of the work that it is about.
_ABOUT_ANOTHER = frozenset(
    text.words("""erratum errata corrigendum correction corrections retraction addendum reply replies response rejoinder
    comment comments commentary discussion re protocol update updated revisited edition تصحيح تصويب رد تعقيب الطبعة""")
)
# The words in the titles of a journal's recurring columns.
_COLUMN_WORDS = frozenset(
    text.terms("""editorial editor chief guest introduction foreword preface letter note message comment commentary
    reply response book review news contents issue special president obituary abstracts discussion conclusion
    announcement افتتاحية كلمة رئيس التحرير المحرر العدد مقدمة تقديم تصدير خاتمة أخبار عرض مراجعة كتاب كتب""")
)
NUMERALS = {
    word: str(number)
    for series in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "الأول الثاني الثالث الرابع الخامس السادس السابع الثامن التاسع العاشر",
        "الأولى الثانية الثالثة الرابعة الخامسة السادسة السابعة الثامنة التاسعة العاشرة",
    )
    for number, word in enumerate(text.words(series), start=1)
}


class Likeness(IntEnum):
    DIFFERENT = 0
    SIBLING = 1  # Alike but for a number, or one is a notice about the other.
    SIMILAR = 2  # Most words are shared, but one is swapped for another, which may be the point of the study.
    PADDED = 3  # One adds words, which may be a footnote mark, a part's number or another population.
    EXTENDED = 4  # One adds a subtitle, an aside or a translation.
    MISSPELT = 5
    EQUAL = 6


@lru_cache(maxsize=50_000)
def spelling(word: str) -> str:
    """One form for British and American spellings."""
    return _BRITISH.sub("", word).replace("z", "s") if len(word) > 4 else word


def _words(written: str) -> list[str]:
    signed = _SIGN.sub(lambda sign: f" {_SIGN_WORDS[sign[0][0].lower()]} ", written)
    folded = signed.lower() if signed.isascii() else text.fold(signed).translate(_GREEK)
    return [spelling(word) for word in text.WORD.findall(folded) if word not in _FILLERS]


class Title:
    def __init__(self, written: str) -> None:
        self.written = (_REMARK.sub(" ", written).strip() if _MAY_HAVE_REMARK.search(written) else "") or written
        if (corrected := _ERRATUM.sub("", _CORRECTED.sub("", self.written))) != self.written:
            self.written = f"Erratum {corrected}"
        self.words = _words(self.written)
        self.key = "".join(self.words) or written

    @cached_property
    def numbers(self) -> list[str]:
        return sorted(re.findall(r"\d+", " ".join(NUMERALS.get(word, word) for word in self.words)))

    @cached_property
    def names_a_column(self) -> bool:
        return _COLUMN_WORDS.issuperset(text.terms(self.written))

    @cached_property
    def plain_words(self) -> list[str]:
        return text.words(self.written)

    @cached_property
    def notices(self) -> frozenset[str]:
        """Words such as "erratum" or "reply" at either end of a part of the title. Elsewhere they are its subject."""
        parts = map(text.words, _SUBTITLE.split(self.written))
        return _ABOUT_ANOTHER.intersection(word for words in parts for word in (*words[:3], *words[-2:]))

    @cached_property
    def shorter_forms(self) -> set[str]:
        """The title without its asides, on either side of its colon, and in each of its languages."""
        halves = _SUBTITLE.split(self.written, maxsplit=1)
        forms = [_ASIDE.sub(" ", self.written), *halves, *_PART.split(self.written)[:4]]
        return {"".join(words) for form in forms if len(words := _words(form)) >= 2}

    def likeness(self, other: "Title") -> Likeness:
        if self.key == other.key:
            return Likeness.EQUAL
        ratio = fuzz.ratio(self.key, other.key)
        if ratio >= 80 and self.numbers and other.numbers and self.numbers != other.numbers:
            return Likeness.SIBLING
        shorter, longer = sorted((self, other), key=lambda title: len(title.key))
        within = len(shorter.words) >= 5 and shorter.key in longer.key
        extended = shorter.key[:12] in longer.key and shorter.key in longer.shorter_forms
        if ratio < 80 and not (within or extended):
            return Likeness.DIFFERENT
        if not (self.notices.issubset(other.plain_words) and other.notices.issubset(self.plain_words)):
            return Likeness.SIBLING
        padded = within or extended or self._only_adds_words(other)
        if self.numbers != other.numbers:
            return Likeness.PADDED if padded and not shorter.numbers else Likeness.SIBLING
        if extended:
            return Likeness.EXTENDED
        if self._only_misspelt(other):
            return Likeness.MISSPELT
        return Likeness.PADDED if padded else Likeness.SIMILAR

    @property
    def is_translation(self) -> bool:
        return self.written.rstrip(". ").endswith("]")

    def may_reword(self, other: "Title") -> bool:
        """Whether the titles are half alike, in different scripts, or marked as translated by square brackets."""
        scripts = {text.language_of(title.written) for title in (self, other)}
        return self.is_translation or other.is_translation or len(scripts) > 1 or fuzz.ratio(self.key, other.key) >= 50

    def _words_not_in(self, other: "Title") -> list[str]:
        theirs = set(other.words)
        return [word for word in self.words if word not in theirs]

    def _only_adds_words(self, other: "Title") -> bool:
        mine, theirs = self._words_not_in(other), other._words_not_in(self)
        return bool(mine) != bool(theirs) and _NEGATIONS.isdisjoint(mine + theirs)

    def _only_misspelt(self, other: "Title") -> bool:
        """Whether one typo divides them. A word's start ("micro", "macro") and Arabic words must match exactly."""
        mine, theirs = "".join(self._words_not_in(other)), "".join(other._words_not_in(self))
        slip = min(len(mine), len(theirs)) >= 5 and mine[:2] == theirs[:2] and OSA.distance(mine, theirs) <= 1
        return slip and not text.is_arabic(mine)


# An import compares the same stored papers with batch after batch.
title_of = lru_cache(maxsize=10_000)(Title)
