"""What all styles share: the pieces of a citation or a reference, and the wording of names, dates and pages."""

import html
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from discovery.values import Name, Record, title_says_retracted
from research_plans.citations import markup
from research_plans.values import Study
from shamra import text

ARABIC_WORDS = tomllib.loads(Path(__file__).with_name("arabic.toml").read_text(encoding="utf-8"))


class Terms(NamedTuple):
    """The words and signs that a citation takes from its work's language. The defaults are English."""

    comma: str = ", "
    et_al: str = "et al."
    undated: str = "n.d."
    in_press: str = "in press"
    hijri: str = " AH"
    letters: str = ascii_lowercase
    page: str = "p."
    pages: str = "pp."
    article: str = "art."
    two_articles: str = "arts."
    articles: str = "arts."
    theses: Mapping[str, str] = {"": "Thesis", "masters": "Master's thesis", "doctoral": "Doctoral dissertation"}
    unpublished: str = "Unpublished {}"
    article_number: str = "Article"
    translated: str = "Translated by"
    preprint: str = "Preprint"
    report: str = "Report"
    dataset: str = "Data set"
    fictional: str = "Fictional example record"
    retracted: str = "Retracted"


ENGLISH, ARABIC = Terms(), Terms(**ARABIC_WORDS["terms"])
_GOVERNS_GENITIVE = re.compile(r"(?:دراس[ةتا]\w*|بحث|نتائج|\b(?:عند|لدى|حسب|بحسب|وفق|من|إلى|مع)) (?:\[\+@\w+\]،? و)*$")
_LABEL = re.compile(
    rf"(?:(?P<other>{markup.OTHER_LABEL})|(?P<article>{markup.ARTICLE_LABEL})|{markup.PAGE_LABEL})(?= ?\d| ال)"
)
_HAN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # With kana and hangul.
_MINOR_WORDS = {"a", "an", "and", "at", "by", "de", "for", "from", "in", "of", "on", "the", "to", "with"}
_ACRONYMS = {"aaai", "acm", "acs", "ai", "asee", "ieee", "ifip", "iet", "jama", "jmir", "plos", "siam", "uk", "usa"}
_ROMAN_NUMERAL = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")


@dataclass(frozen=True)
class Span:
    text: str
    italic: bool = False
    link: str = ""
    key: str = ""  # In a citation, the work that it stands for. The punctuation between works has none.
    bold: bool = False
    script: str = ""  # sup or sub


@dataclass(frozen=True)
class Reference:
    study: Study
    spans: list[Span]
    label: str = ""  # Its number, as the style writes it.
    kind: str = ""  # The group that it is listed in, in a style that groups works by kind.

    @property
    def plain(self) -> str:
        return f"{self.label} {plain(self.spans)}".strip()


@dataclass(frozen=True)
class Mention:
    """One place where the text cites."""

    keys: tuple[str, ...]
    narrative: bool = False
    locator: str = ""  # The figures of the cited page or article.
    label: str = "p."  # What they are: p. for a page, art. for an article, or as typed for a section.
    genitive: bool = False  # Whether the Arabic before it puts the authors in that case.

    @classmethod
    def of(cls, found: re.Match[str]) -> "Mention":
        """`found` is a marker's match of `markup.CITATION_OR_BLANK`."""
        label, locator = "p.", found["page"] or ""
        if named := _LABEL.match(locator):
            label, locator = named["other"] or ("art." if named["article"] else "p."), locator[named.end() :]
        governed = _GOVERNS_GENITIVE.search(found.string[max(0, found.start() - 120) : found.start()])
        figures = re.sub(r"\s*[-–]+\s*", "–", text.western_digits(locator).strip())
        return cls(tuple(markup.keys_of(found)), bool(found["narrative"]), figures, label, bool(governed))

    @property
    def is_several(self) -> bool:
        return bool(re.match(r"\d+ ?[–,،و] ?\d", self.locator))

    def place(self, record: Record) -> str:
        """The page or article with its label in the cited work's language, however it was typed."""
        terms = terms_of(record)
        several = terms.two_articles if re.fullmatch(r"\d+ ?و ?\d+", self.locator) else terms.articles
        labels = {"p.": (terms.page, terms.pages), "art.": (terms.article, several)}
        return self.locator and f"{labels.get(self.label, (self.label,) * 2)[self.is_several]} {self.locator}"

    def inflected(self, names: str) -> str:
        return names.replace(ARABIC.et_al, "وآخرين") if self.genitive else names


