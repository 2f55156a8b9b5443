"""APA 7. Each reference follows its own language, which no CSL processor can do within one document."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from discovery.names import Name
from discovery.records import Record, title_says_retracted
from research_plans.values import Study
from shamra import text


@dataclass(frozen=True)
class Terms:
    comma: str
    et_al: str
    undated: str
    letters: str
    within: str
    pages: str
    thesis: str
    preprint: str
    fictional: str
    retracted: str


ENGLISH = Terms(
    ", ", "et al.", "n.d.", ascii_lowercase, "In", "pp.", "Thesis", "Preprint", "Fictional example record", "Retracted"
)
ARABIC = Terms(
    "، ",
    "وآخرون",
    "د.ت",
    "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "في",
    "ص ص.",
    "رسالة جامعية",
    "نسخة أولية",
    "سجل خيالي للتجربة",
    "دراسة مسحوبة",
)
_MINOR_WORDS = {"a", "an", "and", "at", "by", "de", "for", "from", "in", "of", "on", "the", "to", "with"}
_ACRONYMS = {"aaai", "acm", "acs", "ai", "asee", "ieee", "ifip", "iet", "jama", "jmir", "plos", "siam", "uk", "usa"}
_GOVERNS_GENITIVE = re.compile(r"(?:دراس[ةتا]\w*|بحث|نتائج|\b(?:عند|لدى|حسب|بحسب|وفق|من|إلى|مع)) (?:\[\+@\w+\]،? و)*$")
_ROMAN_NUMERAL = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")


@dataclass(frozen=True)
class Span:
    text: str
    italic: bool = False


@dataclass(frozen=True)
class Reference:
    study: Study
    spans: list[Span]

    @property
    def plain(self) -> str:
        return f"{''.join(span.text for span in self.spans)} {self.study.record.link}".strip()


class Bibliography:
    """The cited works of one plan, which decide together how each is told from the others."""

    def __init__(self, studies: Sequence[Study], language: str) -> None:
        self.language = language
        ordered = sorted(studies, key=lambda s: ((s.record.language == "ar") != (language == "ar"), _order(s.record)))
        self.records = {study.key: study.record for study in ordered}
        self.names = {study.key: _distinct_names(study.record, self.records.values()) for study in ordered}
        self.dates = {study.key: _date(study.record) for study in ordered}
        self._letter_twins()
        self.references = [Reference(s, _entry(s.record, self.dates[s.key])) for s in ordered]

    def _letter_twins(self) -> None:
        twins: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key, record in self.records.items():
            twins[_in_text(record, self.names[key], "&"), self.dates[key]].append(key)
        for keys in (keys for keys in twins.values() if len(keys) > 1):
            for position, key in enumerate(keys):
                letters = _terms(self.records[key]).letters
                letter = letters[position % len(letters)] * (1 + position // len(letters))
                self.dates[key] += letter if self.dates[key][-1].isdigit() else f"-{letter}"

    def narrative(self, key: str, before: str = "") -> str:
        """`before` is the Markdown that leads up to it, which decides the case of وآخرون."""
        names = _in_text(self.records[key], self.names[key], "and")
        if _GOVERNS_GENITIVE.search(before[-120:]):
            names = names.replace(ARABIC.et_al, "وآخرين")
        return f"{names} ({self.dates[key]})"

    def parenthetical(self, keys: Sequence[str]) -> list[tuple[str, str, str]]:
        """What goes between the brackets, in the list's order: the separator before each work, its label, its key."""
        parts, previous = [], ""
        for key in (key for key in self.records if key in keys):
            comma, names = _terms(self.records[key]).comma, _in_text(self.records[key], self.names[key], "&")
            if names == previous:
                parts.append((comma, self.dates[key], key))
            else:
                separator = "" if not previous else "؛ " if self.language == "ar" else "; "
                parts.append((separator, f"{names}{comma}{self.dates[key]}", key))
            previous = names
        return parts


def _terms(record: Record) -> Terms:
    return ARABIC if record.language == "ar" else ENGLISH


def _date(record: Record) -> str:
    if record.hijri_year:
        return f"{record.hijri_year}هـ" if record.language == "ar" else f"{record.hijri_year} AH"
    return str(record.year or _terms(record).undated)


def _sortable(name: str) -> str:
    # The article goes before folding, which would make the إل of إلياس look like it.
    return text.normalise(re.sub(r"^(?:ال(?=\S\S)|(?:The|An?) )", "", name))


def _order(record: Record) -> tuple[list[tuple[str, str]], int, str]:
    names = [(_sortable(name.family), text.normalise(_initials(name.given))) for name in record.authors]
    return names or [(_sortable(record.title), "")], record.year or 0, _sortable(record.title)


