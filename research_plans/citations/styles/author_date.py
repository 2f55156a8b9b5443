"""APA's citations and the order of its list, in which each work follows its own language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from discovery.values import LEGAL_TYPES, Record
from research_plans.citations.styles import laws, parts
from research_plans.citations.styles.bibliography import Bibliography, Setting
from research_plans.citations.styles.parts import ARABIC, Cited, Mention, Reference, Span
from research_plans.values import Study
from shamra import text


class AuthorDate(Bibliography):
    def __init__(self, studies: Sequence[Study], setting: Setting) -> None:
        super().__init__(in_alphabetical_order(studies, setting), setting)
        self.named = {key: _distinct_names(record, self.records.values()) for key, record in self.records.items()}
        self.initials = {key: _initials(record, self.records.values()) for key, record in self.records.items()}
        self.dates = {key: parts.date_of(record) for key, record in self.records.items()}
        self._add_year_letters()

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
        return parts.listed(" ", self.initials[key], in_text(self.records[key], self.named[key], conjunction))

    def _date(self, key: str) -> str:
        return parts.listed("/", str(self.records[key].original_year or ""), self.dates[key])

    def reference(self, study: Study) -> Reference:
        spans, date = list(self.entries[study.key]), f"({parts.date_of(study.record)}"
        for at, span in enumerate(spans):
            if date in span.text:
                spans[at] = replace(span, text=span.text.replace(date, f"({self.dates[study.key]}", 1))
                break
        return Reference(study, spans)

    def cite(self, mention: Mention, at: int | None = None, *, each_apart: bool = False) -> Cited:
        first = mention.keys[0]
        page = mention.place(self.records[mention.keys[-1]])
        if mention.narrative:
            date = parts.listed(parts.terms_of(self.records[first]).comma, self._date(first), page)
            return Cited(
                [Span(f"({date})", key=first)], [Span(mention.inflected(self._names(first, "and")), key=first)]
            )
        spans, previous, comma = [Span("(")], "", ""
        for key in (key for key in self.records if key in mention.keys):
            comma, names = parts.terms_of(self.records[key]).comma, self._names(key, "&")
            if names == previous:
                spans += [Span(comma), Span(self._date(key), key=key)]
            else:
                spans += [Span("؛ " if self.setting.language == "ar" else "; ")] if previous else []
                spans.append(Span(f"{names}{comma}{self._date(key)}", key=key))
            previous = names
        if page and len(mention.keys) == 1:
            return Cited([*spans[:-1], Span(f"{spans[-1].text}{comma}{page}", key=first), Span(")")])
        return Cited([*spans, Span(f") ({page})" if page else ")")])


def in_alphabetical_order(studies: Iterable[Study], setting: Setting) -> list[Study]:
    return sorted(studies, key=lambda study: (setting.is_foreign(study), _order(study.record, setting.skips_kinship)))


def _sortable(name: str, skips_kinship: bool = False) -> str:
    if skips_kinship:
        name = re.sub(r"^(?:[اإ]?بن|[أا]ب[وي]) ", "", name)
    # The article is removed before folding, which would make the إل of إلياس look like it.
    return "".join(text.words(re.sub(r"^(?:ال(?=\S\S)|(?:The|An?) )", "", name)))


def _order(record: Record, skips_kinship: bool) -> tuple[list[tuple[str, str]], float, str]:
    names = [(_sortable(n.family, skips_kinship), text.normalise(parts.initials(n))) for n in record.creators]
    title = _sortable(laws.short_name(record) if laws.is_arabic_law(record) else record.title)
    return names or [(title, "")], float("inf") if record.in_press else record.year or 0, title


def _initials(record: Record, others: Iterable[Record]) -> str:
    """The first author's initials, if another first author has the family name."""
    if not record.creators:
        return ""
    first = record.creators[0]
    mine = parts.initials(first)
    namesakes = (parts.initials(n) for other in others for n in other.creators[:1] if n.family == first.family)
    # "A." and "A. B." may be one person, whom two databases wrote differently.
    forms = ((text.normalise(mine), text.normalise(theirs)) for theirs in namesakes)
    return mine if any(not one.startswith(other) and not other.startswith(one) for one, other in forms) else ""


def _distinct_names(record: Record, others: Iterable[Record]) -> int:
    """How many authors a citation must name to differ from that of another team in the same year."""
    mine, needed = [name.family for name in record.creators], 1
    for other in others:
        theirs = [name.family for name in other.creators]
        alike = parts.date_of(other) == parts.date_of(record) and not _initials(record, [other])
        if min(len(mine), len(theirs)) > 2 and mine != theirs and alike:
            shared = next((at for at, pair in enumerate(zip(mine, theirs, strict=False)) if pair[0] != pair[1]), None)
            needed = max(needed, min(len(mine), len(theirs)) if shared is None else shared + 1)
    return needed


def in_text(record: Record, named: int = 1, conjunction: str = "and") -> str:
    """How a sentence names the work: by its authors, or else by its title."""
    terms = parts.terms_of(record)
    if record.type in LEGAL_TYPES:
        return laws.short_name(record) if terms is ARABIC else record.title
    if not (names := record.creators):
        short = " ".join(re.split("[:؟?]", record.title)[0].split()[:5]) or record.title
        return f"«{short}»" if terms is ARABIC else f"“{short}”"
    families = [parts.as_cited(name).family for name in names[: named + 1]]
    if len(names) - named >= 2 or parts.is_cut_short(record):  # "Et al." never stands for one person.
        if terms is ARABIC:
            return f"{' و'.join(families[:named])} {terms.et_al}"
        return f"{', '.join(families[:named])}{',' if named > 1 else ''} {terms.et_al}"
    if terms is ARABIC or len(families) == 1:
        return " و".join(families)
    return f"{', '.join(families[:-1])}{',' if len(families) > 2 else ''} {conjunction} {families[-1]}"
