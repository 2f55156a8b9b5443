"""Adds to a record what only its reference needs: dates, numbers and the edition, whose meaning depends on its kind."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from discovery.records import dates, fields
from discovery.records.record import LEGAL_TYPES, NUMBERED_TYPES, Record
from shamra import text

Known = Callable[[str], str]  # A field's clean text, by its name.
_IN_ISSUES = ("article", "newspaper")
_ARXIV = re.compile(
    r"(?:arxiv|corr)\b(?:\.org| (?:e-?prints?|preprint|\(Cornell University\)))*"
    r"(?:[: ]+(?:arxiv: ?|abs/)?[\w./-]+\d)?(?: \[.*\])?",
    re.I,
)


def is_in_press(known: Known) -> bool:
    said = (known(name) for name in ("year", "date", "status"))
    return any(map(dates.IN_PRESS.search, said)) or known("in_press").lower() in ("true", "yes", "نعم")


def legal_title(kind: str, known: Known) -> str:
    """Many rulings and statutes have no name, and go by their number."""
    if kind not in LEGAL_TYPES or not (number := known("number")):
        return ""
    if text.is_arabic(known("genre") + known("authority") + known("publisher") + known("venue")):
        return f"{known('genre') or ('قانون' if kind == 'statute' else 'قرار')} رقم {number}"
    return f"{known('genre')} No. {number}".strip()


def added(record: Record, known: Known, drop: Callable[[str], None]) -> Record:
    """`drop` reports a field that cannot be read."""
    kind, arabic = record.type, record.language == "ar"
    found: dict[str, Any] = {name: known(name) for name in ("place", "authority", "division")}
    found["genre"] = known("genre") if kind in NUMBERED_TYPES and kind != "preprint" else ""
    found["edition"] = "" if kind in _IN_ISSUES else fields.edition(known("edition"))
    if re.search(r"\d", found["place"]) and "," in found["place"]:  # Web of Science gives the publisher's street.
        found["place"] = ""
    found["in_press"] = is_in_press(known) and not (record.year and record.volume and record.pages)
    found["month"], found["day"] = _month_and_day(record, known)
    for name in ("original_year", "venue_date", "accessed"):
        found[name] = dates.as_iso(known(name), day_first=arabic) if known(name) else ""
        if known(name) and not found[name]:
            drop(name)
    original = int(found["original_year"][:4] or 0)
    found["original_year"] = None if original in (0, record.year, record.hijri_year) else original
    if kind == "ruling" and found["authority"] in ("", record.publisher):  # Where reference managers keep the court.
        found |= {"authority": record.publisher, "publisher": ""}
    found |= _numbers(record, known)
    return _on_arxiv(replace(record, **found), known)


def _month_and_day(record: Record, known: Known) -> tuple[int | None, int | None]:
    year, month, day = record.hijri_year or record.year, known("month"), known("day")
    parts = month and (f"{year}-{month}-{day}" if month.isdecimal() else f"{day} {month} {year}")
    readings = (
        dates.month_and_day(one, year, day_first=record.language == "ar")
        for one in (known("date"), known("year"), parts)
    )
    return max(readings, key=lambda reading: sum(map(bool, reading)))


def _numbers(record: Record, known: Known) -> dict[str, str]:
    number, issue, pages = text.western_digits(known("number")), record.issue, record.pages
    article_number = re.sub(r"^(?:artn|unsp|art(?:icle)?\.?(?: no\.?)?) ", "", known("article_number"), flags=re.I)
    if record.type not in NUMBERED_TYPES:
        number, issue = "", issue or number
    elif record.type == "report":  # Its file may have one field for its number, its ISBN and its month.
        number, issue = (number, issue) if number else (issue, "")
        number = "" if fields.is_isbn_or_issn(number) or dates.is_a_month(number) else number
    if re.fullmatch(r"e\d{3,}|Article \w+", pages) and record.type in ("article", ""):
        article_number = article_number or pages.removeprefix("Article ")
    pages = "" if pages.removeprefix("Article ") == article_number else pages
    return {"number": number, "issue": issue, "pages": pages, "article_number": text.western_digits(article_number)}


def _on_arxiv(record: Record, known: Known) -> Record:
    """Databases put an arXiv number in the journal, the volume, the address or the DOI."""
    is_its_venue = bool(_ARXIV.fullmatch(record.venue or record.publisher))
    places = (record.venue, record.url, record.doi, *((record.volume, record.number, record.pages) * is_its_venue))
    given = (known("eprint"), *(place for place in places if re.search("arxiv|^abs/", place, re.I)))
    if not (eprint := next(filter(None, map(fields.arxiv_number, given)), "")):
        return record
    is_published = record.venue and not is_its_venue
    if is_published or record.type not in ("", "article", "preprint", "webpage", *(["report"] * is_its_venue)):
        return replace(record, eprint=eprint)
    blanked: dict[str, Any] = dict.fromkeys(("volume", "issue", "pages", "number", "publisher", "genre"), "")
    return replace(record, eprint=eprint, type="preprint", venue="arXiv", **blanked)
