"""Writes BibTeX, with BibLaTeX's fields for what BibTeX lacks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from discovery.formats import bibtex_names, latex, notes
from discovery.records import dates
from discovery.records.record import NUMBERED_TYPES, ROLES, Record
from shamra import text

_TYPES = {"article": "article", "thesis": "phdthesis", "book": "book", "chapter": "incollection"}
_TYPES |= {"conference": "inproceedings", "preprint": "misc", "report": "techreport", "": "misc", "webpage": "online"}
_TYPES |= {"newspaper": "article", "dataset": "dataset", "statute": "legislation", "ruling": "jurisdiction"}
_VENUES = {"chapter": "booktitle", "conference": "booktitle", "article": "journal", "newspaper": "journal"}


def write(records: Iterable[Record]) -> Iterator[str]:
    for key, record in with_bibtex_keys(records):
        plain = {
            _VENUES.get(record.type, "venue"): record.venue,
            "year": str(record.year or ""),
            "volume": record.volume,
            "issue" if record.type in NUMBERED_TYPES else "number": record.issue,
            "date": dates.iso(record.hijri_year or record.year, record.month, record.day) if record.month else "",
            "origdate": str(record.original_year or ""),
            "urldate": record.accessed,
            "pubstate": "inpress" if record.in_press else "",
            "entrysubtype": "newspaper" if record.type == "newspaper" else "",
            "type": record.genre,
            "address": record.place,
            "eid": record.article_number,
            "eprint": record.eprint,
            "archiveprefix": record.eprint and "arXiv",
            **{name: getattr(record, name) for name in ("edition", "authority", "division", "venue_date")},
            **({"number": record.number} if record.type in NUMBERED_TYPES else {}),
            {"thesis": "school", "report": "institution"}.get(record.type, "publisher"): record.publisher,
            "language": record.language,
            "abstract": record.abstract,
            "other_title": record.other_title,
            "other_abstract": record.other_abstract,
            "annote": "; ".join(notes.written(record)),  # Not `note`, which styles print.
        }
        keywords = map(latex.from_text, record.keywords)
        title = latex.from_markup(record.title_markup) or latex.from_text(record.title)
        written = {
            "title": f"{{{title}}}",  # The inner braces keep its capitals.
            **{role[:-1]: bibtex_names.written(getattr(record, role), role in record.cut_short) for role in ROLES},
            **{name: latex.from_text(value) for name, value in plain.items()},
            "pages": latex.from_text(record.pages).replace("-", "--"),
            "doi": _escaped_url(record.doi),
            "url": _escaped_url(record.url),
            "keywords": ", ".join(f"{{{word}}}" if re.search("[,،]", word) else word for word in keywords),
        }
        lines = [f"  {name} = {{{value}}},\n" for name, value in written.items() if value]
        head = f"@{'mastersthesis' if record.degree == 'masters' else _TYPES[record.type]}{{{key},\n"
        yield f"{head}{''.join(lines)}  source_id = {{{latex.from_text(record.source_id)}}}\n}}\n\n"


def with_bibtex_keys(records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
    taken: Counter[str] = Counter()
    for record in records:
        taken[key := _key(record)] += 1
        yield key + (f"-{taken[key]}" if taken[key] > 1 else ""), record


def _escaped_url(value: str) -> str:
    return re.sub(r"[\\{}]", lambda sign: f"%{ord(sign[0]):X}", value)


_LETTERS = {"ث": "th", "خ": "kh", "ذ": "dh", "ش": "sh", "غ": "gh"}
_ROMAN = str.maketrans(_LETTERS | dict(zip("ابتجحدرزسصضطظعفقكلمنهوي", "abtjhdrzssdtzafqklmnhwy", strict=True)))


def _key(record: Record) -> str:
    """A citation key from the first author and the year. It is ASCII, which every TeX engine accepts."""
    name = record.creators[0].family if record.creators else "".join(record.title.split()[:2])
    return (re.sub("[^a-z]", "", text.fold(name).translate(_ROMAN))[:24] or "work") + str(record.year or "")
