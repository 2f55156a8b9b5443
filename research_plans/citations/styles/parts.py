"""The parts of a reference that all styles share: names, dates, venues and the words of each language."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

from discovery.values import Record, title_says_retracted
from research_plans.values import Study
from shamra import text


class Terms(NamedTuple):
    """The words and signs that a reference takes from its language. The defaults are English."""

    comma: str = ", "
    et_al: str = "et al."
    undated: str = "n.d."
    letters: str = ascii_lowercase
    within: str = "In"
    page: str = "p."
    pages: str = "pp."
    volume: str = "vol."
    issue: str = "no."
    theses: Mapping[str, str] = {"": "Thesis", "masters": "Master's thesis", "doctoral": "Doctoral dissertation"}
    preprint: str = "Preprint"
    available: str = "Available"
    fictional: str = "Fictional example record"
    retracted: str = "Retracted"


ENGLISH = Terms()
ARABIC = Terms(
    comma="، ",
    et_al="وآخرون",
    undated="د.ت",
    letters="أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    within="في",
    page="ص.",
    pages="ص ص.",
    volume="مج.",
    issue="ع.",
    theses={"": "رسالة جامعية", "masters": "رسالة ماجستير", "doctoral": "رسالة دكتوراه"},
    preprint="نسخة أولية",
    available="متاح على",
    fictional="سجل خيالي للتجربة",
    retracted="دراسة مسحوبة",
)
_MINOR_WORDS = {"a", "an", "and", "at", "by", "de", "for", "from", "in", "of", "on", "the", "to", "with"}
_ACRONYMS = {"aaai", "acm", "acs", "ai", "asee", "ieee", "ifip", "iet", "jama", "jmir", "plos", "siam", "uk", "usa"}
_ROMAN_NUMERAL = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")


@dataclass(frozen=True)
class Span:
    text: str
    italic: bool = False
    link: str = ""


@dataclass(frozen=True)
class Reference:
    study: Study
    spans: list[Span]
    label: str = ""  # Its number, as the style writes it.

    @property
    def plain(self) -> str:
        return f"{self.label} {''.join(span.text for span in self.spans)}".strip()


def terms_of(record: Record) -> Terms:
    return ARABIC if record.language == "ar" else ENGLISH


def date_of(record: Record) -> str:
    if record.hijri_year:
        return f"{record.hijri_year}هـ" if record.language == "ar" else f"{record.hijri_year} AH"
    return str(record.year or terms_of(record).undated)


def pages_of(record: Record) -> str:
    return re.sub(r"\s*[-‐–]+\s*", "–", record.pages)


def labelled_pages(record: Record) -> str:
    pages, terms = pages_of(record), terms_of(record)
    return pages and f"{terms.pages if re.search('[–,]', pages) else terms.page} {pages}"


def stands_alone(record: Record) -> bool:
    return record.type in ("thesis", "book", "report", "preprint") or not record.venue


def is_in_a_book(record: Record) -> bool:
    """Proceedings that have a volume are cited as a journal is."""
    return record.type == "chapter" or (record.type == "conference" and not record.volume)


def issuer(record: Record) -> str:
    """Returns who published a work that stands alone, such as a thesis or a report."""
    return record.publisher or venue_of(record)


def initials(given: str) -> str:
    """Shortens given names to initials, except in Arabic."""
    if text.is_arabic(given):
        return given
    written: list[str] = []
    for part in re.sub(r"\.?\s*-\s*", "-", given).replace(".", " ").split():
        if part in ("Jr", "Sr", "II", "III"):
            if written:
                written[-1] += ","
                written.append(part if part.isupper() else f"{part}.")
        elif part.isupper() and part.isalpha() and len(part) <= 3:  # "JE" for "J. E."
            written += [f"{letter}." for letter in part]
        elif letters := [found[0][0] for piece in part.split("-") if (found := text.WORD.search(piece))]:
            written.append("-".join(f"{letter.upper()}." for letter in letters))
    return " ".join(written)


def venue_of(record: Record) -> str:
    """Returns the venue, in title case if a database wrote it all in capitals."""

    def recase(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in _ACRONYMS or _ROMAN_NUMERAL.fullmatch(word) or not re.search("[aeiouy]", word):
            return found[0]
        return word if word in _MINOR_WORDS and found.start() else word.capitalize()

    venue = record.venue
    return re.sub(r"(?<![\w(])[^\W\d][\w']*", recase, venue) if venue.isupper() and len(venue) > 5 else venue


def stop(content: str) -> str:
    return "" if content.endswith((".", "?", "!", "؟")) else "."


def sentence(content: str) -> str:
    """Adds a space before the text and a full stop after it, unless it is empty."""
    return content and f" {content}{stop(content)}"


def listed(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))


def finished(record: Record, spans: Iterable[Span], address: Iterable[Span]) -> list[Span]:
    """Ends a reference with a note if the work is retracted or fictional, and then with its link, if it has one."""
    terms = terms_of(record)
    flags = {
        terms.retracted: record.retracted and not title_says_retracted(record.title),
        terms.fictional: record.fictional,
    }
    whole = [*spans, *(Span(f" [{flag}]") for flag, holds in flags.items() if holds), *(address if record.link else ())]
    first, *rest = (span for span in whole if span.text)
    return [Span(first.text.lstrip(), first.italic), *rest]
