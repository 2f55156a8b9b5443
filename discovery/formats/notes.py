"""The facts that stand in a record's notes: those for which a format has no field, and Zotero's Extra."""

import re
from collections.abc import Iterable

from discovery.records import fields
from discovery.records.record import Record

_WORD = re.compile(
    r"\b(cited by|times cited|hijri year|retracted|fictional|work type|thesis degree)(?:: *| +(?=\d))(\w+(?:,\d{3})*)",
    re.IGNORECASE,
)
_WORDS = {"cited by": "citations", "times cited": "citations", "hijri year": "hijri_year", "work type": "type"}
# These fill a line of their own. Within a sentence, a DOI may be that of an erratum or a comment.
_LINES = {"doi": "doi", "original date": "original_year", "original year": "original_year", "status": "status"}
_LINES |= {"arxiv": "eprint", "publisher place": "place", "edition": "edition", "article number": "article_number"}
_LINES |= {name.replace("_", " "): name for name in ("number", "genre", "authority", "division", "venue_date")}
_LINE = re.compile(rf"^[ \t]*({'|'.join(_LINES).replace(' ', '[ -]')}): *(\S.*)", re.IGNORECASE | re.MULTILINE)
# Only where the line says that the work itself is there, and not its code or its questionnaire.
_ADDRESS = re.compile(
    r"^\W*(?:(?:(?:also )?available|retrieved|online|accessed|url|متاح|الرابط)[^\n/]{0,40}?)?(https?://\S+)",
    re.I | re.M,
)
_ABOUT_ANOTHER = re.compile(
    r"(?:erratum|comment|retraction|correction|update|republished) (?:in|on|of|for|from):.*", re.I | re.S
)


def read(notes: str) -> dict[str, str]:
    """By the names of Record's fields."""
    if not (notes := re.sub("</?(?:p|div|br ?/?)>", "\n", notes[:20_000]).strip()):
        return {}
    noted = {_WORDS.get(label.lower(), label.lower()): value for label, value in _WORD.findall(notes)}
    noted |= {_LINES[label.lower().replace("-", " ")]: value for label, value in reversed(_LINE.findall(notes))}
    if "doi" in noted and (not fields.bare_doi(noted["doi"]) or noted["doi"] not in _ABOUT_ANOTHER.sub("", notes)):
        del noted["doi"]
    if notes.lower().startswith("arxiv") and fields.arxiv_number(notes):
        noted["eprint"] = fields.arxiv_number(notes)
    if re.fullmatch(r"\W*(?:in press|forthcoming|to appear|قيد النشر)\W*", notes, re.IGNORECASE):
        noted["status"] = "in press"
    return noted | ({"url": fields.address_among(found[1])} if (found := _ADDRESS.search(notes)) else {})


def written(record: Record, also: Iterable[str] = ()) -> list[str]:
    """The notes that `read` reads back. `also` names further fields that the format lacks."""
    facts = {
        "Cited by": record.citations,
        "Hijri year": record.hijri_year,
        "Retracted": "yes" if record.retracted else None,
        "Fictional": "yes" if record.fictional else None,
        # Written even when unknown, since each of BibTeX's thesis types implies a degree.
        "Thesis degree": (record.degree or "unstated") if record.type == "thesis" else None,
        "Work type": "preprint" if record.type == "preprint" else None,
    }
    values = vars(record) | {"status": record.in_press and "in press"}
    labels = {name: label for label, name in reversed(_LINES.items())}
    facts |= {"arXiv" if name == "eprint" else labels[name].capitalize(): values[name] or None for name in also}
    return [f"{label}: {value}" for label, value in facts.items() if value is not None]
