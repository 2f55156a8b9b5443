"""A plan's bibliography: the order of its references, and the in-text citations, which depend on the whole list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from discovery.values import Record
from research_plans.citations import markup
from research_plans.citations.styles import apa, ieee, parts, vancouver
from research_plans.citations.styles.parts import ARABIC, Reference
from research_plans.values import Study
from shamra import text

# For each numbered style: what writes a reference, its label in the list, and the brackets of a citation.
_NUMBERED = {"ieee": (ieee.entry, "[{}]", ("[", "]")), "vancouver": (vancouver.entry, "{}.", ("(", ")"))}
_GOVERNS_GENITIVE = re.compile(r"(?:دراس[ةتا]\w*|بحث|نتائج|\b(?:عند|لدى|حسب|بحسب|وفق|من|إلى|مع)) (?:\[\+@\w+\]،? و)*$")


@dataclass(frozen=True)
class Piece:
    """Part of a citation: a work's label, with its key, or the punctuation between."""

    text: str
    key: str = ""


class AuthorDate:
    def __init__(self, studies: Sequence[Study], language: str, skips_kinship: bool) -> None:
        self.language = language

        def place(study: Study) -> tuple[bool, object]:
            return (study.record.language == "ar") != (language == "ar"), _order(study.record, skips_kinship)

        ordered = sorted(studies, key=place)
        self.records = {study.key: study.record for study in ordered}
        self.named = {key: _distinct_names(record, self.records.values()) for key, record in self.records.items()}
        self.initials = {key: _initials(record, self.records.values()) for key, record in self.records.items()}
        self.dates = {key: parts.date_of(record) for key, record in self.records.items()}
        self._add_year_letters()
        self.references = [Reference(study, apa.entry(study.record, self.dates[study.key])) for study in ordered]

    def _add_year_letters(self) -> None:
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key in self.records:
            alike[self._names(key, "&"), self.dates[key]].append(key)
        for keys in (keys for keys in alike.values() if len(keys) > 1):
            for position, key in enumerate(keys):
                letters = parts.terms_of(self.records[key]).letters
                letter = letters[position % len(letters)] * (1 + position // len(letters))
                self.dates[key] += letter if self.dates[key][-1].isdigit() else f"-{letter}"

    def _names(self, key: str, conjunction: str) -> str:
        return parts.listed(" ", self.initials[key], _in_text(self.records[key], self.named[key], conjunction))

    def cite(self, found: re.Match[str], *, each_apart: bool = True) -> list[Piece]:
        """`found` is a match of `markup.CITATION_OR_BLANK`. `each_apart` matters only in numbered styles."""
        keys, page = markup.keys_of(found), _page(found, self.records)
        if found["narrative"]:
            [key] = keys
            date = parts.listed(parts.terms_of(self.records[key]).comma, self.dates[key], page)
            return [Piece(f"{_inflected(self._names(key, 'and'), found)} ({date})", key)]
        pieces, previous, comma = [Piece("(")], "", ""
        for key in (key for key in self.records if key in keys):
            comma, names = parts.terms_of(self.records[key]).comma, self._names(key, "&")
            if names == previous:
                pieces += [Piece(comma), Piece(self.dates[key], key)]
            else:
                pieces += [Piece("؛ " if self.language == "ar" else "; ")] if previous else []
                pieces.append(Piece(f"{names}{comma}{self.dates[key]}", key))
            previous = names
        if page and len(keys) == 1:
            return [*pieces[:-1], Piece(f"{pieces[-1].text}{comma}{page}", keys[0]), Piece(")")]
        return [*pieces, Piece(f") ({page})" if page else ")")]


class Numbered:
    """IEEE and Vancouver have one list for both languages, in citation order, since numbers must follow the text."""

    def __init__(self, studies: Sequence[Study], language: str, style: str) -> None:
        entry, label, self.brackets = _NUMBERED[style]
        self.joins = style == "vancouver"  # Whether several works share one pair of brackets, as in (1,3–5).
        self.comma = "، " if language == "ar" else ", "
        self.records = {study.key: study.record for study in studies}
        self.numbers = {key: number for number, key in enumerate(self.records, start=1)}
        self.references = [Reference(s, entry(s.record), label.format(self.numbers[s.key])) for s in studies]

    def cite(self, found: re.Match[str], *, each_apart: bool = False) -> list[Piece]:
        """With `each_apart` no work is hidden within a range, so that each can be a link."""
        keys, page = sorted(markup.keys_of(found), key=self.numbers.__getitem__), _page(found, self.records)
        opening, closing = self.brackets
        if found["narrative"] or (page and len(keys) == 1):
            comma = parts.terms_of(self.records[keys[0]]).comma
            number = f"{opening}{parts.listed(comma, str(self.numbers[keys[0]]), page)}{closing}"
            names = _inflected(_in_text(self.records[keys[0]], 1, "and"), found) if found["narrative"] else ""
            return [Piece(parts.listed(" ", names, number), keys[0])]
        if self.joins:
            pieces = [Piece(opening), *self._joined(keys, each_apart)[1:], Piece(closing)]
        else:
            each = ((Piece(self.comma), Piece(f"{opening}{self.numbers[key]}{closing}", key)) for key in keys)
            pieces = [piece for pair in each for piece in pair][1:]
        return [*pieces, Piece(f" ({page})")] if page else pieces

    def _joined(self, keys: Sequence[str], each_apart: bool) -> list[Piece]:
        comma, pieces = Piece("," if self.comma == ", " else self.comma), []
        for _gap, pairs in groupby(enumerate(keys), key=lambda pair: self.numbers[pair[1]] - pair[0]):
            run = [Piece(str(self.numbers[key]), key) for _at, key in pairs]
            if len(run) > 2 and not each_apart:
                pieces += [comma, Piece(f"{run[0].text}–{run[-1].text}", run[0].key)]
            else:
                pieces += [piece for work in run for piece in (comma, work)]
        return pieces


Bibliography = AuthorDate | Numbered


def _page(found: re.Match[str], records: Mapping[str, Record]) -> str:
    """Returns the cited page with its label in the cited work's language, however it was typed."""
    pages = re.sub(r"^\D+", "", found["page"] or "").strip()
    return parts.labelled_pages(replace(records[markup.keys_of(found)[0]], pages=pages))


def _inflected(names: str, found: re.Match[str]) -> str:
    """The words before the citation decide the grammatical case of وآخرون."""
    governed = _GOVERNS_GENITIVE.search(found.string[max(0, found.start() - 120) : found.start()])
    return names.replace(ARABIC.et_al, "وآخرين") if governed else names


def _sortable(name: str, skips_kinship: bool = False) -> str:
    if skips_kinship:
        name = re.sub(r"^(?:[اإ]?بن|[أا]ب[وي]) ", "", name)
    # The article is removed before folding, which would make the إل of إلياس look like it.
    return "".join(text.words(re.sub(r"^(?:ال(?=\S\S)|(?:The|An?) )", "", name)))


def _order(record: Record, skips_kinship: bool) -> tuple[list[tuple[str, str]], int, str]:
    names = [(_sortable(n.family, skips_kinship), text.normalise(parts.initials(n.given))) for n in record.authors]
    return names or [(_sortable(record.title), "")], record.year or 0, _sortable(record.title)


def _initials(record: Record, others: Iterable[Record]) -> str:
    """The first author's initials, if another first author has the family name."""
    if not record.authors:
        return ""
    first = record.authors[0]
    mine = parts.initials(first.given).partition(",")[0]
    namesakes = (parts.initials(n.given) for other in others for n in other.authors[:1] if n.family == first.family)
    # "A." and "A. B." may be one person, whom two databases wrote differently.
    forms = ((text.normalise(mine), text.normalise(theirs)) for theirs in namesakes)
    return mine if any(not one.startswith(other) and not other.startswith(one) for one, other in forms) else ""


def _distinct_names(record: Record, others: Iterable[Record]) -> int:
    """How many authors a citation must name to differ from that of another team in the same year."""
    mine = [name.family for name in record.authors]
    needed = 1
    for other in others:
        theirs = [name.family for name in other.authors]
        alike = parts.date_of(other) == parts.date_of(record) and not _initials(record, [other])
        if min(len(mine), len(theirs)) > 2 and mine != theirs and alike:
            shared = next((at for at, pair in enumerate(zip(mine, theirs, strict=False)) if pair[0] != pair[1]), None)
            needed = max(needed, min(len(mine), len(theirs)) if shared is None else shared + 1)
    return needed


def _in_text(record: Record, named: int, conjunction: str) -> str:
    families, terms = [name.family for name in record.authors], parts.terms_of(record)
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
