"""Recognises the sources that a model typed itself, instead of citing by marker."""

import re
from datetime import date

from shamra import text

_YEAR = r"(?:[12١٢]\d{3}(?:[a-zأبج]|\s?(?:هـ|م))?|n\.\s?d\.|د\.\s?ت\.?|in press)"
_LOCATOR = r"(?:\s*[,،:]\s*(?:pp?\.|ص\.?)?\s*\d+(?:\s*[-–]\s*\d+)?)?"
_DATE = rf"(?P<year>{_YEAR})(?:\s*[,،]\s*{_YEAR})*{_LOCATOR}"
_LATIN_NAME = r"(?:(?:van|von|de|der|al|el)[ -])*[A-ZÀ-Þ][\w'’-]+"
_ARABIC_NAME = rf"(?:(?:أبو|أبي|ابن|بن|عبد|آل) )?[{text.ARABIC_LETTERS}\u064b-\u0652]+"
_ET_AL = r"(?:,? et\.? al\b\.?| and colleagues| و ?[آأا]خر[وي]ن| وزملا[ؤئ]ها?)"
_LEAD = r"(?:(?:see|see also|e\.g\.|cf\.|as cited in|انظر|ينظر|نقلًا عن)[,:]?\s+)?"

_AUTHOR_YEAR = re.compile(
    rf"{_LEAD}(?P<name>{_LATIN_NAME})(?:(?:,? (?:&|and|of|for|on|the))*,? {_LATIN_NAME}){{0,6}}{_ET_AL}?[,،]?\s+{_DATE}"
)
_ARABIC_AUTHOR_YEAR = re.compile(
    rf"{_LEAD}(?P<name>{_ARABIC_NAME})(?:،? {_ARABIC_NAME}){{0,5}}?(?:{_ET_AL}\s*[,،]?|\s*[,،])\s*{_DATE}"
)
_NOT_AN_AUTHOR = re.compile(
    "January|February|March|April|May|June|July|August|September|October|November|December|Spring|Summer|Autumn|Fall"
    "|Winter|Since|From|Until|In|By|Before|After"
)

BRACKETED = re.compile(r" ?(?:\((?P<round>[^()\[\]\n]{4,400})\)|(?<!\[)\[(?P<square>[^()\[\]@\n]{4,400})\])")
# A name that is plainly an author's goes with its date. Before any other date, what precedes may be a law or a theory.
NARRATIVE = re.compile(
    rf"(?<![\w-])(?:(?P<name>{_LATIN_NAME})(?:(?:, {_LATIN_NAME}){{0,4}},? (?:and|&) {_LATIN_NAME})?{_ET_AL}?"
    rf"|(?P<arabic>{_ARABIC_NAME})(?: و{_ARABIC_NAME})?{_ET_AL}?) ?\({_DATE}\)"
)
ARABIC_CUE = re.compile(
    r"(?:دراس[ةت]ا?|بحث|[أي]شي?ا?ر|يرى|ترى|رأى|ذكر|[أيت]ؤ?كد|وجد|توصل|خلص"
    r"|أوضح|بيّ?ن|عرّ?ف|حسب|وفق|أظهر|أجرى|لدى|عند)\S* $"
)
UNDATED_TEAM = re.compile(rf"(?<![\w-]){_LATIN_NAME},? et al\b\.?(?:,? {_YEAR})?(?! ?\[\+?@)")
NUMBERED = re.compile(r" ?(?<!\[)(?:\[\^?[1-9١-٩]\d{0,2}(?:\s*[,،;–-]\s*\d{1,3})*\]|【[^】\n]{1,40}】)")
LINK = re.compile(
    r"!?\[(?P<label>[^\[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*[:/.](?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)"
)
ADDRESS = re.compile(
    r" ?(?P<open>[(<])?(?:(?:https?|ftp)://|\bwww\.|\b(?:doi:? ?|doi\.org/)?10\.\d{4,9}/|\barXiv: ?(?=\d))"
    r"\S*[^\s.,;:،؛)>](?(open)[)>]?)",
    re.IGNORECASE,
)
LIST_HEADING = re.compile(
    r"[#*_\s]*(?:references?(?: list)?|bibliography|works cited|sources"
    r"|(?:قائمة )?(?:المصادر و)?المراجع|المصادر)[*_:\s]*",
    re.IGNORECASE,
)
LIST_ENTRY = re.compile(
    rf"\s*(?:\[\^?\d+\]:?\s|(?:[-*]|\d+[.)])?\s*"
    rf"(?:{_LATIN_NAME}, [A-Z]\.[^()]{{0,300}}|{_ARABIC_NAME}، [^().]{{2,200}}\. )"
    rf"\({_YEAR}\)\. \S)"
)


def author_and_year(content: str) -> tuple[str, str] | None:
    """The first author and the year, if the content of a bracket is a citation."""
    found = _AUTHOR_YEAR.fullmatch(content.strip()) or _ARABIC_AUTHOR_YEAR.fullmatch(content.strip())
    if not found or not is_past(found["year"]):
        return None
    if _NOT_AN_AUTHOR.fullmatch(found["name"]) and not re.search("[,،]", content):
        return None
    return found["name"], found["year"]


def is_past(year: str) -> bool:
    """A target such as Vision 2030 is no date of publication."""
    return not year[:4].isdigit() or int(year[:4]) <= date.today().year + 1
