"""Adapts a CSL style's XML before the engine reads it: to Arabic, and to the manuals of Shamra's first three styles."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from research_plans.citations.styles.catalogue import CSL, Style
from research_plans.citations.styles.parts import ARABIC_WORDS

AND = "\ue100"  # Stands for و, which the engine would part from the next name with a space.
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ARABIC_OF = {word: arabic for arabic, words in ARABIC_WORDS["literals"].items() for word in words.split("|")}
_LITERAL = re.compile(
    rf"(?<![\w/.])(?:{'|'.join(map(re.escape, sorted(_ARABIC_OF, key=len, reverse=True)))})(?![\w/])", re.IGNORECASE
)
# These make sense only for Latin letters and figures.
_LATIN_ONLY = ("initialize-with", "text-case", "font-variant", "strip-periods", "page-range-format")
# What a reference has only because of the others in its list.
_FROM_THE_LIST = ("disambiguate-add-year-suffix", "subsequent-author-substitute")


@lru_cache(maxsize=32)
def adapted(style: Style, *, arabic: bool, each_alone: bool) -> str:
    root = fromstring(style.xml)
    for info in root.findall(f"{CSL}info"):  # Without its links, the engine has nothing to fetch.
        root.remove(info)
    _mend_labels(root)
    _keep_editors_from_chapters(root)
    if style.name in ("apa", "vancouver"):
        for bibliography in root.iter(f"{CSL}bibliography"):
            bibliography.set("delimiter-precedes-et-al", "always")
    if style.name == "harvard":  # Cite Them Right is British, though its file names no country.
        root.set("default-locale", "en-GB")
    if style.name == "vancouver":
        for group in root.iterfind(f"{CSL}macro[@name='report-number']//{CSL}group"):
            group.set("delimiter", " رقم " if arabic else " No.: ")
            group[-1].attrib = {"variable": "number"}
    if each_alone:
        _without(root, _FROM_THE_LIST)
    if arabic:
        _into_arabic(root)
    return tostring(root, encoding="unicode").replace("ns0:", "").replace("xmlns:ns0=", "xmlns=")


def _mend_labels(root: Element) -> None:
    """Where `names` has a label and no `name`, pandoc prints the label first: "In, editorsMock B"."""
    for names in root.iter(f"{CSL}names"):
        if names.find(f"{CSL}label") is not None and names.find(f"{CSL}name") is None:
            names.insert(0, Element(f"{CSL}name"))


def _keep_editors_from_chapters(root: Element) -> None:
    """Most styles put a book's editor in the place of a chapter's missing author, as if the chapter were theirs."""
    for_authors = (names for names in root.iter(f"{CSL}names") if names.get("variable") in ("author", "composer"))
    for parent in [
        one for names in for_authors for substitute in names.findall(f"{CSL}substitute") for one in substitute.iter()
    ]:
        for at, child in enumerate(parent):
            named = child.get("variable") if child.tag == f"{CSL}names" else child.get("macro")
            if re.match("editor|translator", named or ""):
                parent[at] = choice = Element(f"{CSL}choose")
                SubElement(choice, f"{CSL}if", type="chapter paper-conference", match="none").append(child)


def _without(root: Element, attributes: tuple[str, ...]) -> None:
    for element in root.iter():
        for name in attributes:
            element.attrib.pop(name, None)


def _into_arabic(root: Element) -> None:
    _without(root, _LATIN_ONLY)
    _join_every_name(root)
    for element in root.iter():
        if element.tag == f"{CSL}et-al":
            element.attrib.pop("font-style", None)
        if "and" in element.attrib:
            element.set("and", "text")
        for name in ("value", "prefix", "suffix", "delimiter"):
            if (written := element.get(name)) and "://" not in written:
                element.set(name, _LITERAL.sub(lambda found: _ARABIC_OF[found[0].lower()], _with_arabic_signs(written)))
    for locale in root.findall(f"{CSL}locale"):
        root.remove(locale)
    root.set("default-locale", "ar")
    root.insert(0, _locale())


def _join_every_name(root: Element) -> None:
    """Where English has "and" before the last name, Arabic has it before each."""
    inherited = root.attrib | next((element.attrib for element in root.findall(f"{CSL}bibliography")), {})
    for element, attribute in ((root, "name-delimiter"), *((name, "delimiter") for name in root.iter(f"{CSL}name"))):
        if "and" in (options := inherited | element.attrib):
            element.set(attribute, f"{',' * (options.get('delimiter-precedes-last') == 'always')} {AND}")


def _with_arabic_signs(written: str) -> str:
    return re.sub(r"(?<= )(?:&|and)(?= )", AND, written).replace("“", "«").replace("”", "»")


def _locale() -> Element:
    locale = Element(f"{CSL}locale", {_LANG: "ar"})
    terms = SubElement(locale, f"{CSL}terms")
    forms = ARABIC_WORDS["csl"] | {"verb-short": ARABIC_WORDS["csl"]["verb"]}
    for form, words in [*forms.items(), ("long", {"and": AND}), ("symbol", {"and": AND})]:
        for name, wording in words.items():
            term = SubElement(terms, f"{CSL}term", name=name, form=form)
            if isinstance(wording, str):
                term.text = wording
            else:
                SubElement(term, f"{CSL}single").text, SubElement(term, f"{CSL}multiple").text = wording
    return locale
