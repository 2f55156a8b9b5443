"""Recognises what looks like a source that was typed, instead of cited by marker.

Most of these forms can also be ordinary text: TIMSS (2019) is a data set, and [2, 5] an interval. See `is_certain`.
"""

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
_NO_ONES_NAME = r"(?![وب]?(?:ال)?(?:عينة|مجتمع|دراس[ةي]|جامعي|عام|سنة|عدد\w{0,2}|قوامها|بالغ|[يت]?بلغت?|من|إلى)\b)"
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
_STUDY = "(?:study|survey|trial|review|meta-analysis|report|paper|article)"
SAYS = r"(?:found|says|wrote|(?:show|report|argu|not|conclud|observ|propos|demonstrat)(?:ed|e?s(?= that)))\b"
ARABIC_SAYS = r"\b[وف]?(?:أشار|[يت]رى|ذكر|أكد|وجد|توصل|أوضح|أظهر)ت?"
# Words before a name that show it to be an author, and words that show it to be a document cited as an authority.
_ATTRIBUTES = re.compile(rf"(?:[Aa]ccording to|(?:shown|proposed|developed) by|{ARABIC_SAYS}|\bو?دراسة) \Z")
_APPEALS = re.compile(r"\b(?:(?:[Uu]nder|follows) the (?:[A-Z]\w+ |of )*|وفق )\Z")

