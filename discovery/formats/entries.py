"""Turns the fields that a reader found into a Record: the one place where imported values are cleaned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from discovery.formats import vocabulary
from discovery.formats.errors import BadRecord
from discovery.formats.files import has_bad_bytes
from discovery.records import fields, limits
from discovery.records.names import Name, name_of, parse_names
from discovery.records.record import Record, title_says_retracted
from shamra import text

_UNKNOWN = {"", "n/a", "na", "#n/a", "nan", "null", "none", "unknown", "-", "--", "—", "لا يوجد", "غير معروف"}
_UNDATED = re.compile(r"n\.? ?d\.?|in press|forthcoming|submitted|to appear|د\.? ?ت\.?|قيد النشر|بدون تاريخ", re.I)
_NO_ABSTRACT = re.compile(r"\[?(?:no abstract(?: is)? available|abstract not available)[.\]]*", re.IGNORECASE)
_NOTE = re.compile(
    r"\b(cited by|times cited|hijri year|retracted|fictional|work type|thesis degree)(?:: *| +(?=\d))(\w+(?:,\d{3})*)",
    re.IGNORECASE,
)
_NOTED = {"cited by": "citations", "times cited": "citations", "hijri year": "hijri_year", "work type": "type"}


@dataclass
class Entry:
    """A record as its file gives it. `values` holds text under the names of Record's fields."""

    values: dict[str, str]
    authors: list[str | Name] = field(default_factory=list)  # Or all in one text, as `values["authors"]`.
    keywords: list[str] = field(default_factory=list)
    notes: str = ""
    faults: list[BadRecord] = field(default_factory=list)  # Import errors despite which the record is kept.
    ignored: list[str] = field(default_factory=list)  # The headings of the columns that were not read.


Entries = Iterator[tuple[int | None, Entry | BadRecord]]


def notes_for(record: Record) -> list[str]:
    """Notes that carry the facts for which a format has no field. `to_record` reads them back."""
    facts = {
        "Cited by": record.citations,
        "Hijri year": record.hijri_year,
        "Retracted": "yes" if record.retracted else None,
        "Fictional": "yes" if record.fictional else None,
        # Written even when unknown, since each of BibTeX's thesis types implies a degree.
        "Thesis degree": (record.degree or "unstated") if record.type == "thesis" else None,
        "Work type": "preprint" if record.type == "preprint" else None,
    }
    return [f"{label}: {value}" for label, value in facts.items() if value is not None]


def to_record(entry: Entry) -> Record:
    """Raises BadRecord. An unreadable or overlong field is dropped or cut, and reported in `entry.faults`."""
    if has_bad_bytes(" ".join([*entry.values.values(), *map(str, entry.authors), *entry.keywords])):
        raise BadRecord("bad_bytes")
    noted = {_NOTED.get(label.lower(), label.lower()): value for label, value in _NOTE.findall(entry.notes[:20_000])}
    given = noted | {name: value for name, value in entry.values.items() if value}

    def known(name: str) -> str:
        value = fields.plain_text(given[name]) if name in given else ""
        return "" if value.lower() in _UNKNOWN else value

    def drop(name: str) -> None:
        entry.faults.append(BadRecord("field_dropped", field=name, value=known(name)))

    title, abstract = _title(given.get("title", "")), known("abstract")
    other_title, other_abstract = known("other_title"), known("other_abstract")
    abstract = "" if _NO_ABSTRACT.fullmatch(abstract) else abstract
    year, hijri_year = fields.years(f"{known('year')} / {known('hijri_year')}")
    if known("year") and not year and not _UNDATED.search(known("year")):
        drop("year")
    citations = re.sub(r"[,.٬ '’](?=\d{3}\b)|[.,]0{1,2}$", "", text.western_digits(known("citations")))
    if citations and not re.fullmatch(r"[0-9]{1,9}", citations):
        citations = ""
        drop("citations")
    url = fields.web_address(given.get("url", ""))
    doi = fields.bare_doi(given["doi"]) if known("doi") else ""
    if known("doi") and not doi:
        drop("doi")
    authors = [name for author in entry.authors for name in _names(author)]
    authors += _names(given["authors"], in_a_cell=True) if "authors" in given else []
    kind = vocabulary.work_type(noted.get("type") or known("type"))
    degree = vocabulary.degree(known("thesis degree") or known("degree") or known("type"))
    record = Record(
        title=title,
        abstract=abstract or other_abstract,  # A plan reads `abstract`, so a lone one goes there in any language.
        other_title="" if other_title == title else other_title,
        other_abstract=other_abstract if abstract and abstract != other_abstract else "",
        authors=tuple(filter(_is_a_name, authors)),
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
    )
    record, cut = limits.held(record)
    entry.faults += map(_too_long, cut)
    return record


def _too_long(name: str) -> BadRecord:
    if name in ("abstract", "authors"):
        return BadRecord(f"long_{name}", field=name)
    code = "long_field_dropped" if name in limits.WHOLE_OR_NOTHING else "long_field"
    return BadRecord(code, field=name, limit=f"{limits.LONGEST[name]:,}")


def _title(written: str) -> str:
    title = fields.plain_text(written)
    if "??" in title and title.count("?") > len(title) / 2:
        raise BadRecord("lost_letters")
    if not text.WORD.search(title):
        raise BadRecord("no_title")
    if len(title) > limits.LONGEST["title"]:
        raise BadRecord("long_title")
    return title


def _names(author: str | Name, in_a_cell: bool = False) -> list[Name]:
    if isinstance(author, Name):
        return [name_of(fields.plain_text(author.family), fields.plain_text(author.given))]
    return parse_names(fields.plain_text(author.strip().replace("\n", ";")), in_a_cell=in_a_cell)


def _is_a_name(name: Name) -> bool:
    return bool(text.WORD.search(str(name))) and (bool(name.given) or name.family.lower() not in _UNKNOWN)


def _keywords(written: list[str]) -> tuple[str, ...]:
    pieces = re.split("[;؛]", fields.plain_text(";".join(written).replace("\n", ";")))
    return tuple(dict.fromkeys(word for piece in pieces if (word := piece.strip()).lower() not in _UNKNOWN))


def _is_true(value: str) -> bool:
    return value.lower() in ("true", "yes", "y", "1", "نعم")
