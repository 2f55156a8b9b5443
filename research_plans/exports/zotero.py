"""The fields by which Zotero knows a Word file's citations, each with its works' records inside it."""

import hashlib
import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from discovery.values import Record, csl_item
from research_plans.citations.styles import parts
from research_plans.citations.styles.bibliography import Bibliography
from research_plans.citations.styles.parts import Cited, Mention
from research_plans.exports.typeset.blocks import Fields

_SCHEMA = "https://github.com/citation-style-language/schema/raw/master/csl-citation.json"
_KEY_LETTERS = "23456789ABCDEFGHIJKLMNPQRSTUVWXYZ"  # Those of Zotero's own keys.
_LONGEST_PROPERTY = 255  # Word's limit, at which Zotero divides its preferences.
_LABELS = {"p.": "page", "art.": "article-locator", "para.": "paragraph", "paras.": "paragraph"}


def fields(bibliography: Bibliography, cited: Sequence[tuple[Mention, Cited]]) -> Fields:
    works = {key: _work(key, record) for key, record in bibliography.records.items()}
    listing = 'ADDIN ZOTERO_BIBL {"uncited":[],"omitted":[],"custom":[]} CSL_BIBLIOGRAPHY'
    return Fields(
        lambda number, shown: _citation(number, *cited[number - 1], works, shown), listing, _preferences(bibliography)
    )


def _key(*given: object) -> str:
    return "".join(_KEY_LETTERS[byte % len(_KEY_LETTERS)] for byte in hashlib.sha256(repr(given).encode()).digest()[:8])


def _work(key: str, record: Record) -> dict[str, Any]:
    """Its address is in no one's library, so Zotero uses the record that is embedded."""
    name = _key(key, record.title)
    item = {part: value for part, value in csl_item(record, 0).items() if part not in ("abstract", "keyword", "custom")}
    item |= {"id": name} | ({"URL": record.link} if record.eprint and not (record.doi or record.url) else {})
    if record.type == "thesis":
        item["genre"] = parts.terms_of(record).theses[record.degree]
    if record.hijri_year or record.in_press:
        item["issued"] = {"literal": parts.date_of(record)}
    return {"id": name, "uris": [f"http://zotero.org/users/local/shamra00/items/{name}"], "itemData": item}


def _citation(at: int, mention: Mention, cited: Cited, works: dict[str, dict[str, Any]], shown: str) -> str:
    items = [dict(works[key]) for key in mention.keys]
    if mention.locator:
        items[-1] |= {"locator": mention.locator, "label": _LABELS.get(mention.label, "section")}
    if cited.names and cited.spans and not cited.note:  # The names are then the student's own text.
        items[0]["suppress-author"] = True
    # Zotero compares this with the field's text, and asks the student about any difference.
    properties = {
        "formattedCitation": re.sub(r"[\\{}]", r"\\\g<0>", shown),
        "plainCitation": shown,
        "noteIndex": cited.note,
    }
    citation = {"citationID": _key(at, mention), "properties": properties, "citationItems": items, "schema": _SCHEMA}
    return f"ADDIN ZOTERO_ITEM CSL_CITATION {json.dumps(citation, ensure_ascii=False, separators=(',', ':'))}"


def _preferences(bibliography: Bibliography) -> dict[str, str]:
    style, locale = bibliography.setting.style, "ar" if bibliography.setting.language == "ar" else "en-US"
    data = (
        f'<data data-version="3" zotero-version="7.0"><session id="{_key(*bibliography.records)}"/>'
        f'<style id="{escape(style.address)}" locale="{locale}" hasBibliography="{style.has_a_list:d}" '
        'bibliographyStyleHasBeenSet="1"/><prefs><pref name="fieldType" value="Field"/>'
        f'<pref name="noteType" value="{style.has_notes:d}"/></prefs></data>'
    )
    starts = range(0, len(data), _LONGEST_PROPERTY)
    return {f"ZOTERO_PREF_{at}": data[start : start + _LONGEST_PROPERTY] for at, start in enumerate(starts, start=1)}
