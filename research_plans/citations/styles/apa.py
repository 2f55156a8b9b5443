"""A reference in APA 7."""

from collections.abc import Sequence

from discovery.values import Name, Record
from research_plans.citations.styles import parts
from research_plans.citations.styles.parts import ARABIC, Span, Terms, listed, sentence, stop


def entry(record: Record, date: str) -> list[Span]:
    """`date` carries the letter that tells one author's works of a year apart."""
    terms, alone = parts.terms_of(record), parts.stands_alone(record)
    note, source = _description(record, terms)
    title = [Span(record.title, alone), Span(f" [{note}]." if note else stop(record.title))]
    if record.authors:
        spans = [Span(f"{sentence(_authors(record.authors, terms))} ({date}). "), *title]
    else:
        spans = [*title, Span(f" ({date}).")]
    spans += [Span(sentence(source))] if alone else _container(record, terms)
    return parts.finished(record, spans, [Span(" "), Span(record.link, link=record.link)])


def _description(record: Record, terms: Terms) -> tuple[str, str]:
    """What goes in brackets after the title, and who issued the work."""
    source = parts.issuer(record)
    if record.type != "thesis":
        is_the_author = [name.family for name in record.authors] == [source]
        return terms.preprint if record.type == "preprint" else "", "" if is_the_author else source
    kind = terms.theses[record.degree]
    if record.link:
        return listed(terms.comma, kind, source), ""
    return f"{kind} غير منشورة" if terms is ARABIC else f"Unpublished {kind.lower()}", source


def _authors(authors: Sequence[Name], terms: Terms) -> str:
    names = [listed(terms.comma, name.family, parts.initials(name.given)) for name in authors]
    if len(names) > 20:
        return f"{terms.comma.join(names[:19])}{terms.comma}. . . {names[-1]}"
    if terms is ARABIC or len(names) == 1:
        return "، و".join(names)
    only_groups = len(names) == 2 and not any(name.given for name in authors)
    return f"{', '.join(names[:-1])}{'' if only_groups else ','} & {names[-1]}"


def _container(record: Record, terms: Terms) -> list[Span]:
    venue = parts.venue_of(record)
    if parts.is_in_a_book(record):
        volume = record.volume and f"{terms.volume.capitalize()} {record.volume}"
        place = listed(terms.comma, volume, parts.labelled_pages(record))
        ending = (f" ({place})." if place else stop(venue)) + sentence(record.publisher)
        return [Span(f" {terms.within} "), Span(venue, True), Span(ending)]
    italic = listed(terms.comma, venue, record.volume)
    issue = f"{'' if record.volume else terms.comma}({record.issue})" if record.issue else ""
    rest = issue + (f"{terms.comma}{parts.pages_of(record)}" if record.pages else "")
    return [Span(" "), Span(italic, True), Span(rest + stop(italic + rest))]
