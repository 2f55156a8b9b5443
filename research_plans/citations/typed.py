"""Recognises the sources that a model typed itself, instead of citing by marker."""

import re
from datetime import date

from shamra import text

_YEAR = r"(?:(?:[1١][3-9٣-٩]|[2٢][0٠])\d{2}(?:[a-zأبج]|\s?(?:هـ?|م))?|n\.\s?d\.|د\.\s?ت\.?|in press)"
_LOCATOR = r"(?:\s*[,،:]\s*(?:pp?\.|(?:ص\.? ?){1,2})?\s*\d+(?:\s*[-–]\s*\d+)?)?"
_DATE = rf"(?P<year>{_YEAR})(?:\s*[,،]\s*{_YEAR})*{_LOCATOR}"
_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x41, 0x250), *range(0x1E00, 0x1F00)])))
_LATIN_NAME = rf"(?:(?:van|von|de|del|der|da|la|al|el)[ -])*[{_CAPITALS}](?:[^\W\d]|['’-]){{1,40}}"
_ARABIC_NAME = rf"(?:(?:أبو|أبي|ابن|بن|عبد|آل) )?[{text.ARABIC_LETTERS}\u064b-\u0652]{{1,30}}"
_ET_AL = r"(?:,? \*?et\.? al\b\.?\*?| and colleagues| و ?[آأا]خر[وي]ن| وزملا[ؤئ]ها?)"
_LEAD = (
    r"(?P<lead>(?:[^;]{0,60}?\b)?(?:see also|see|e\.g\.|cf\.|(?:cited|reviewed) (?:in|by)|[Ss]ources?(?=:)"
    r"|for (?:example|instance)|انظر|ينظر|نقلًا عن|المصدر(?=:))[,:]?\s+)?"
)
# Arabic theses put counts in brackets too: عينة من (1800) طالب.
_COUNTED = r"(?! ?(?:طالب|تلميذ|معلم|مريض|مشارك|فرد|موظف|[أا]ستاذ|عامل|ممرض|مبحوث|مفرد|استبان|شخص|عضو))"
_NO_ONES_NAME = (
    r"(?![وب]?(?:ال)?(?:عينة|مجتمع|دراسي|جامعي|مالي|عام|سنة|عدد\w{0,2}|قوامها|حجمها|بالغ|[يت]?بلغت?"
    r"|من|إلى|نحو|حوالي)\b)"
)
_INITIALS = r"(?:,? (?:[A-Z]\.[ -]?){1,3})?"
_TAIL = r"(?P<tail>\s*[,،:].*)?"

_AUTHOR_YEAR = re.compile(
    rf"{_LEAD}(?:(?:[A-Z]\.){{1,3}} )?(?P<name>{_LATIN_NAME}){_INITIALS}"
    rf"(?:(?:,? ?(?:&|and|of|for|on|the))*,? (?:و ?)?{_LATIN_NAME}{_INITIALS}){{0,6}}(?: \[[A-Z]+\])?"
    rf"{_ET_AL}?(?:\s*[,،]\s*|\s+){_DATE}{_TAIL}"
)
_ARABIC_AUTHOR_YEAR = re.compile(
    rf"{_LEAD}(?P<name>{_ARABIC_NAME})(?:(?:،? {_ARABIC_NAME}){{0,5}}?(?:{_ET_AL}\s*[,،]?|\s*[,،])"
    rf"|(?: و{_ARABIC_NAME})? )"
    rf"\s*{_DATE}{_TAIL}"
)
# Words that take a year without being its author.
_DATED_THING = re.compile(
    "January|February|March|April|May|June|July|August|September|October|November|December|Spring|Summer|Autumn|Fall"
    "|Winter|Since|From|Until|In|By|Before|After"
    "|[لب]?(?:ال)?(?:سنة|عام|منذ|حتى|قبل|بعد|في|من|رؤية|قانون|دستور|مرسوم|اتفاقية|إعلان|تعديل|ربيع|صيف|خريف|شتاء)"
    "|يناير|فبراير|مارس|أبريل|مايو|يونيو|يوليو|أغسطس|سبتمبر|أكتوبر|نوفمبر|ديسمبر"
)
_ATTRIBUTES = re.compile(r"(?:^|[.?!,] |\n|\b(?:by|[Aa]ccording to|[Ff]ollowing|[Aa]s|and|while|whereas) )\Z")
_ARABIC_ATTRIBUTES = re.compile(
    r"(?:دراس[ةت]ا?|بحث|[أي]شي?ا?ر|يرى|ترى|رأى|ذكر|[أيت]ؤ?كد|وجد|توصل|خلص|أوضح|بيّ?ن|عرّ?ف|أظهر|أجرى)\S* \Z"
)
_STUDY = "(?:study|survey|trial|review|meta-analysis|report|paper|article)"
_REPORTED = r"(?:found|show(?:s|ed)|report(?:s|ed) that|argue[sd]|note[sd]|demonstrated|concluded|observed)\b"