@dataclass(frozen=True)
class Cited:
    """A mention as a style sets it."""

    spans: list[Span] = field(default_factory=list)  # The bracket or the number, or in a style with notes, the note.
    names: list[Span] = field(default_factory=list)  # What a narrative citation puts in the sentence before that.
    note: int = 0  # The footnote's number.

    @property
    def is_raised(self) -> bool:
        """Whether it is a small number, which follows its word with no space."""
        return bool(self.note) or any(span.script == "sup" for span in self.spans[:1])

    @property
    def first_key(self) -> str:
        """That of the work which a note starts with, and which gives it its direction."""
        return next(span.key for span in self.spans if span.key)

    @property
    def in_text(self) -> list[Span]:
        gap = [replace(self.names[-1], text=" ")] if self.names and self.spans and not self.is_raised else []
        return [*self.names, *gap, *([] if self.note else self.spans)]


def mentions_in(markdown: str) -> list[Mention]:
    return [Mention.of(found) for found in markup.CITATION_OR_BLANK.finditer(markdown) if not found["blank"]]


def plain(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def joined(spans: Iterable[Span]) -> list[Span]:
    """With neighbours that look alike made one."""
    alike = groupby((span for span in spans if span.text), key=attrgetter("italic", "link", "key", "bold", "script"))
    return [Span(plain(group), *look) for look, group in alike]


def title_spans(record: Record) -> Iterator[Span]:
    opened: set[str] = set()
    for at, piece in enumerate(re.split("<(/?(?:i|sup|sub))>", record.title_markup or html.escape(record.title))):
        if at % 2:
            opened ^= {piece.lstrip("/")}
        elif piece:
            yield Span(html.unescape(piece), "i" in opened, script=next(iter(opened - {"i"}), ""))


def terms_of(record: Record) -> Terms:
    return ARABIC if record.language == "ar" else ENGLISH


def date_of(record: Record) -> str:
    terms = terms_of(record)
    if record.in_press:
        return terms.in_press
    return f"{record.hijri_year}{terms.hijri}" if record.hijri_year else str(record.year or terms.undated)


def is_cut_short(record: Record) -> bool:
    return ("authors" if record.authors else "editors") in record.cut_short


@lru_cache(maxsize=4096)
def as_cited(name: Name) -> Name:
    """Without a nickname or a second script, which would give false initials. A Chinese name stays whole."""
    if re.fullmatch(f"[{_HAN}]+ ?[{_HAN}]*", f"{name.family} {name.given}"):
        return Name(name.family + name.given)
    family, given = (
        re.sub(rf"\s*(?:[(（][^()]*[)）]|“[^“”]*”|\"[^\"]*\"|[{_HAN}]+)", "", part).strip() or part
        for part in (name.family, name.given)
    )
    if not name.given or re.fullmatch(f"[{_HAN}]+", given):
        return Name(name.family if not name.given else family)
    words = (
        ". ".join(word) + "." if word.isupper() and word.isalpha() and len(word) <= 3 else word
        for word in given.split()
    )
    return Name(family, " ".join(words), name.suffix)  # "JE" is "J. E."


@lru_cache(maxsize=4096)
def initials(name: Name) -> str:
    """Arabic given names stay whole."""
    if text.is_arabic(given := as_cited(name).given):
        return given
    words = re.sub(r"\.?\s*-\s*", "-", given).replace(".", " ").split()
    letters = (
        [found[0][0].upper() for piece in word.split("-") if (found := text.WORD.search(piece))] for word in words
    )
    return " ".join("-".join(f"{letter}." for letter in word) for word in letters if word)


def venue_of(record: Record) -> str:
    """Returns the venue, in title case if a database wrote it all in capitals."""

    def recase(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in _ACRONYMS or _ROMAN_NUMERAL.fullmatch(word) or not re.search("[aeiouy]", word):
            return found[0]
        return word if word in _MINOR_WORDS and found.start() else word.capitalize()

    venue = record.venue
    return re.sub(r"(?<![\w(])[^\W\d][\w']*", recase, venue) if venue.isupper() and len(venue) > 5 else venue


def listed(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))


def flagged(record: Record, spans: Sequence[Span]) -> list[Span]:
    """Adds a note if the work is retracted or fictional: at the end, or before an address that stands alone there."""
    terms = terms_of(record)
    flags = {
        terms.retracted: record.retracted and not title_says_retracted(record.title),
        terms.fictional: record.fictional,
    }
    note = "".join(f"[{flag}] " for flag, holds in flags.items() if holds)
    if len(spans) > 1 and spans[-1].link and re.search(r"[.)\]] $", spans[-2].text):
        return joined([*spans[:-1], Span(note), spans[-1]])
    return joined([*spans, Span(note and f" {note.strip()}")])
