"""Reads MODS as Dublin Core, for the few repositories that offer nothing else."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from discovery.formats.dublin_core import Description, values_of
from discovery.formats.languages import Value

NAMESPACE = "http://www.loc.gov/mods/v3"
_NAMES = {"": NAMESPACE}
_PATHS = {
    "description": ["abstract"],
    "subject": ["subject/topic"],
    "date": ["originInfo/dateIssued"],
    "publisher": ["originInfo/publisher"],
    "edition": ["originInfo/edition"],
    "place": ["originInfo/place/placeTerm[@type='text']"],
    "type": ["genre"],
    "language": ["language/languageTerm"],
    "identifier": ["location/url", "identifier"],
    "source": ["relatedItem[@type='host']/titleInfo/title"],
}
_ROLES = {
    "creator": {"author", "aut", "creator", "cre", "مؤلف", "المؤلف"},
    "editor": {"editor", "edt", "محرر", "المحرر"},
    "translator": {"translator", "trl", "مترجم", "المترجم"},
}


def described(mods: Element) -> Description:
    def texts(parent: Element, path: str) -> list[str]:
        return [value.text for value in values_of(parent.findall(path, _NAMES))]

    description: Description = defaultdict(list)
    for name, paths in _PATHS.items():
        description[name] = [value for path in paths for value in values_of(mods.findall(path, _NAMES))]
    for info in mods.findall("titleInfo", _NAMES):
        title = " ".join(texts(info, "nonSort") + texts(info, "title"))
        description["title"].append(Value(": ".join([title, *texts(info, "subTitle")])))
    for person in mods.findall("name", _NAMES):
        roles = {role.lower() for role in texts(person, "role/roleTerm")}
        parts = texts(person, "namePart[@type='family']") + texts(person, "namePart[@type='given']")
        name = ", ".join(parts or texts(person, "namePart")[:1])
        for element in (element for element, terms in _ROLES.items() if (roles or {"author"}) & terms):
            description[element].append(Value(f"{{{name}}}" if person.get("type") == "corporate" else name))
    return description