BRACKETED = re.compile(
    r" ?(?:\((?P<round>(?:[^()\[\]\n]|\[[A-Z]+\]){4,400})\)|(?<!\[)\[(?P<square>[^()\[\]@\n]{4,400})\])"
)
# A name that is plainly an author's goes with its date. Before any other date, what precedes may be a law or a theory.
NARRATIVE = re.compile(
    rf"(?<![\w'’-])(?:(?P<bold>\*\*)?(?P<name>{_LATIN_NAME})"
    rf"(?:(?:, {_LATIN_NAME}){{0,4}},? (?:and |& |و ?){_LATIN_NAME})?{_ET_AL}?(?(bold)\*\*)"
    rf"|{_NO_ONES_NAME}(?P<arabic>{_ARABIC_NAME})(?: و{_ARABIC_NAME})?{_ET_AL}?) ?\({_DATE}\){_COUNTED}"
)
IN_PROSE = re.compile(
    rf"\b(?:[Aa]n? |[Tt]he )?(?:{_YEAR} {_STUDY} by {_LATIN_NAME}(?: and {_LATIN_NAME})?{_ET_AL}?"
    rf"|{_STUDY} by {_LATIN_NAME}(?: and {_LATIN_NAME})?{_ET_AL}? in {_YEAR})(?: in(?: {_LATIN_NAME}){{1,5}})?"
    rf"|(?<![\w-]){_LATIN_NAME}(?<=['’]s) {_YEAR} {_STUDY}"
    rf"|(?<=ccording to ){_LATIN_NAME}(?: (?:and|&) {_LATIN_NAME})?{_ET_AL}?,? (?:in )?{_YEAR}"
    rf"|(?<![\w-]){_LATIN_NAME}(?: (?:and|&) {_LATIN_NAME})?{_ET_AL}?,? {_YEAR},?(?= {_REPORTED})"
    rf"|(?<![\w-]){_ARABIC_NAME} و ?[آأا]خر[وي]ن،? (?:(?:في )?(?:عام|سنة) )?{_YEAR}"
    rf"|(?<=دراسة )(?!استطلاعية|ميدانية|سابقة|أجريت|أُجريت){_ARABIC_NAME}{_ET_AL}? (?:في )?(?:عام|سنة) {_YEAR}"
)
UNDATED_TEAM = re.compile(rf"(?<![\w-]){_LATIN_NAME},? et al\b\.?(?:,? {_YEAR})?(?! ?\[\+?@)")
_NAME_AND_YEAR = re.compile(
    rf"(?<![\w-])(?P<name>{_LATIN_NAME}|{_ARABIC_NAME}(?=،| ?\(| وآخر)){_ET_AL}?(?:[,،]? | ?\()(?P<year>{_YEAR})"
)
NUMBERED = re.compile(
    r"(?P<quantity>\b(?:(?:scaled|normali[sz]ed|mapped) to|range(?: of)?|interval|scale"
    r"|المادة|الفقرة|البند|المدى|الفترة) \[[^\[\]]+\])|"
    r" ?(?<!\[)(?:\[\^?[1-9١-٩]\d{0,2}(?:\s*[,،;–-]\s*\d{1,3})*(?:[,،] (?:pp?\.|ص\.?) ?[\d–-]+)?\]|【[^】\n]{1,40}】)"
)
LINK = re.compile(
    r"!?\[(?P<label>[^\[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*[:/.](?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)"
)
ADDRESS = re.compile(
    r" ?(?P<open>[(<])?(?:(?:https?|ftp)://|\bwww\.|\b(?:doi:? ?|doi\.org/)?10\.\d{4,9}/|\b(?:arXiv|PMID): ?(?=\d)"
    r"|(?<![\w.@-])(?:[a-z0-9-]{1,40}\.){1,5}(?:com|org|gov|edu|net|int)/)"
    r"\S*[^\s.,;:،؛)>](?(open)[)>]?)",
    re.IGNORECASE,
)
_REFERENCES = (
    r"(?:\w+ )?(?:references(?: list| cited)?|reference list|bibliography)|works cited|(?:قائمة )?المراجع(?: \w+)?"
)
LIST_HEADING = re.compile(rf"[#*_\s]*(?:{_REFERENCES})[*_\s]*(?::[*_\s]*(?P<entry>.*))?", re.IGNORECASE)
# These also head a methodology's account of its material.
SOURCES_HEADING = re.compile(r"[#*_\s]*(?:reference|sources|(?:قائمة )?المصادر(?: والمراجع)?)[*_:\s]*", re.IGNORECASE)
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
    if _DATED_THING.fullmatch(found["name"]) and not re.search("[,،]", content[: found.start("year")]):
        return None
    # Of several works in one breath, the first must not stand for all.
    return ("" if re.search(_YEAR, found["tail"] or "") else found["name"]), found["year"]


