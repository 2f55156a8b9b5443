"""Arabic works in the `footnotes` style: a first note, a later one, and the entry in the bibliography."""

import re
from collections.abc import Sequence

from discovery.values import LEGAL_TYPES, STANDALONE_TYPES, Name, Record
from research_plans.citations.styles import laws, parts
from research_plans.citations.styles.laws import WORDS, labelled, sentence
from research_plans.citations.styles.parts import ARABIC, Mention, Span, listed

MOST_NAMED = 3  # In a note. Of a larger team only the first is named.
MOST_LISTED = 20


def first_note(record: Record, mention: Mention) -> list[Span]:
    if record.type == "statute" and mention.label == "art." and mention.locator:
        return parts.joined([Span(f"{_place(mention)} {WORDS['of']} "), *laws.in_full(record)])
    if record.type in LEGAL_TYPES:
        return laws.in_full(record, _place(mention))
    return _in_full(record, _creators(record, MOST_NAMED), _place(mention))


def same_work(mention: Mention, *, same_place: bool) -> list[Span]:
    return sentence([WORDS["same_work"], "" if same_place else _place(mention)])


def earlier_work(record: Record, mention: Mention, words: str, others: Sequence[Record]) -> list[Span]:
    """`words` is the faculty's own wording, if it has one. The note must tell the work from the `others` cited."""
    words, place = words or WORDS["earlier_work"], _place(mention)
    if record.type in LEGAL_TYPES:
        name = laws.distinct_name(record, others)
        is_an_article = record.type == "statute" and mention.label == "art." and place
        return sentence([f"{place} {WORDS['of']} {name}", words] if is_an_article else [name, words, place])
    own = [other for other in others if other.creators[:1] == record.creators[:1]]
    title, volume = _shortened(record.title), ""
    if alike := [other for other in own if _shortened(other.title) == title]:  # Such as the volumes of one treatise.
        title, volume = record.title, labelled("part", record.volume)
        if any((other.title, other.volume) == (record.title, record.volume) for other in alike):
            volume = listed(ARABIC.comma, volume, parts.date_of(record))
    titled = _titled(record, [Span(title)]) if own or not record.creators else []
    return sentence([_people(record.creators, MOST_NAMED, parts.is_cut_short(record)), titled, volume, words, place])


def entry(record: Record) -> list[Span]:
    if record.type in LEGAL_TYPES:
        return parts.flagged(record, laws.entry(record))
    own_pages = Mention((), locator="" if _stands_alone(record) else record.pages.replace("-", "–"))
    names = _creators(record, MOST_LISTED, family_first=True)
    return parts.flagged(record, laws.with_stop(_in_full(record, names, _place(own_pages))))


def _place(mention: Mention) -> str:
    if mention.label == "p.":
        return labelled("pages" if mention.is_several else "page", mention.locator)
    return mention.place(Record("", language="ar"))


def _shortened(title: str) -> str:
    main = re.split("[:؟?]| [-–] ", title)[0].strip() or title
    return main if len(main.split()) <= 8 else " ".join(main.split()[:6]) + "…"


def _people(names: Sequence[Name], most: int, cut_short: bool, *, family_first: bool = False) -> str:
    written = [listed(" ", name.given, name.family) for name in names[: 1 if len(names) > most else most]]
    if family_first and names:
        written[0] = listed(ARABIC.comma, names[0].family, names[0].given) + "،" * (len(written) > 1)
    return listed(" ", " و".join(written), ARABIC.et_al * (cut_short or len(names) > most))


def _creators(record: Record, most: int, *, family_first: bool = False) -> str:
    names = _people(record.creators, most, parts.is_cut_short(record), family_first=family_first)
    if record.authors or not names:
        return names
    return f"{names} ({WORDS['editors'][2 if parts.is_cut_short(record) else min(len(record.editors), 3) - 1]})"


def _stands_alone(record: Record) -> bool:
    return record.type in STANDALONE_TYPES or not (record.venue or record.type == "webpage")


def _titled(record: Record, title: list[Span]) -> list[Span]:
    if _stands_alone(record):
        return [Span(span.text, not span.italic, script=span.script) for span in title]
    return [Span("«"), *title, Span("»")]


def _in_full(record: Record, names: str, pages: str) -> list[Span]:
    title = parts.joined(parts.title_spans(record))
    title[-1:] = [Span(span.text.rstrip("."), span.italic, script=span.script) for span in title[-1:]]
    accessed = labelled("accessed", laws.day_in(record.accessed)) if record.type == "webpage" else ""
    # An address is given only for what cannot be found without it.
    is_online = record.doi or record.type in ("webpage", "newspaper", "preprint", "dataset", "report", "")
    return sentence(
        [names, _titled(record, title), *_source(record), pages, laws.address(record) * bool(is_online), accessed]
    )


def _source(record: Record) -> list[str | list[Span]]:
    """All that stands between the title and the page."""
    year = ARABIC.in_press if record.in_press else laws.day_of(record.hijri_year or record.year) or WORDS["no_date"]
    venue, issuer = [Span(record.venue, italic=True)], record.publisher or record.venue
    editors, translators = (
        (names := _people(getattr(record, role), MOST_NAMED, role in record.cut_short)) and f"{word} {names}"
        for word, role in ((WORDS["editing"], "editors"), (ARABIC.translated, "translators"))
    )
    editors = "" if record.creators == record.editors else editors
    if record.type == "thesis":
        return [ARABIC.theses[record.degree], record.division, issuer, year]
    if record.type in ("report", "preprint", "dataset"):
        kind = listed(" ", record.genre or getattr(ARABIC, record.type), labelled("number", record.number))
        return [kind, translators, issuer, record.place, year]
    if record.type in ("webpage", "newspaper"):
        day = laws.day_of(record.hijri_year or record.year, record.month, record.day) or year
        return [venue, translators, labelled("issue", record.issue), day]
    if not _stands_alone(record) and record.type not in ("chapter", "conference"):
        number = "" if record.pages else record.article_number and f"{ARABIC.article_number} {record.article_number}"
        return [translators, venue, labelled("volume", record.volume), labelled("issue", record.issue), year, number]
    within = [] if _stands_alone(record) else [Span(f"{WORDS['within']} "), *venue]
    edition = labelled("edition", record.edition) if record.edition.isdecimal() else record.edition
    is_a_book = record.type in ("book", "chapter")
    publisher = (issuer if _stands_alone(record) else record.publisher) or WORDS["no_publisher"] * is_a_book
    original = labelled("original", laws.day_of(record.original_year))
    imprint = publisher, record.place or WORDS["no_place"] * is_a_book, listed(" ", year, original and f"({original})")
    return [
        within,
        editors,
        translators,
        labelled("part", record.volume),
        "" if record.edition == "1" else edition,
        *imprint,
    ]
