"""Cleans the values of a record, whichever file or service they came from."""

import html
import re
from urllib.parse import unquote

from shamra import text

_INLINE_TAG = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|inf|scp?|italic|bold|span)(?:\s[^<>]*=[^<>]*)?>", re.I)
_BLOCK_TAG = re.compile(
    r"</?(?:p|br|div|h[1-6]|title|sec|(?:jats|mml):[\w-]+|inline-formula|tex-math)(?:\s[^<>]*=[^<>]*)?\s?/?>", re.I
)
_ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_DOI = re.compile(r"10\.\d{4,9}/\S+")
HIJRI_YEARS = range(1200, 1500)  # Nothing in a research library was printed in these Gregorian years.


def plain_text(markup: str) -> str:
    """Publishers' formatting tags removed. Anything else in angle brackets is part of the text."""
    unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), markup)
    return text.one_line(_BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", unescaped)))


def bare_doi(written: str) -> str:
    found = _DOI.search(text.clean(unquote(text.western_digits(written))))
    doi = found[0].lower().rstrip(".,;") if found else ""
    while doi.endswith(")") and doi.count(")") > doi.count("("):
        doi = doi[:-1].rstrip(".,;")
    return doi


def web_address(written: str) -> str:
    """Only http and https, since it becomes a link."""
    address = text.clean(written)
    return address if re.fullmatch(r"https?://\S+", address, re.IGNORECASE) else ""


def years(written: str) -> tuple[int | None, int | None]:
    """The Gregorian year, and the Hijri one if that is what was written."""
    found = [int(year) for year in re.findall(r"(?<!\d)[12]\d{3}(?!\d)", text.western_digits(written))]
    hijri = next((year for year in found if year in HIJRI_YEARS), None)
    gregorian = next((year for year in found if HIJRI_YEARS.stop <= year <= 2100), None)
    if hijri and not gregorian:
        gregorian = int(hijri * 0.970224 + 622.06)  # The year in which the middle of the Hijri one falls.
    return gregorian, hijri