def around_the_work(content: str) -> list[str]:
    """What a citation's bracket holds besides the first author and year: its lead, page, further years and remarks."""
    found = _AUTHOR_YEAR.fullmatch(content.strip()) or _ARABIC_AUTHOR_YEAR.fullmatch(content.strip())
    assert found
    return [part for part in ((found["lead"] or "").strip(), after_the_year(found)) if part]


def after_the_year(found: re.Match[str]) -> str:
    rest = found.string[found.end("year") : found.end()].strip(" )")
    page = "ص. " if text.is_arabic(found[0]) else "p. "
    if re.match(rf"[,،]\s*{_YEAR}", rest):  # Another work of the same authors, still to be linked.
        return f"{found.groupdict().get('arabic') or found['name']}{rest}"
    return re.sub(r"^[,،:]\s*(?=\d)", page, rest).lstrip(",،: ")


def names_a_source(phrase: str) -> bool:
    dated = (found for found in _NAME_AND_YEAR.finditer(phrase) if not _DATED_THING.fullmatch(found["name"]))
    return any(is_past(found["year"]) for found in dated) or any(p.search(phrase) for p in (UNDATED_TEAM, ADDRESS))


def names_an_author(found: re.Match[str]) -> bool:
    """Whether what NARRATIVE found before the date is a person, and not a treaty, a law or a place."""
    before, named = found.string[: found.start()][-40:], found[0].rpartition("(")[0].strip()
    if re.search(rf"{_ET_AL}$", named):
        return True
    if found["name"]:
        return bool(_ATTRIBUTES.search(before))
    return bool(_ARABIC_ATTRIBUTES.search(before)) and not _DATED_THING.fullmatch(found["arabic"])


def is_planned_date(name: str, year: str, own_words: str) -> bool:
    """As in (Riyadh, 2027): a name that the researcher gave, with a year that is not over."""
    return bool(name) and name in own_words and year[:4].isdigit() and int(year[:4]) >= date.today().year


def is_past(year: str) -> bool:
    """A target such as Vision 2030 is no date of publication."""
    return not year[:4].isdigit() or int(year[:4]) <= date.today().year + 1