def _distinct_names(record: Record, others: Iterable[Record]) -> int:
    """How many authors a citation must name to differ from that of another team in the same year."""
    mine = [name.family for name in record.authors]
    needed = 1
    for other in others:
        theirs = [name.family for name in other.authors]
        if min(len(mine), len(theirs)) > 2 and mine != theirs and _date(other) == _date(record):
            shared = next((at for at, pair in enumerate(zip(mine, theirs, strict=False)) if pair[0] != pair[1]), None)
            needed = max(needed, min(len(mine), len(theirs)) if shared is None else shared + 1)
    return needed


def _in_text(record: Record, named: int, conjunction: str) -> str:
    families, terms = [name.family for name in record.authors], _terms(record)
    if not families:
        short = " ".join(re.split("[:؟?]", record.title)[0].split()[:5]) or record.title
        return f"«{short}»" if terms is ARABIC else f"“{short}”"
    if len(families) - named >= 2:  # "Et al." never stands for one person.
        if terms is ARABIC:
            return f"{' و'.join(families[:named])} {terms.et_al}"
        return f"{', '.join(families[:named])}{',' if named > 1 else ''} {terms.et_al}"
    if terms is ARABIC or len(families) == 1:
        return " و".join(families)
    return f"{', '.join(families[:-1])}{',' if len(families) > 2 else ''} {conjunction} {families[-1]}"


def _initials(given: str) -> str:
    if text.is_arabic(given):
        return given
    initials: list[str] = []
    for part in re.sub(r"\.?\s*-\s*", "-", given).replace(".", " ").split():
        if part in ("Jr", "Sr", "II", "III") and initials:
            initials[-1] += ","
            initials.append(part if part.isupper() else f"{part}.")
        elif part.isupper() and part.isalpha() and len(part) <= 3:  # "JE" for "J. E."
            initials += [f"{letter}." for letter in part]
        elif letters := [found[0][0] for piece in part.split("-") if (found := text.WORD.search(piece))]:
            initials.append("-".join(f"{letter.upper()}." for letter in letters))
    return " ".join(initials)


def _authors(authors: Sequence[Name], terms: Terms) -> str:
    names = [terms.comma.join(filter(None, [name.family, _initials(name.given)])) for name in authors]
    if len(names) > 20:
        return f"{terms.comma.join(names[:19])}{terms.comma}. . . {names[-1]}"
    if terms is ARABIC or len(names) == 1:
        return "، و".join(names)
    only_groups = len(names) == 2 and not any(name.given for name in authors)
    return f"{', '.join(names[:-1])}{'' if only_groups else ','} & {names[-1]}"


def _venue(venue: str) -> str:
    """Databases often write a journal's name in capitals."""

    def recase(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in _ACRONYMS or _ROMAN_NUMERAL.fullmatch(word) or not re.search("[aeiouy]", word):
            return found[0]
        return word if word in _MINOR_WORDS and found.start() else word.capitalize()

    return re.sub(r"(?<![\w(])[^\W\d][\w']*", recase, venue) if venue.isupper() and len(venue) > 5 else venue


def _stop(content: str) -> str:
    return "" if content.endswith((".", "?", "!", "؟")) else "."


def _entry(record: Record, date: str) -> list[Span]:
    terms = _terms(record)
    stands_alone = record.type in ("thesis", "book", "report", "preprint") or not record.venue
    note = {"thesis": terms.thesis, "preprint": terms.preprint}.get(record.type)
    title = [Span(record.title, stands_alone), Span(f" [{note}]." if note else _stop(record.title))]
    if record.authors:
        authors = _authors(record.authors, terms)
        spans = [Span(f"{authors}{_stop(authors)} ({date}). "), *title]
    else:
        spans = [*title, Span(f" ({date}).")]
    if stands_alone:
        source = record.publisher or _venue(record.venue)
        spans += [Span(f" {source}{_stop(source)}")] if source else []
    else:
        spans += _container(record, terms)
    if record.retracted and not title_says_retracted(record.title):
        spans.append(Span(f" [{terms.retracted}]"))
    if record.fictional:
        spans.append(Span(f" [{terms.fictional}]"))
    return [span for span in spans if span.text]


def _container(record: Record, terms: Terms) -> list[Span]:
    venue, pages = _venue(record.venue), re.sub(r"\s*[-‐–]+\s*", "–", record.pages)
    if record.type in ("chapter", "conference") and not record.volume:
        ending = (f" ({terms.pages} {pages})." if pages else _stop(venue)) + (
            f" {record.publisher}{_stop(record.publisher)}" if record.publisher else ""
        )
        return [Span(f" {terms.within} "), Span(venue, True), Span(ending)]
    italic = terms.comma.join(filter(None, [venue, record.volume]))
    issue = f"{'' if record.volume else terms.comma}({record.issue})" if record.issue else ""
    rest = issue + (f"{terms.comma}{pages}" if pages else "")
    return [Span(" "), Span(italic, True), Span(rest + _stop(italic + rest))]
