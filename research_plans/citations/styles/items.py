"""A record as the CSL engine gets it: with the words that a style can only print if the record supplies them."""

import re
from dataclasses import replace
from typing import Any

from discovery.values import LEGAL_TYPES, STANDALONE_TYPES, Name, Record, csl_item
from research_plans.citations.styles import disguises, laws, parts
from research_plans.citations.styles.parts import ARABIC, Span, listed
from shamra import text

OWN_STYLES = ("apa", "ieee", "vancouver")  # Their citations are Shamra's work, and only their entries the engine's.
MOST_NAMES = 100  # A longer list ends in "et al.", or in APA with its last name.
_NOT_CITED = ("id", "URL", "abstract", "keyword", "note", "custom", "status", "division", "available-date")
_TEXTS = ("container-title", "publisher", "publisher-place", "genre", "authority", "edition", "number", "issue")
_DATED = ("webpage", "newspaper", *LEGAL_TYPES)  # Other kinds are cited by their year alone.
_PUBLIC_LAW = re.compile(r"en \d{2,3}-\d{1,4}")  # Styles call any other statute's number one of the United States' too.
_THESES = {
    "ieee": {"": "Thesis", "masters": "M.S. thesis", "doctoral": "Ph.D. dissertation"},
    "vancouver": {"": "thesis", "masters": "master's thesis", "doctoral": "dissertation"},
}
_NLM_SUFFIXES = {"II": "2nd", "III": "3rd", "IV": "4th", "V": "5th", "Jr.": "Jr", "Sr.": "Sr"}


def item_of(record: Record, style: str, *, skips_kinship: bool = False) -> dict[str, Any]:
    arabic, cited = record.language == "ar", _as_cited(record, style)
    item = {name: value for name, value in csl_item(cited, 0).items() if name not in _NOT_CITED}
    signs = "<>" + "\"'" * (style in OWN_STYLES) + ",;" * arabic

    def disguised(written: str) -> str:
        return disguises.of_signs(disguises.of_arabic_words(written) if arabic else written, signs)

    item |= {name: disguised(item[name]) for name in _TEXTS if name in item}
    item["title"] = "".join(_tagged(replace(span, text=disguised(span.text))) for span in parts.title_spans(cited))
    if cited.number:  # It is a name, in which 110-5 is no range.
        item["number"] = disguises.of_signs(item["number"], "-")
    for name in (name for role in ("author", "editor", "translator") for name in item.get(role, ())):
        name |= {part: disguises.of_signs(written, signs) for part, written in name.items()}
        if not arabic and text.is_arabic(name.get("given", "")):  # It has no initials.
            name["given"] = disguises.of_a_whole_name(name["given"])
        elif name.get("literal") == "آخرون":
            name["literal"] = "others"  # The engine's word for a list that is cut short.
    if arabic:
        first: dict[str, str] = next(iter(item.get("author") or item.get("editor") or ()), {})
        for holder, part in ((first, "family"), (first, "literal"), (item, "title")):
            holder |= {part: disguises.of_the_article(holder[part], skips_kinship)} if part in holder else {}
    if record.type == "dataset" and "edition" in item:
        item["version"] = item.pop("edition")
    if date := _literal_date(record, style):
        item["issued"] = {"literal": date}
    return item | ({"DOI": disguises.DOI} if record.doi else {"URL": disguises.URL} if record.link else {})


def _tagged(span: Span) -> str:
    written = f"<{span.script}>{span.text}</{span.script}>" if span.script else span.text
    return f"<i>{written}</i>" if span.italic else written


def _as_cited(record: Record, style: str) -> Record:
    if laws.is_arabic_law(record):  # laws.py words its entry. This gives its place.
        return Record(laws.short_name(record), year=record.year, type="book", language="ar")
    if record.type == "statute" and record.number and not _PUBLIC_LAW.fullmatch(f"{record.language} {record.number}"):
        title = (
            record.title
            if record.number in record.title
            else f"{record.title}, {'No. ' * record.number[0].isdigit()}{record.number}"
        )
        record = replace(record, title=title, title_markup="", number="")
    kind, venue = _kind(record, style), parts.venue_of(record)
    stands_alone = kind in STANDALONE_TYPES
    publisher = record.publisher or (venue if stands_alone else "")
    if kind == "thesis":
        publisher = listed(parts.terms_of(record).comma, record.division, publisher)
    is_the_author = style == "apa" and [name.family for name in record.authors] == [publisher]
    edition = "" if record.edition == "1" else record.edition
    people: dict[str, Any] = {
        role: _names(getattr(record, role), style) for role in ("authors", "editors", "translators")
    }
    return replace(
        record,
        **people,
        cut_short=(*record.cut_short, *["authors"] * (len(record.authors) > MOST_NAMES and style != "apa")),
        type=kind,
        venue="" if stands_alone else venue,
        publisher="" if kind == "article" or is_the_author else publisher,
        place="" if kind in ("article", "thesis") else record.place,
        genre=_genre(record, style),
        number=_number(record, style),
        edition=f"ط. {edition}" if record.language == "ar" and edition.isdecimal() else edition,
        month=record.month if kind in _DATED and not record.hijri_year else None,
        accessed=record.accessed if kind == "webpage" else "",
        article_number="" if record.pages else record.article_number,
        pages="" if stands_alone else re.sub(r"\s*[-–]+\s*", "-", record.pages),
    )


def _kind(record: Record, style: str) -> str:
    """Proceedings that have a volume are cited as a journal is, and others as a book."""
    if record.type in ("", "article", "chapter", "conference") and not record.venue:
        return "book"
    if record.type == "preprint" and style == "ieee":  # Only for a report does it say what the work is.
        return "report"
    if record.type == "conference" and style != "ieee":
        return "article" if record.volume and not record.editors else "chapter"
    return record.type or "article"


def _genre(record: Record, style: str) -> str:
    terms = parts.terms_of(record)
    if record.type == "thesis":
        kind = (terms.theses if terms is ARABIC else _THESES.get(style, terms.theses))[record.degree]
        return terms.unpublished.format(kind.lower()) if style == "apa" and not record.link else kind
    if record.type == "preprint":
        return terms.preprint.lower() if style in _THESES else terms.preprint
    if record.type == "dataset" and style == "vancouver":
        return record.genre or terms.dataset.lower()
    return record.genre or (terms.report if record.type == "report" and record.number and style != "vancouver" else "")


def _number(record: Record, style: str) -> str:
    """APA's style labels a report's number only if it is a plain figure."""
    if style != "apa" or record.type != "report" or not record.number or re.search(r"\bNo\b|رقم", record.number):
        return record.number
    return f"{'رقم' if record.language == 'ar' else 'No.'} {record.number}"


def _names(names: tuple[Name, ...], style: str) -> tuple[Name, ...]:
    cited = list(map(parts.as_cited, (*names[:MOST_NAMES], *(names[MOST_NAMES:][-1:] if style == "apa" else ()))))
    if style in OWN_STYLES:  # The engine would make "B." of Bo-yu.
        cited = [replace(name, given=parts.initials(name)) for name in cited]
    if style == "vancouver":
        cited = [Name(n.family, n.given.replace(".-", ". "), _NLM_SUFFIXES.get(n.suffix, "")) for n in cited]
    return tuple(cited)


def _literal_date(record: Record, style: str) -> str:
    if style == "vancouver" and record.language != "ar" and (record.in_press or not record.year):
        return listed(" ", "Forthcoming", str(record.year or "")) if record.in_press else "[date unknown]"
    return (
        parts.date_of(record) if record.in_press or record.hijri_year or (style in _THESES and not record.year) else ""
    )
