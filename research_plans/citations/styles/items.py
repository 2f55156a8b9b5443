"""A record as the CSL engine gets it: with the words that a style can only print if the record supplies them.

The engine recases, curls and encodes what it is given, and knows only Latin punctuation. So whatever must come
through unchanged travels in a disguise, which `undisguised` takes off.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from discovery.values import LEGAL_TYPES, Name, Record, csl_item
from research_plans.citations.styles import laws, parts
from research_plans.citations.styles.adapting import AND
from research_plans.citations.styles.parts import ARABIC, Span, listed
from shamra import text

OWN_STYLES = ("apa", "ieee", "vancouver")  # Their citations are Shamra's work, and only their entries the engine's.
MOST_NAMES = 100  # No style lists more, though APA names the last as well.
_DOI, _URL = "10.0/\ue101", "https://\ue102"
_LINK = re.compile("((?:https?://(?:dx\\.)?doi\\.org/)?10\\.0/\ue101|(?:https://)?\ue102)", re.IGNORECASE)
# An apostrophe and a space are disguised as letters, so that "children's" and عبد الله each pass for one word.
_DISGUISES = {"<": "\ue103", ">": "\ue104", '"': "\ue105", "'": "\ua78c", ",": "\ue106", ";": "\ue107"}
_DISGUISES |= {"-": "\ue108", " ": "\ua78f"}
_WHOLE = "\ua7f7"  # Ends a given name that is not to get an initial's full stop.
# Variation selectors count for nothing in sorting, so they stand for the ال and the ابن that an Arabic list ignores.
_UNSORTED = {letter: chr(0xE0100 + at) for at, letter in enumerate("الإأبنوي ")}
_REVEALED = str.maketrans({mask: sign for sign, mask in (*_DISGUISES.items(), *_UNSORTED.items())} | {"\ua78b": "'"})
_NOT_CITED = ("abstract", "keyword", "note", "custom", "status", "division", "available-date")
_TEXTS = ("title", "container-title", "publisher", "publisher-place", "genre", "authority", "edition", "number")
_DATED = ("webpage", "newspaper", *LEGAL_TYPES)  # Other kinds are cited by their year alone.
_MONTH = re.compile(rf"({'|'.join(parts.ARABIC_WORDS['notes']['months'])})(?: (\d\d?)\b)?(?:[,،](?= \d{{4}}))?")
_YEAR_LETTER = re.compile(r"(?:(?<=\b\d{4})|(?<=هـ)|(?<=د\.ت)|(?<=النشر)|(?<=[ـتر]-)|^(?=.$))[a-z]\b")
_PUBLIC_LAW = re.compile(r"en \d{2,3}-\d{1,4}")  # Styles call any other statute's number one of the United States' too.
_THESES = {
    "ieee": {"": "Thesis", "masters": "M.S. thesis", "doctoral": "Ph.D. dissertation"},
    "vancouver": {"": "thesis", "masters": "master's thesis", "doctoral": "dissertation"},
}
_NLM_SUFFIXES = {"II": "2nd", "III": "3rd", "IV": "4th", "V": "5th", "Jr.": "Jr", "Sr.": "Sr"}


def item_of(record: Record, style: str, *, skips_kinship: bool = False) -> dict[str, Any]:
    arabic, cited = record.language == "ar", _as_cited(record, style)
    item = {name: value for name, value in csl_item(cited, 0).items() if name not in (*_NOT_CITED, "id")}
    signs = "<>" + "\"'" * (style in OWN_STYLES) + ",;" * arabic
    disguise = str.maketrans({sign: _DISGUISES[sign] for sign in signs})
    item |= {name: item[name].translate(disguise) for name in (*_TEXTS, "volume", "issue") if name in item}
    if cited.number:  # It is a name, in which 110-5 is no range.
        item["number"] = item["number"].replace("-", _DISGUISES["-"])
    if cited.title_markup:
        item["title"] = "".join(
            _tagged(replace(span, text=span.text.translate(disguise))) for span in parts.title_spans(cited)
        )
    for role in ("author", "editor", "translator"):
        for name in item.get(role, ()):
            name |= {part: written.translate(disguise) for part, written in name.items()}
            if not arabic and text.is_arabic(given := name.get("given", "")):  # It has no initials.
                name["given"] = given.replace(" ", _DISGUISES[" "]) + _WHOLE
            elif arabic and style in OWN_STYLES and "given" in name:
                name["given"] = parts.initials(Name("", name["given"]))
            if name.get("literal") == "آخرون":
                name["literal"] = "others"  # The engine's word for a list that is cut short.
    if arabic:
        first: dict[str, str] = next(iter(item.get("author") or item.get("editor") or ()), {})
        for holder, part in ((first, "family"), (first, "literal"), (item, "title")):
            holder |= {part: _sorting_past_the_article(holder[part], skips_kinship)} if part in holder else {}
    if record.type == "dataset" and "edition" in item:
        item["version"] = item.pop("edition")
    if date := _literal_date(record, style):
        item["issued"] = {"literal": date}
    item |= {"DOI": _DOI} if record.doi else {"URL": _URL} if record.link else {}
    return {name: value for name, value in item.items() if not (name == "URL" and record.doi)}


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
    stands_alone = kind in ("thesis", "book", "report", "preprint", "dataset")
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
    cited = map(parts.as_cited, names if len(names) <= MOST_NAMES else (*names[: MOST_NAMES - 1], names[-1]))
    return tuple(replace(n, suffix=_NLM_SUFFIXES.get(n.suffix, "")) if style == "vancouver" else n for n in cited)


def _literal_date(record: Record, style: str) -> str:
    if style == "vancouver" and record.language != "ar" and (record.in_press or not record.year):
        return listed(" ", "Forthcoming", str(record.year or "")) if record.in_press else "[date unknown]"
    return (
        parts.date_of(record) if record.in_press or record.hijri_year or (style in _THESES and not record.year) else ""
    )


def _sorting_past_the_article(name: str, skips_kinship: bool) -> str:
    ignored = ("(?:[اإ]?بن |[أا]ب[وي] )?" if skips_kinship else "") + r"(?:ال(?=\S\S))?"
    return re.sub(f"^{ignored}", lambda found: "".join(map(_UNSORTED.__getitem__, found[0])), name)


def undisguised(spans: list[Span], record: Record, *, arabic: bool) -> list[Span]:
    """The engine's output with the record's own signs and links, and with Arabic punctuation if it is `arabic`."""

    def pieces(span: Span) -> Iterator[Span]:
        for at, piece in enumerate(_LINK.split(span.text)):
            if at % 2:
                yield replace(span, text=record.doi if piece == _DOI else record.link, link=record.link)
            else:
                piece = re.sub(rf"{_WHOLE}(?:\.(?! \(|$))?", "", piece)
                yield replace(span, text=(_with_arabic_signs(piece) if arabic else piece).translate(_REVEALED))

    return parts.joined(piece for span in parts.joined(spans) for piece in pieces(span))


def _with_arabic_signs(written: str) -> str:
    # Without a space after each sign, an Arabic line would turn "12(3):45" round.
    spaced = re.sub(r"(?<=[,;])(?=[\d(])|(?<=[\d)]:)(?=\d)", " ", re.sub(f"{AND} ?", "و", written))
    lettered = _YEAR_LETTER.sub(lambda letter: ARABIC.letters[ord(letter[0]) - ord("a")], spaced)
    return _MONTH.sub(lambda date: listed(" ", date[2], date[1]), lettered).replace(",", "،").replace(";", "؛")
