"""Turns the fields that a reader found into a Record: the one place where imported values are cleaned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from discovery.formats import details, notes, roles, vocabulary
from discovery.formats.errors import BadRecord
from discovery.formats.files import has_bad_bytes
from discovery.records import dates, fields, inline, limits
from discovery.records.name_lists import is_cut_short, parse_names
from discovery.records.names import Name, name_of
from discovery.records.record import LEGAL_TYPES, ROLES, Record, title_says_retracted
from shamra import text

_UNKNOWN = {"", "n/a", "na", "#n/a", "nan", "null", "none", "unknown", "-", "--", "—", "لا يوجد", "غير معروف"}
_NO_ABSTRACT = re.compile(r"\[?(?:no abstract(?: is)? available|abstract not available)[.\]]*", re.IGNORECASE)


@dataclass
class Entry:
    """A record as its file gives it. `values` holds text under the names of Record's fields."""

    values: dict[str, str]
    authors: list[str | Name] = field(default_factory=list)  # Or all in one text, as `values["authors"]`.
    keywords: list[str] = field(default_factory=list)
    notes: str = ""
    editors: list[str | Name] = field(default_factory=list)
    translators: list[str | Name] = field(default_factory=list)
    faults: list[BadRecord] = field(default_factory=list)  # Import errors despite which the record is kept.
    ignored: list[str] = field(default_factory=list)  # The headings of the columns that were not read.


Entries = Iterator[tuple[int | None, Entry | BadRecord]]


def to_record(entry: Entry) -> Record:
    """Raises BadRecord. An unreadable or overlong field is dropped or cut, and reported in `entry.faults`."""
    people = map(str, (*entry.authors, *entry.editors, *entry.translators))
    if has_bad_bytes(" ".join([*entry.values.values(), *people, *entry.keywords])):
        raise BadRecord("bad_bytes")
    noted = notes.read(entry.notes or entry.values.get("notes", ""))
    given = noted | {name: value for name, value in entry.values.items() if value}
    given.setdefault("year", given.get("date", ""))

    def known(name: str) -> str:
        if name not in given:
            return ""
        value = inline.plain_text(given[name])
        return "" if value.lower() in _UNKNOWN else value

    def drop(name: str) -> None:
        entry.faults.append(BadRecord("field_dropped", field=name, value=known(name)))

    kind = vocabulary.work_type(noted.get("type") or known("type"))
    if kind in LEGAL_TYPES and text.is_arabic(known("type")) and known("type") not in ("تشريع", "حكم قضائي"):
        given.setdefault("genre", known("type"))  # Such as قرار وزاري.
    marked = _with_subtitle(given.get("title", ""), given.get("subtitle", ""))
    title, abstract = _title(marked or details.legal_title(kind, known)), known("abstract")
    other_title, other_abstract = known("other_title"), known("other_abstract")
    abstract = "" if _NO_ABSTRACT.fullmatch(abstract) else abstract
    year, hijri_year = dates.years(f"{known('year')} / {known('hijri_year')}")
    if known("year") and not year and not dates.UNDATED.search(known("year")) and not details.is_in_press(known):
        drop("year")
    citations = re.sub(r"[,.٬ '’](?=\d{3}\b)|[.,]0{1,2}$", "", text.western_digits(known("citations")))
    if citations and not re.fullmatch(r"[0-9]{1,9}", citations):
        citations = ""
        drop("citations")
    url = fields.web_address(given.get("url", "")) or fields.address_among(given.get("url", ""))
    doi = fields.bare_doi(given["doi"]) if known("doi") else ""
    if known("doi") and not doi:
        drop("doi")
    degree = vocabulary.degree(known("thesis degree") or known("degree") or known("genre") or known("type"))
    record = Record(
        title=title,
        abstract=abstract or other_abstract,  # A plan reads `abstract`, so a lone one goes there in any language.
        other_title="" if other_title == title else other_title,
        other_abstract=other_abstract if abstract and abstract != other_abstract else "",
        title_markup=_markup(title, given.get("title_markup") or marked),
        year=year,
        hijri_year=hijri_year,
        type=kind,
        degree=degree if kind == "thesis" else "",
        venue=known("venue"),
        volume=text.western_digits(known("volume")),
        issue=text.western_digits(known("issue")),
        pages=fields.page_range(text.western_digits(known("pages"))),
        publisher=known("publisher"),
        doi=doi or (fields.bare_doi(url) if re.match(r"https?://(?:dx\.|www\.)?doi\.org/", url, re.I) else ""),
        url=url,
        language=vocabulary.language(known("language"), title, abstract),
        keywords=_keywords(entry.keywords),
        citations=int(citations) if citations else None,
        retracted=_is_true(known("retracted")) or title_says_retracted(title),
        fictional=_is_true(known("fictional")),
        source_id=text.one_line(given.get("source_id", "")),
        **_people(entry, given, kind, known("publisher")),
    )
    record, cut = limits.held(details.added(record, known, drop))
    entry.faults += map(_too_long, cut)
    return record


