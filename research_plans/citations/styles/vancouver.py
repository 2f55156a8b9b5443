"""A reference in Vancouver style, as NLM's Citing Medicine sets it out."""

import re

from discovery.values import Name, Record
from research_plans.citations.styles import parts
from research_plans.citations.styles.parts import ARABIC, Span, Terms, listed, sentence
from shamra import text

MOST_AUTHORS = 6
_THESES = {"": "thesis", "masters": "master's thesis", "doctoral": "dissertation"}


def entry(record: Record) -> list[Span]:
    terms = parts.terms_of(record)
    arabic = terms is ARABIC
    date = parts.date_of(record) if record.year or arabic else "[date unknown]"
    kind = {"thesis": (terms.theses if arabic else _THESES)[record.degree], "preprint": terms.preprint.lower()}
    title = f"{record.title.removesuffix('.')} [{kind[record.type]}]" if record.type in kind else record.title
    written = sentence(_authors(record, terms)) + sentence(title)
    semicolon = "؛ " if arabic else "; "
    if parts.stands_alone(record):
        written += sentence(listed(semicolon, parts.issuer(record), date))
    elif parts.is_in_a_book(record):
        written += sentence(f"{terms.within}: {parts.venue_of(record)}")
        written += sentence(listed(semicolon, record.publisher, date))
        written += sentence(record.pages and f"{terms.page} {_pages(record)}")
    else:
        number = record.volume + (record.issue and f"({record.issue})")
        # Without spaces, an Arabic line would turn the figures round.
        dated = listed(semicolon if arabic else ";" if record.volume else "", date, number)
        written += sentence(parts.venue_of(record)) + sentence(listed(": " if arabic else ":", dated, _pages(record)))
    if record.doi:
        address = [Span(" doi:"), Span(record.doi, link=record.link)]
    else:
        address = [Span(f" {terms.available}{'' if arabic else ' from'}: "), Span(record.link, link=record.link)]
    return parts.finished(record, [Span(written)], address)


def _authors(record: Record, terms: Terms) -> str:
    more = [terms.et_al] if len(record.authors) > MOST_AUTHORS else []
    return terms.comma.join([*map(_name, record.authors[:MOST_AUTHORS]), *more])


def _name(name: Name) -> str:
    if text.is_arabic(name.given):
        return f"{name.family} {name.given}"
    initials, _comma, suffix = parts.initials(name.given).partition(", ")
    return listed(" ", name.family, re.sub(r"[-. ]", "", initials), suffix.rstrip("."))


def _pages(record: Record) -> str:
    """123–9 for 123–129."""
    pages = parts.pages_of(record)
    if record.language == "ar" or not (ends := re.fullmatch(r"([A-Za-z]*)(\d+)–\1(\d+)", pages)):
        return pages
    letters, first, last = ends.groups()
    if len(first) != len(last):
        return pages
    differs = next((at for at in range(len(first)) if first[at] != last[at]), None)
    return f"{letters}{first}" + ("" if differs is None else f"–{last[differs:]}")
