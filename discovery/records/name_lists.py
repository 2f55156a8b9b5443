"""Divides a list of authors into names, from the many ways in which such lists are written."""

import re

from discovery.records import conjunctions, honorifics, names, organisations
from discovery.records.names import Name, parse_name
from shamra import text

_USUAL = re.compile(r"([A-Z][a-z]{1,30}), ((?:[A-Z]\.){1,4}|(?!Prof|Mrs|Sir|Jnr|Snr)[A-Z][a-z]{2,30}(?: [A-Z]\.?)?)")
_IN_PUBMEDS_FORM = re.compile(r"(?:[^,]+ [A-Z]{1,3}, )+[^,]+ [A-Z]{1,3}")  # "Sample A, Mock B; Example Group".
_TWO_PLAIN_NAMES = re.compile(
    r"(?!(?:Van|Von|De|Del|Da|Di|La|Le|Al|El|Abu|Bin) )[A-Z][a-z]+ [A-Z][a-z]+, [A-Z][a-z]+ [A-Z][a-z]+"
)


def parse_names(written: str, *, in_a_cell: bool = False) -> list[Name]:
    """The names in a line, divided by semicolons, "and", or commas where those cannot be inside a name.

    A sheet's cell is expected to hold several, so there two full names with a comma between are two people.
    """
    if usual := _USUAL.fullmatch(written):  # A shortcut for the commonest form, several times faster.
        return [Name(usual[1], usual[2])]
    written = honorifics.without_degrees(written)
    pieces = re.split(r"[;؛|\n]", written)
    if len(pieces) == 1 and not names.BRACED.fullmatch(written):
        runs = _split_at_waw(names.ET_AL.sub("", text.one_line(written)))
        pieces = [piece for run in runs for piece in _split_list(run, in_a_cell or len(runs) > 1)]
    elif _IN_PUBMEDS_FORM.fullmatch(pieces[0]):
        pieces[:1] = pieces[0].split(",")
    elif "و" in written:
        pieces = [run for piece in pieces for run in _split_at_waw(_without_and(piece))]
    return [name for piece in pieces if (name := parse_name(piece)).family]


def _without_and(piece: str) -> str:
    """Removes the Arabic "and" from a list's last name, which may follow a separator as well."""
    words = piece.split()
    given_first = len(words) > 1 and not re.search("[,،]", piece)
    return conjunctions.without_it(piece.strip()) if given_first and conjunctions.surely_joins(words[0]) else piece


def _split_at_waw(written: str) -> list[str]:
    """Splits at each attached و that has a full name on either side. An organisation's name runs to the end."""
    if not re.search("[ ,،]و", written) or "{" in written:
        return [written]
    words = re.sub("([,،])(?=و)", r"\1 ", written).split()
    runs, start = [], 0
    for at, word in enumerate(words):
        if at > start and word.startswith("و"):
            first, last = " ".join(words[start : start + 2]), words[max(start, at - 6) : at]
            if organisations.WORD.search(f"{first} "):
                break
            if _starts_next_name(last, words[at : at + 6]):
                runs.append(" ".join(words[start:at]).rstrip(",،"))
                words[at], start = conjunctions.without_it(word), at
    return [*runs, " ".join(words[start:])] if runs else [written]


def _starts_next_name(before: list[str], after: list[str]) -> bool:
    word, previous = after[0], before[-1]
    if word == "و" or previous == "و" or text.fold(previous) in names.ARABIC_BINDS_NEXT:
        return False
    if organisations.WORD.search(" ".join(after)):  # وزارة, وكالة.
        return False
    if conjunctions.surely_joins(word) or organisations.WORD.search(" ".join(after)[1:]):
        return True
    if re.fullmatch(r"ال\w+ي وال\w+ي", " ".join(before + after[:1])):  # Family names alone, as in a citation.
        return True
    whole = all(len(names.arabic_parts(" ".join(side))) > 1 for side in (before, [word[1:], *after[1:]]))
    family_first = previous[-1] in ",،" or any(part[-1] in ",،" for part in after[:2])
    return whole and conjunctions.may_join(word, previous, family_first=family_first)


def _split_list(written: str, in_a_cell: bool) -> list[str]:
    if (person := re.match(r"([A-Z][a-z]+, [A-Z][a-z]+) and (?=[^,]+$)", written)) and organisations.is_one(
        written[person.end() :]
    ):
        return [person[1], written[person.end() :]]
    if organisations.is_one(written) and not re.search(
        r"\b\w\.|[a-z] [A-Z]{1,3},", re.sub(r"\bU\.[SKN]\.", "", written)
    ):
        return [written]
    joined = re.split(r",? (?:and|AND|&) |،? و |، ?و(?=ال)", written)
    given_first = (in_a_cell and (text.is_arabic(written) or bool(_TWO_PLAIN_NAMES.fullmatch(written)))) or (
        len(joined) > 1 and not re.search("[,،]", joined[-1])
    )
    return [name for piece in joined for name in _split_at_commas(piece, given_first)]


def _split_at_commas(written: str, given_first: bool) -> list[str]:
    parts = [part.strip()[: names.MOST_PARSED] for part in re.split("[,،]", written) if part.strip()]
    if len(parts) < 2 or (len(parts) == 3 and any(map(names.SUFFIX.fullmatch, parts))):
        return [written]
    if len(parts) > 3:
        parts = _with_suffixes_joined(parts)
    if any(names.is_initials(part.partition(",")[0]) for part in parts):  # "Sample, A., Mock, B."
        joined: list[str] = []
        for part in parts:
            follows = joined and names.is_initials(part.partition(",")[0])
            joined.append(f"{joined.pop()}, {part}" if follows else part)
        return joined
    whole = [len(names.arabic_parts(part) if text.is_arabic(part) else part.split()) > 1 for part in parts]
    with_initials = [any(names.INITIALS.fullmatch(word) for word in part.split()) for part in parts]
    with_initials = [
        has or bool(organisations.WORD.search(part)) for has, part in zip(with_initials, parts, strict=True)
    ]
    if all(with_initials) or (all(whole) and (given_first or len(parts) > 2)):  # "Sample A., Mock B."
        return parts
    if len(parts) % 2 == 0:
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return parts if sum(whole) > 1 else [written]


def _with_suffixes_joined(parts: list[str]) -> list[str]:
    joined = parts[:1]
    for part in parts[1:]:
        joined.append(f"{joined.pop()}, {part}" if names.SUFFIX.fullmatch(part) else part)
    return joined


def is_cut_short(written: str) -> bool:
    """Whether a name, or a list of them, ends in "et al." or the like."""
    return bool(names.ET_AL.search(text.one_line(written[-40:]).strip(";؛,، ")))


def written_out(people: tuple[Name, ...], cut_short: bool) -> list[str]:
    """Each name so that it reads back the same, and "et al." if the list goes on."""
    return [*map(unambiguous, people), *["et al."] * cut_short]


def unambiguous(name: Name) -> str:
    """The name as `parse_names` reads it back: with braces around the family name, if it needs them."""
    written = ", ".join(filter(None, [name.family, name.given, name.suffix]))
    if parse_names(written, in_a_cell=True) == [name] == [parse_name(written)] and not is_cut_short(written):
        return written
    return ", ".join(filter(None, [f"{{{name.family}}}", name.given, name.suffix]))