def _too_long(name: str) -> BadRecord:
    if name in ("abstract", "authors"):
        return BadRecord(f"long_{name}", field=name)
    code = "long_field_dropped" if name in limits.WHOLE_OR_NOTHING else "long_field"
    return BadRecord(code, field=name, limit=f"{limits.LONGEST[name]:,}")


def _with_subtitle(title: str, subtitle: str) -> str:
    if not text.WORD.search(subtitle) or text.normalise(subtitle) in text.normalise(title):
        return title
    title = title.rstrip(": ")
    return f"{title}{'' if title.endswith(('?', '!', '؟')) else ':'} {subtitle}" if title else subtitle


def _markup(title: str, marked: str) -> str:
    markup = inline.kept_markup(marked)
    return markup if markup and inline.plain_text(markup) == title else ""


def _title(written: str) -> str:
    title = inline.plain_text(written)
    if "??" in title and title.count("?") > len(title) / 2:
        raise BadRecord("lost_letters")
    if not text.WORD.search(title):
        raise BadRecord("no_title")
    if len(title) > limits.LONGEST["title"]:
        raise BadRecord("long_title")
    return title


def _people(entry: Entry, given: dict[str, str], kind: str, publisher: str) -> dict[str, Any]:
    """Each role's names, and which of the lists are cut short."""
    people: dict[str, list[Name]] = {role: [] for role in ROLES}
    cut_short = set(re.findall(r"\w+", given.get("cut_short", "")))
    for role in ROLES:
        cell = [(given[role], True)] if role in given else []
        for written, in_a_cell in [*((one, False) for one in getattr(entry, role)), *cell]:
            for names, its_role in roles.named_in(written, role):
                people[its_role] += filter(_is_a_name, _names(names, in_a_cell, publisher))
                cut_short |= {its_role} if is_cut_short(str(names).strip().replace("\n", ";")) else set()
    if people["authors"] and kind in ("article", "newspaper", "thesis"):
        people["editors"] = []  # A journal's handling editor or a supervisor, whom no style names.
    if kind not in ("book", "chapter"):  # For other kinds, reference managers keep sponsors and counsel there.
        people["translators"] = [
            name for name in people["translators"] if name.given and kind not in ("dataset", "ruling")
        ]
    cut = tuple(role for role in ROLES if role in cut_short and people[role])
    return {role: tuple(names) for role, names in people.items()} | {"cut_short": cut}


def _names(author: str | Name, in_a_cell: bool, publisher: str) -> list[Name]:
    if isinstance(author, Name):
        return [name_of(*map(inline.without_tags, (author.family, author.given, author.suffix)))]
    written = inline.without_tags(author.strip().replace("\n", ";"))
    if written == publisher and "," not in written:  # Whoever publishes their own work is a group.
        return [name_of(written)]
    return parse_names(written, in_a_cell=in_a_cell)


def _is_a_name(name: Name) -> bool:
    return bool(text.WORD.search(str(name))) and (bool(name.given) or name.family.lower() not in _UNKNOWN)


def _keywords(written: list[str]) -> tuple[str, ...]:
    pieces = re.split("[;؛]", inline.plain_text(";".join(written).replace("\n", ";")))
    return tuple(dict.fromkeys(word for piece in pieces if (word := piece.strip()).lower() not in _UNKNOWN))


def _is_true(value: str) -> bool:
    return value.lower() in ("true", "yes", "y", "1", "نعم")
