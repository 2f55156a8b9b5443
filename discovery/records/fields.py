"""Cleans the values of a record, whichever file or service they came from."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from discovery.records import inline
from shamra import text

_DOI = re.compile(r"(?<![0-9])10\.[0-9]{4,9}(?:\.[0-9]{1,9}){0,3}/[^\s\"“”«»،؛]+")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_DASH = re.compile(r" ?[-‐‑‒–—−]+ ?")
_ARXIV = r"(\d{4}\.\d{4,5}|[a-z-]{2,12}(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?!\d)"
_ON_ARXIV = re.compile(rf"(?:^|arxiv[:. ]{{1,2}}|arxiv\.org/(?:abs|pdf)/|^abs/){_ARXIV}", re.IGNORECASE)
_ORDINALS = """first الأولى, second الثانية, third الثالثة, fourth الرابعة, fifth الخامسة, sixth السادسة,
    seventh السابعة, eighth الثامنة, ninth التاسعة, tenth العاشرة"""
_EDITIONS = {word: at for at, words in enumerate(_ORDINALS.split(","), start=1) for word in text.words(words)}


def bare_doi(written: str) -> str:
    """The first DOI in a text, whether bare, labelled, in an address or in a sentence."""
    written = text.western_digits(text.clean(written[:2000])).replace("\u200e", "").replace("\u200f", "")
    if re.search(r"https?:|www\.|doi\.org", written, re.IGNORECASE):
        written = re.sub(r"(10\.\d{4}[^\s?&]*)[?&][\w-]{1,30}=\S*", r"\1", written)  # Drops the query string.
        written = re.sub(r"(?:/(?:full|abstract|meta|html|e?pdf)|\.pdf|#[\w-]{2,40})(?=[\s.]{0,2}$)", "", written)
    for _ in range(3):  # Each library proxy percent-encodes the address once more.
        written = inline.without_entities(unquote(written))
    found = _DOI.search(text.clean(re.sub(r"(?<=[0-9]{4}) ?/ ?", "/", written.replace("\\_", "_"), count=1)))
    doi = _unpunctuated(re.split(r"[,;|]10\.\d{4}", found[0].lower())[0]) if found else ""
    return doi if doi.partition("/")[2] else ""


def _unpunctuated(link: str) -> str:
    while link and (link[-1] in ".,;:'’" or link.count(link[-1]) > link.count(_CLOSERS.get(link[-1], link[-1]))):
        link = link[:-1]
    return link


def page_range(written: str) -> str:
    """A page range with one plain hyphen, or "" for a value that names no page, such as "No-Specified"."""
    pages = _DASH.sub("-", re.sub(r"^(?:(?:pp?\.|pp|ص)\s*)+(?=\d)", "", written)).strip("- ")
    pages = re.sub(r"(?<![\w-])([A-Za-z]{0,3})(\d{2,9})-(\d{1,8})(?![\w-])", _in_full, pages)
    return pages if re.search(r"\d|^[ivxlcdm]+(?:-[ivxlcdm]+)?$", pages, re.IGNORECASE) else ""


def _in_full(pages: re.Match[str]) -> str:
    """1204-1211 for 1204-11."""
    letters, first, last = pages.groups()
    whole = first[: -len(last)] + last
    return f"{letters}{first}-{letters}{whole}" if len(last) < len(first) and whole > first else pages[0]


def web_address(written: str) -> str:
    """The address if it is http or https. Other schemes are unsafe, since it is shown as a link."""
    address = text.clean(written)
    return address if re.fullmatch(r"https?://\S+", address, re.IGNORECASE) else ""


def address_among(words: str) -> str:
    """The first web address in a sentence, without the punctuation that follows it."""
    found = re.search(r"https?://[^\s<>\"“”«»،؛]+", words[:20_000], re.IGNORECASE)
    return _unpunctuated(found[0]) if found else ""


def arxiv_number(written: str) -> str:
    """From the bare number, "arXiv:1907.99991", arXiv's address or its DOI."""
    return found[1] if (found := _ON_ARXIV.search(written[:300])) else ""


def article_number(item_id: str) -> str:
    """A publisher's item id, if it is short enough to be the article's number and not a code of its own."""
    return item_id if re.fullmatch(r"[A-Za-z]{0,8}\d{1,10}", item_id) else ""


def is_isbn_or_issn(written: str) -> bool:
    """By its check digit, since a report's own number may have the same shape."""
    figures = [10 if sign == "X" else int(sign) for sign in re.findall("[0-9X]", written)]
    if re.fullmatch(r"[0-9]{4}-[0-9]{3}[0-9X](?: \(ISSN\))?|(?:[0-9][- ]?){9}[0-9X](?: \(ISBN\))?", written):
        return sum(weight * figure for weight, figure in enumerate(reversed(figures), start=1)) % 11 == 0
    return bool(re.fullmatch(r"97[89](?:[- ]?[0-9]){10}(?: \(ISBN\))?", written))


def edition(written: str) -> str:
    """A bare number for "2nd ed.", "Second" or «ط 2». Any other wording is kept."""
    words = re.sub(r"\b(?:edition|edn|ed|الطبعه|طبعه)\b|\bط(?=\d|\b)", "", text.normalise(written)).strip()
    if re.fullmatch(r"0+|\d{4}(?: \d\d?){0,2}", words):  # EndNote keeps a date there, and Crossref 0 for none.
        return ""
    if found := re.fullmatch(r"(\d{1,3})(?:\.0| 0| ?(?:st|nd|rd|th|e|eme))?", words):
        return found[1]
    return str(_EDITIONS.get(words, written))


def issns(given: Iterable[object]) -> tuple[str, ...]:
    return tuple(str(issn) for issn in given if issn)
