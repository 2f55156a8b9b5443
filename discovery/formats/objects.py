"""Reads one JSON object as an entry. Its keys may be those of the API's Paper, of CSL, or similar ones."""

import json
from typing import Any

from discovery.formats import vocabulary
from discovery.formats.entries import Entry
from discovery.formats.errors import BadRecord
from discovery.formats.files import has_bad_bytes
from discovery.records.names import Name
from discovery.records.record import ROLES

# These keys are read separately or computed by Shamra. In JSON, `source` is the database, not the journal.
_NO_FIELD = ("source", "note", "custom", "paper_id", "venue_tier", "relevance_score")
IN_CUSTOM = ("source_id", "other_title", "other_abstract", "eprint")  # What CSL has no variable for.
_DATES = ("year", "date", "original_year", "accessed", "venue_date")


def entry_of(written: str) -> Entry | BadRecord:
    if has_bad_bytes(written):
        return BadRecord("bad_bytes")
    try:
        value = json.loads(written, strict=False)
        if isinstance(value, dict) and value.get("status") == "ok" and "message" in value:
            value = value.get("message")  # A saved reply of Crossref's.
        return _entry(value) if isinstance(value, dict) else BadRecord("not_an_object")
    except BadRecord as error:
        return error
    except (ValueError, RecursionError):
        return BadRecord("bad_json")


def _entry(given: dict[str, Any]) -> Entry:
    filled = {key: value for key, value in given.items() if value not in (None, "", []) and key not in _NO_FIELD}
    best: dict[str, tuple[int, Any]] = {}
    for key, value in filled.items():
        if found := vocabulary.field_of(key):
            name, rank = found
            best[name] = min(best.get(name, (rank, value)), (rank, value), key=lambda ranked: ranked[0])
    chosen = {name: value for name, (_, value) in best.items()}
    ignored = [key for key, value in filled.items() if not (f := vocabulary.field_of(key)) or chosen[f[0]] != value]
    if isinstance(custom := given.get("custom"), dict):
        chosen |= {name: custom[name] for name in IN_CUSTOM if name in custom}
    if isinstance(venues := chosen.get("venue"), list):  # Crossref names a chapter's series, and then its book.
        chosen["venue"] = venues[-1:]
    if "number" in chosen and str(given.get("type")).startswith("article-"):  # In CSL it is not the issue.
        chosen["article_number"] = chosen.pop("number")
    entry = Entry({}, notes=note if isinstance(note := given.get("note"), str) else "", ignored=ignored)
    if given.get("type") == "article" and ("issued" in given or "custom" in given):
        chosen["type"] = "article" if "venue" in chosen else "preprint"  # CSL's word for a preprint.
    for name, value in chosen.items():
        try:
            if name in ROLES:
                setattr(entry, name, [_author(author) for author in _listed(value)])
            elif name == "cut_short":
                entry.values[name] = " ".join(map(_text, _listed(value)))
            elif name == "keywords":
                entry.keywords = _keywords(value)
            else:
                entry.values[name] = _text(_date(value) if isinstance(value, dict) and name in _DATES else value)
        except TypeError:
            if name == "title":
                raise BadRecord("bad_field", field=name, value=value) from None
            entry.faults.append(BadRecord("field_dropped", field="year" if name == "date" else name, value=value))
    return entry


def _listed(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _text(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:  # Crossref wraps each title in a list.
        value = value[0]
    if isinstance(value, list | dict):
        raise TypeError
    if isinstance(value, float):  # Data frames write 2020 as 2020.0, and a gap as NaN.
        value = int(value) if value.is_integer() else "" if value != value else value
    # An escaped lone surrogate must not pass for an undecodable byte.
    return "" if value is None else str(value).encode(errors="ignore").decode()


def _date(date: dict[str, Any]) -> Any:
    """A date of CSL or Crossref. Of a range, its start."""
    parts = date.get("date-parts")
    while isinstance(parts, list) and parts and isinstance(parts[0], list):
        parts = parts[0]
    return "-".join(map(_text, _listed(parts))) or date.get("raw") or date.get("literal")


def _keywords(value: Any) -> list[str]:
    if isinstance(value, str) and ";" not in value and "؛" not in value:
        value = value.replace("،", ",").split(",")
    return [_text(word) for word in _listed(value)]


def _author(author: Any) -> str | Name:
    if isinstance(author, str):
        return _text(author)
    if not isinstance(author, dict):
        raise TypeError
    parts = {name.lower(): part for name, part in author.items()}

    def joined(*names: str) -> str:
        return " ".join(filter(None, (_text(parts.get(name)) for name in names)))

    if family := joined("non-dropping-particle", "family") or joined("literal"):
        return Name(family, joined("given", "dropping-particle"), joined("suffix"))
    if joined("name") and "sequence" in parts:  # Crossref's form for a group.
        return Name(joined("name"))
    if name := joined("name") or joined("given"):
        return name
    raise TypeError