BRACKETED = re.compile(
    r" ?(?:\((?P<round>(?:[^()\[\]\n]|\[[A-Z]+\]){4,400})\)|(?<!\[)\[(?P<square>[^()\[\]@\n]{4,400})\])"
)
NARRATIVE = re.compile(
    rf"(?<![\w'’-])(?:(?P<bold>\*\*)?(?P<name>{_LATIN_NAME})"
    rf"(?:(?:, {_LATIN_NAME}){{0,4}},? (?:and |& |و ?){_LATIN_NAME})?{_ET_AL}?(?(bold)\*\*)"
    rf"|{_NO_ONES_NAME}(?P<arabic>{_ARABIC_NAME})(?: و{_ARABIC_NAME})?{_ET_AL}?) ?\({_DATE}\)"
)
_AUTHORS = rf"(?<![\w-]){_LATIN_NAME}(?: (?:and|&) {_LATIN_NAME})?{_ET_AL}?"
IN_PROSE = re.compile(
    rf"\b(?:[Aa]n? |[Tt]he )?(?:{_YEAR} {_STUDY} by {_AUTHORS}|{_STUDY} by {_AUTHORS} in {_YEAR})"
    rf"(?: in(?: {_LATIN_NAME}){{1,5}})?|{_AUTHORS}(?<=['’]s) {_YEAR} {_STUDY}"
    rf"|(?<=ccording to ){_AUTHORS},? (?:in )?{_YEAR}|{_AUTHORS},? {_YEAR},?(?= {SAYS})"
    rf"|(?:(?<![\w-]){_ARABIC_NAME} و ?[آأا]خر[وي]ن،? (?:(?:في )?(?:عام|سنة) )?"
    rf"|(?<=\bدراسة ){_ARABIC_NAME} (?:عام|سنة) ){_YEAR}"
)
UNDATED_TEAM = re.compile(rf"(?<![\w-]){_LATIN_NAME},? et al\b\.?(?:,? {_YEAR})?(?! ?\[\+?@)")
_NAME_AND_YEAR = re.compile(
    rf"(?<![\w-])(?P<name>{_LATIN_NAME}|{_ARABIC_NAME})(?:{_ET_AL},? \(?|[,،] | ?\()(?P<year>{_YEAR})"
)
NUMBERED = re.compile(
    r"(?P<quantity>\b(?:(?:scaled|normali[sz]ed) to|range(?: of)?|interval|المادة|الفقرة|البند) \[[^\[\]]+\])|"
    # What chatbots' own tools leave: [cite: 3], [Source 2], citeturn0search1, :contentReference[oaicite:0]{index=0}.
    r" ?(?P<labelled>(?<!\[)\[(?i:cite|citations?|sources?|refs?\.?|references?|web|doc|(?:ال)?(?:مصدر|مرجع)(?: رقم)?)"
    r"[:_ #]{0,2}\d[\d,،;–\s-]{0,40}\](?!\])|(?:file)?cite ?(?:turn\d+[a-z]+\d+)+|:?contentReference\[oaicite:\d+\]"
    r"(?:\{index=\d+\})?)|"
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
    # If the bracket lists several works, no name is returned, so that the first is not linked in place of them all.
    return ("" if re.search(_YEAR, found["tail"] or "") else found["name"]), found["year"]


def other_parts(content: str) -> list[str]:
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


def is_certain(found: re.Match[str]) -> bool:
    """Whether what NARRATIVE, IN_PROSE or NUMBERED found can be nothing but a source."""
    if found.re is NUMBERED:  # Several plain numbers may be an interval, or the values of a parameter.
        is_an_index = found[0][0] == "[" and re.search(r"\b\w\Z", _around(found)[0])
        is_several = re.fullmatch(r" ?\[\d+(?:(?:[,،;] ?\d+)+|[–-]\d+)\]", found[0])
        return bool(found["labelled"]) or not (found["quantity"] or is_an_index or is_several)
    before, after = _around(found)
    is_appealed_to = _APPEALS.search(before) and (text.is_arabic(found[0]) or not _goes_on_with_a_noun(after))
    return names_an_author(found) or bool(found.re is NARRATIVE and is_appealed_to and not has_an_acronym(found))


def names_an_author(found: re.Match[str]) -> bool:
    """Whether the name is plainly that of someone who is cited, and not a data set's, a law's or a place's."""
    before, after = _around(found)
    if re.search(rf"{_ET_AL}|\({_YEAR}[,،:](?!\s*{_YEAR})", found[0]):
        return True
    if text.is_arabic(found[0]):
        is_a_thing = _DATED_THING.fullmatch(found[0].split()[0])
        # «دراسة» is also "the study of", as in «دراسة الظاهرة عام 2020», unless it is what says something.
        says = _ATTRIBUTES.search(before) if found.re is NARRATIVE else re.search(rf"{ARABIC_SAYS} دراسة \Z", before)
        return bool(says) and not is_a_thing
    if re.match(rf",? (?:also )?(?:saw\b|{SAYS})", after):
        return found.re is NARRATIVE or not has_an_acronym(found)
    return bool(_ATTRIBUTES.search(before)) and not _goes_on_with_a_noun(after)


def is_certain_in_brackets(content: str, name: str, year: str) -> bool:
    """Whether a match of `author_and_year` must be a source. With no comma, (Excel 2019) may name a product."""
    if _DATED_THING.fullmatch(name) or (year[:4].isdigit() and int(year[:4]) > date.today().year):
        return False
    # Arabic often leaves the comma out, after a family name with its article.
    return not re.fullmatch(rf"(?:{_LATIN_NAME}(?: {_LATIN_NAME})*|(?!ال){_ARABIC_NAME}) {_YEAR}", content.strip())


def _around(found: re.Match[str]) -> tuple[str, str]:
    return found.string[max(0, found.start() - 60) : found.start()], found.string[found.end() : found.end() + 40]


def has_an_acronym(found: re.Match[str]) -> bool:
    return bool(re.search(r"\b[A-Z]{2,}\b", found[0]))


def _goes_on_with_a_noun(after: str) -> bool:
    return any(word not in text.STOP_WORDS for word in re.findall(r"\A (\w+)", after.lower()))


def is_planned_date(name: str, year: str, own_words: str) -> bool:
    """Whether it is a name that the researcher gave, with a year that is not over, as in (Riyadh, 2027)."""
    return bool(name) and name in own_words and year[:4].isdigit() and int(year[:4]) >= date.today().year


def is_past(year: str) -> bool:
    """A target such as Vision 2030 is no date of publication."""
    return not year[:4].isdigit() or int(year[:4]) <= date.today().year + 1
