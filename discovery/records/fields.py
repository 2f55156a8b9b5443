"""Cleans the values of a record, whichever file or service they came from."""

import html
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5
from urllib.parse import unquote

from shamra import text

_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+)?"
_INLINE_TAG = re.compile(
    rf"</?(?:(?:jats:)?(?:i|b|u|em|strong|sub|sup|inf|scp?|italic|bold)|span|font|a|small|mark){_ATTRIBUTES}>", re.I
)
_BLOCK_TAG = re.compile(
    rf"</?(?:p|br|div|h[1-6]|title|sec|(?:jats|mml):[\w-]++|inline-formula|tex-math){_ATTRIBUTES}\s?/?>", re.I
)
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_DOI = re.compile(r"(?<![0-9])10\.[0-9]{4,9}(?:\.[0-9]{1,9}){0,3}/[^\s\"“”«»،؛]+")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_DASH = re.compile(r" ?[-‐‑‒–—−]+ ?")
HIJRI_YEARS = range(1200, 1500)  # Nothing in a research library was printed in these Gregorian years.


def plain_text(markup: str) -> str:
    """Removes publishers' formatting tags. Anything else in angle brackets is part of the text."""
    content = text.one_line(markup)
    for _ in range(8):  # Some sources escape twice or more. Repeating lets an export read back the same.
        if "&" not in content and "<" not in content:
            break
        plainer = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", _ENTITY.sub(_character, content)))
        if plainer == content:
            break
        content = text.one_line(plainer)
    return content if content.isascii() else unicodedata.normalize("NFC", content)


def _character(entity: re.Match[str]) -> str:
    # html.unescape alone would also read the start of an unknown name, as in "&notation;".
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


def bare_doi(written: str) -> str:
    """The first DOI in a text, whether bare, labelled, in an address or in a sentence."""
    written = text.western_digits(text.clean(written[:2000])).replace("\u200e", "").replace("\u200f", "")
    if re.search(r"https?:|www\.|doi\.org", written, re.IGNORECASE):
        written = re.sub(r"(10\.\d{4}[^\s?&]*)[?&][\w-]{1,30}=\S*", r"\1", written)  # Drops the query string.
        written = re.sub(r"(?:/(?:full|abstract|meta|html|e?pdf)|\.pdf|#[\w-]{2,40})(?=[\s.]{0,2}$)", "", written)
    for _ in range(3):  # Each library proxy percent-encodes the address once more.
        written = _ENTITY.sub(_character, unquote(written))
    found = _DOI.search(text.clean(re.sub(r"(?<=[0-9]{4}) ?/ ?", "/", written.replace("\\_", "_"), count=1)))
    doi = re.split(r"[,;|]10\.\d{4}", found[0].lower())[0] if found else ""
    while doi and (doi[-1] in ".,;:'’" or (doi[-1] in _CLOSERS and doi.count(doi[-1]) > doi.count(_CLOSERS[doi[-1]]))):
        doi = doi[:-1]
    return doi if doi.partition("/")[2] else ""


def page_range(written: str) -> str:
    """A page range with one plain hyphen, or "" for a value that names no page, such as "No-Specified"."""
    pages = _DASH.sub("-", re.sub(r"^(?:(?:pp?\.|pp|ص)\s*)+(?=\d)", "", written)).strip("- ")
    return pages if re.search(r"\d|^[ivxlcdm]+(?:-[ivxlcdm]+)?$", pages, re.IGNORECASE) else ""


def web_address(written: str) -> str:
    """The address if it is http or https. Other schemes are unsafe, since it is shown as a link."""
    address = text.clean(written)
    return address if re.fullmatch(r"https?://\S+", address, re.IGNORECASE) else ""


def years(written: str) -> tuple[int | None, int | None]:
    """The Gregorian year, and the Hijri one if that is what was written."""
    # A year may also be written 2,019, as a spreadsheet shows it, or within a date such as 20190304.
    digits = re.sub(r"\b([12])[,٬. \u202f\xa0](\d{3})\b", r"\1\2", text.western_digits(written))
    found = [int(year) for year in re.findall(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)", digits)]
    hijri = next((year for year in found if year in HIJRI_YEARS), None)
    gregorian = next((year for year in found if HIJRI_YEARS.stop <= year <= 2100), None)
    if hijri and not gregorian:
        gregorian = int(hijri * 0.970224 + 622.06)  # The year in which the middle of the Hijri one falls.
    return gregorian, hijri


def gregorian_span(hijri: int) -> tuple[int, int]:
    """The years in which a Hijri year starts and ends."""
    return int(hijri * 0.970224 + 621.5774), int((hijri + 1) * 0.970224 + 621.5774)


def issns(given: Iterable[object]) -> tuple[str, ...]:
    return tuple(str(issn) for issn in given if issn)
