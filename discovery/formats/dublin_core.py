"""Reads a Dublin Core description. Its fields are loose, so this knows how OJS and DSpace fill them."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from discovery.formats import languages, vocabulary
from discovery.formats.entries import Entry
from discovery.formats.languages import Value
from discovery.records import dates, fields, inline
from shamra import text

Description = dict[str, list[Value]]  # By the name of the element. A missing one is an empty list.
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_AN_ABSTRACT = re.compile(
    r"made available in dspace|submitted by .{0,200} on \d{4}-|approved for entry into|includes bibliograph"
    r"|thesis ?[(:]|https?://\S+$|(?:[ivxl]+, ?)?\d+ ?(?:p|pp|pages|leaves|f|ص|صفحة|ورقة)\b.{0,80}$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"https?:|info:|urn:|doi:|10\.\d{4}|(?:e-?|p-?)?is[sb]n|[\d -]+x?$", re.IGNORECASE)
_ONLY_A_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi: ?|info:eu-repo/semantics/altIdentifier/doi/)?10\.\S+")
_NUMBER = r"\W{0,4}(\d{1,4}(?:[-/]\d{1,4})?)"
_VOLUME = re.compile(rf"\b(?:vol(?:ume)?|tome|(?:ال)?مجلد|مج){_NUMBER}", re.IGNORECASE)
_ISSUE = re.compile(rf"\b(?:no|nº|n°|num[eé]ro|number|issue|iss|(?:ال)?عدد|ع){_NUMBER}", re.IGNORECASE)
_PAGES = re.compile(r"(?:pp?\.? ?|ص ?)?e?\d{1,6}(?: ?[-–—] ?\d{1,6})?")
_CITED_PLACE = re.compile(r"\W{1,3}(\d{1,4}) ?\((\d{1,4})\)(?:\W{1,3}(\d{1,6}[-–]\d{1,6}))?")
_THESIS = re.compile(r"\b(?:these|memoire|magister|مذكره)\b")


def values_of(elements: list[Element]) -> list[Value]:
    found = (Value(inline.of_element(element).strip(), element.get(_LANG, "")[:2].lower()) for element in elements)
    return [value for value in found if value.text]


def described(dc: Element) -> Description:
    description: Description = defaultdict(list)
    for element in dc:
        description[element.tag.rpartition("}")[2].lower()] += values_of([element])
    return description


def entry_of(description: Description) -> Entry:
    def every(name: str) -> list[str]:
        return [text.one_line(value.text) for value in description[name]]

    title, other_title = languages.titles(description["title"], every("language"))
    plain = (Value(inline.plain_text(value.text), value.tag) for value in description["description"])
    summaries = [one for one in plain if any(map(str.isalpha, one.text)) and not _NOT_AN_ABSTRACT.match(one.text)]
    abstract, other_abstract = languages.abstracts(summaries, title, other_title)
    addresses = list(filter(fields.web_address, every("identifier")))
    url = next((address for address in addresses if not _ONLY_A_DOI.fullmatch(address)), "")
    kind = _kind(every("type"))
    publisher = languages.in_script(description["publisher"], title.script)
    values = {
        "title": title.text,
        "other_title": other_title.text,
        "abstract": abstract,
        "other_abstract": other_abstract,
        "year": _date(every("date")),
        "type": kind,
        "degree": next(filter(None, map(vocabulary.degree, every("type"))), ""),
        "doi": _doi(every("identifier"), [] if "/article/view/" in url else every("relation")),
        "url": url,
        "language": title.tag or next(iter(every("language")), ""),
    }
    values |= {name: next(iter(every(name)), "") for name in ("edition", "place")}  # Only MODS has these.
    if kind not in ("thesis", "book", "report"):
        values |= {name: value for name, value in _place(description, title.script).items() if value}
    # OJS gives the journal's name when it knows no publisher.
    values["publisher"] = "" if publisher == values.get("venue") else publisher
    keywords = [word for subject in every("subject") for word in _keywords(subject)]
    authors = languages.authors(description["creator"], title.script)
    return Entry(values, [*authors], keywords, editors=[*every("editor")], translators=[*every("translator")])


def _kind(types: list[str]) -> str:
    for written in types:
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", written.rpartition("/")[2]).replace("book Part", "chapter")
        if kind := "thesis" if _THESIS.search(text.normalise(words)) else vocabulary.work_type(words):
            return kind
    return ""


def _date(given: list[str]) -> str:
    """The date of issue. DSpace puts two timestamps before it, for the deposit, and they say nothing of the work."""
    dated = [date for date in given if not date.startswith("info:") and dates.years(date)[0]]
    if typed := [date for date in dated if not re.search(r"\dT\d", date)]:
        return typed[0]
    return dated[-1] if dated and len(dated) != 2 else ""


def _doi(identifiers: list[str], relations: list[str]) -> str:
    """DSpace often has the DOI as its one relation. In OJS a relation's DOI is a file's, and a source's an issue's."""
    related = {fields.bare_doi(relation) for relation in relations if _ONLY_A_DOI.fullmatch(relation)}
    own = [fields.bare_doi(value) for value in identifiers if _ONLY_A_DOI.search(value) and "/article/" not in value]
    return next(filter(None, own), related.pop() if len(related) == 1 else "")


def _place(description: Description, script: str) -> dict[str, str]:
    """The journal, with the volume, issue, pages and year where they are given."""
    publishers = {value.text for value in description["publisher"]}
    sources, relations = (
        [value for value in description[name] if not _NOT_A_NAME.match(value.text) and value.text not in publishers]
        for name in ("source", "relation")
    )
    source = inline.plain_text(languages.in_script(sources or relations, script))
    venue, *rest = (part.strip() for part in re.split("[;؛]", source))
    rest = [text.western_digits(part) for part in rest]
    pages = rest.pop() if len(rest) > 1 and _PAGES.fullmatch(rest[-1]) else ""
    numbering = " ".join(rest).partition("): ")[0]  # What follows is the issue's title.
    # The issue's year is the one to cite. An old issue's `date` is often the day on which it was put online.
    years = re.findall(r"\((\d{4})(?:\)|$)", numbering)
    place = {"venue": venue, "pages": pages, "year": years[-1] if years and dates.years(years[-1])[0] else ""}
    for name, pattern in (("volume", _VOLUME), ("issue", _ISSUE)):
        place[name] = found[1] if (found := pattern.search(numbering)) else ""
    for citation in description["identifier"][: languages.MOST_VALUES] if venue and not rest else ():
        if venue in citation.text and (found := _CITED_PLACE.match(citation.text.rpartition(venue)[2])):
            place |= dict(zip(("volume", "issue", "pages"), found.groups(""), strict=True))
    return place


def _keywords(subject: str) -> list[str]:
    """Authors often type a whole list into one field. A single Latin comma may be a heading's, as in "Law, Islamic"."""
    return re.split("[,،]" if subject.count(",") > 1 else "،", subject)
