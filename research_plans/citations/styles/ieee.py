"""A reference in IEEE style."""

from discovery.values import Name, Record
from research_plans.citations.styles import parts
from research_plans.citations.styles.parts import ARABIC, Span, Terms, listed, sentence, stop

MOST_AUTHORS = 6
_THESES = {"": "Thesis", "masters": "M.S. thesis", "doctoral": "Ph.D. dissertation"}


def entry(record: Record) -> list[Span]:
    terms, date = parts.terms_of(record), parts.date_of(record)
    spans = [*_authors(record, terms), Span(terms.comma)] if record.authors else []
    volume = record.volume and f"{terms.volume} {record.volume}"
    issue = record.issue and f"{terms.issue} {record.issue}"
    pages, comma = parts.labelled_pages(record), terms.comma
    if record.type == "book":
        spans += [Span(record.title, True), Span(f"{stop(record.title)} ")]
        rest = listed(comma, parts.issuer(record), date)
    elif parts.stands_alone(record):
        thesis = (terms.theses if terms is ARABIC else _THESES)[record.degree]
        kind = {"thesis": thesis, "preprint": terms.preprint.lower()}.get(record.type, "")
        spans.append(_quoted(record, terms))
        rest = listed(comma, kind, parts.issuer(record), date)
    elif record.type in ("chapter", "conference"):
        spans += [_quoted(record, terms), Span(f"{terms.within.lower()} "), Span(parts.venue_of(record), True)]
        rest = comma + listed(comma, volume, record.publisher, date, pages)
    else:
        spans += [_quoted(record, terms), Span(parts.venue_of(record), True)]
        rest = comma + listed(comma, volume, issue, pages, date)
    if record.doi:
        address = [Span(" doi: "), Span(record.doi, link=record.link), Span(".")]
    else:
        address = [Span(f"{sentence('' if terms is ARABIC else '[Online]')} {terms.available}: ")]
        address.append(Span(record.link, link=record.link))
    in_a_journal = not parts.stands_alone(record) and record.type not in ("chapter", "conference")
    runs_on = record.doi and in_a_journal and not (record.retracted or record.fictional)
    return parts.finished(record, [*spans, Span(rest + (comma.strip() if runs_on else stop(rest)))], address)


def _quoted(record: Record, terms: Terms) -> Span:
    title = record.title.removesuffix(".")
    if terms is ARABIC:
        return Span(f"«{title}»، ")
    return Span(f"“{title.translate(str.maketrans('“”', '‘’'))}{',' if stop(title) else ''}” ")


def _authors(record: Record, terms: Terms) -> list[Span]:
    names = list(map(_name, record.authors))
    if len(names) > MOST_AUTHORS:
        return [Span(f"{names[0]} "), Span(terms.et_al, italic=terms is not ARABIC)]
    if terms is ARABIC or len(names) < 3:
        return [Span((" و" if terms is ARABIC else " and ").join(names))]
    return [Span(f"{', '.join(names[:-1])}, and {names[-1]}")]


def _name(name: Name) -> str:
    initials, _comma, suffix = parts.initials(name.given).partition(", ")
    return listed(" ", initials, name.family, suffix)
