"""Reads and writes the lists of names in BibTeX's fields."""

import re

from discovery.formats import latex
from discovery.records import inline
from discovery.records.name_lists import is_cut_short
from discovery.records.names import Name, name_of, parse_name

_AND = r" (?i:and) | و "
_NAMED_PART = re.compile(r'"?\s*(family|given|prefix|suffix|useprefix|[a-z-]+-i)\s*=\s*(.*?)"?')


def read(field: str) -> list[str | Name]:
    pieces = latex.split(field, f"{_AND}|[;؛]")
    if len(pieces) == 1 and "{" not in field and field.count("،") > 1:  # An Arabic list, with no "and".
        return [latex.to_text(field)]
    names: list[str | Name] = [*map(_name, pieces)]
    return [*names, "et al."] if pieces and is_cut_short(latex.to_text(pieces[-1])) else names


def _name(written: str) -> Name:
    family, *given = latex.split(written, "[,،]") or [""]
    if named := {
        found[1]: latex.to_text(found[2]) for part in (family, *given) if (found := _NAMED_PART.fullmatch(part))
    }:
        prefix = named.get("prefix", "")
        joined = f"{prefix}{'' if prefix.endswith(('-', chr(39), '’')) else ' '}{named.get('family', '')}"
        return name_of(joined, named.get("given", ""), named.get("suffix", ""))
    if family.startswith("{") and family.endswith("}") and len(latex.split(family, " ")) == 1:
        *suffix, first = map(latex.to_text, given or [""])
        return Name(latex.to_text(family), first, " ".join(suffix))
    *before, last = latex.split(written, " ")
    if not given and last.startswith("{") and " " in last:  # "Anna {Van Sample}".
        return Name(latex.to_text(last), latex.to_text(" ".join(before)))
    return parse_name(inline.without_tags(latex.to_text(written)))


def written(names: tuple[Name, ...], cut_short: bool) -> str:
    return " and ".join([*map(_written, names), *["others"] * cut_short])


def _written(name: Name) -> str:
    parts = [part for part in (name.family, name.suffix, name.given) if part]
    bare, escaped = ", ".join(parts), list(map(latex.from_text, parts))
    if name.given and latex.split(f" {', '.join(escaped)} ", _AND) == [bare] and _name(bare) == name:
        return bare
    return ", ".join(f"{{{part}}}" for part in escaped)
