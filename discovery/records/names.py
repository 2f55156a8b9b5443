"""Parses authors' names, and lists of them, from the many ways in which they are written."""

import re
from dataclasses import dataclass

from discovery.records import conjunctions
from shamra import text

_ORGANISATION = re.compile(
    r"\b(organi[sz]ation|universit(y|é|ät)|institute?s?|association|society|committee|consortium|group|ministry|"
    r"council|agency|department|cent(er|re)s?|collaborat\w+|foundation|nations|bank|commission|team|network|academy|"
    r"bureau|office|authority|investigators|corporation|programme|federation|union|college|inc|ltd|task force)\b"
    r"|^(ال)?(منظمة|وزارة|جامعة|مركز|هيئة|معهد|جمعية|مجلس|مؤسسة|لجنة|[أا]مم|بنك|مجمع|مكتب|اتحاد|رابطة|[إا]دارة|كلية|"
    r"صندوق|وكالة|جهاز|ديوان|برنامج|شركة|قسم|فريق|مجموعة|دار|شبكة|نقابة|منتدى|مصلحة|دائرة|[أا]مانة|عمادة|[أا]كاديمية|"
    r"مديرية|سلطة|مكتبة|مدرسة|مختبر|مخبر|وحدة|شعبة|رئاسة|محكمة|مفوضية|مرصد|حكومة|غرفة|مشروع|نخبة من)\s",
    re.IGNORECASE,
)
_LATIN_PARTICLES = {"van", "von", "de", "der", "den", "da", "del", "di", "dos", "la", "le", "al", "el", "bin", "abu"}
_ARABIC_BINDS_NEXT = {"عبد", "ابو", "ابن", "بن", "بنت", "ال", "ام", "بو", "ولد", "ايت"}
_ARABIC_BINDS_PREVIOUS = {"الدين", "الله", "الاسلام"}
_INITIALS = re.compile(r"(?:[A-ZÀ-ÖØ-ÞŠŽŁİ]\.?-?){1,3}|(?:\w\.-?){1,5}")
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_ET_AL = re.compile(r"(?:(?:^|,? )(?:et\.? al\.?|and others)|^others|(?:^|،? )و ?[آاأ]خرون)$", re.IGNORECASE)
_BRACED = re.compile(r"\{([^{}]*)\}(?:, ?(.*))?")
_USUAL = re.compile(r"([A-Z][a-z]{1,30}), ((?:[A-Z]\.){1,4}|[A-Z][a-z]{2,30}(?: [A-Z]\.?)?)")
_TWO_PLAIN_NAMES = re.compile(
    r"(?!(?:Van|Von|De|Del|Da|Di|La|Le|Al|El|Abu|Bin) )[A-Z][a-z]+ [A-Z][a-z]+, [A-Z][a-z]+ [A-Z][a-z]+"
)
LONGEST_NAME = 500  # In characters, which leaves room for an organisation's full name.
_MOST_PARSED = 2 * LONGEST_NAME  # Enough for `limits` to see that a name is too long, and say so.


@dataclass(frozen=True)
class Name:
    """An organisation or a single name has only `family`."""

    family: str
    given: str = ""

    def __str__(self) -> str:
        return f"{self.family}, {self.given}" if self.given else self.family


def name_of(family: str, given: str = "") -> Name:
    """A name from its separate parts, without the braces and separators that have a meaning in a list of names."""
    family, given = (
        text.one_line(re.sub("[{}]", "", re.sub("[;؛|]", ",", part[:_MOST_PARSED]))).strip(" ,،")
        for part in (family, given)
    )
    return Name(family, given) if family else Name(given)


def parse_names(written: str, *, in_a_cell: bool = False) -> list[Name]:
    """The names in a line, divided by semicolons, "and", or commas where those cannot be inside a name.

    A sheet's cell is expected to hold several, so there two full names with a comma between are two people.
    """
    if usual := _USUAL.fullmatch(written):  # A shortcut for the commonest form, several times faster.
        return [Name(usual[1], usual[2])]
    pieces = re.split(r"[;؛|\n]", written)
    if len(pieces) == 1 and not _BRACED.fullmatch(written):
        runs = _split_at_waw(_ET_AL.sub("", text.one_line(written)))
        pieces = [piece for run in runs for piece in _split_list(run, in_a_cell or len(runs) > 1)]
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
            if _ORGANISATION.search(f"{first} "):
                break
            if _starts_next_name(last, words[at : at + 6]):
                runs.append(" ".join(words[start:at]).rstrip(",،"))
                words[at], start = conjunctions.without_it(word), at
    return [*runs, " ".join(words[start:])] if runs else [written]


def _starts_next_name(before: list[str], after: list[str]) -> bool:
    word, previous = after[0], before[-1]
    if word == "و" or previous == "و" or text.fold(previous) in _ARABIC_BINDS_NEXT:
        return False
    if _ORGANISATION.search(" ".join(after)):  # وزارة, وكالة.
        return False
    if conjunctions.surely_joins(word) or _ORGANISATION.search(" ".join(after)[1:]):
        return True
    if re.fullmatch(r"ال\w+ي وال\w+ي", " ".join(before + after[:1])):  # Family names alone, as in a citation.
        return True
    whole = all(len(_arabic_parts(" ".join(side))) > 1 for side in (before, [word[1:], *after[1:]]))
    family_first = previous[-1] in ",،" or any(part[-1] in ",،" for part in after[:2])
    return whole and conjunctions.may_join(word, previous, family_first=family_first)


def _split_list(written: str, in_a_cell: bool) -> list[str]:
    if _ORGANISATION.search(written) and not re.search(r"\b\w\.|[a-z] [A-Z]{1,3},", written):
        return [written]
    joined = re.split(r",? (?:and|AND|&) |،? و |، ?و(?=ال)", written)
    given_first = (in_a_cell and (text.is_arabic(written) or bool(_TWO_PLAIN_NAMES.fullmatch(written)))) or (
        len(joined) > 1 and not re.search("[,،]", joined[-1])
    )
    return [name for piece in joined for name in _split_at_commas(piece, given_first)]


def _split_at_commas(written: str, given_first: bool) -> list[str]:
    parts = [part.strip()[:_MOST_PARSED] for part in re.split("[,،]", written) if part.strip()]
    parts = [part for part in parts if not _SUFFIX.fullmatch(part)] if len(parts) > 3 else parts
    if len(parts) < 2 or (len(parts) == 3 and any(map(_SUFFIX.fullmatch, parts))):
        return [written]
    if any(map(_is_initials, parts)):  # "Sample, A., Mock, B."
        names: list[str] = []
        for part in parts:
            names.append(f"{names.pop()}, {part}" if names and _is_initials(part) else part)
        return names
    whole = [len(_arabic_parts(part) if text.is_arabic(part) else part.split()) > 1 for part in parts]
    with_initials = [any(_INITIALS.fullmatch(word) for word in part.split()) for part in parts]
    with_initials = [has or bool(_ORGANISATION.search(part)) for has, part in zip(with_initials, parts, strict=True)]
    if all(with_initials) or (all(whole) and (given_first or len(parts) > 2)):  # "Sample A., Mock B."
        return parts
    if len(parts) % 2 == 0:
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return parts if sum(whole) > 1 else [written]


def _is_initials(part: str) -> bool:
    return all(_INITIALS.fullmatch(word) for word in part.split())


def unambiguous(name: Name) -> str:
    """The name as `parse_names` reads it back: with braces around the family name, if it needs them."""
    if parse_names(str(name), in_a_cell=True) == [name] == [parse_name(str(name))]:
        return str(name)
    return f"{{{name.family}}}, {name.given}" if name.given else f"{{{name.family}}}"


def parse_name(written: str) -> Name:
    written = text.one_line(written[: 3 * _MOST_PARSED]).strip(" ,،;")
    if braced := _BRACED.fullmatch(written):
        return name_of(braced[1], braced[2] or "")
    # Scopus adds each author's id, and says so when there is no author.
    name = _parse(_ET_AL.sub("", re.sub(r" \(\d{6,}\)$|^\[No author name available\]$|[{}]", "", written)))
    return name_of(name.family, name.given)


def _parse(written: str) -> Name:
    family, *rest = (part.strip() for part in re.split("[,،]", written))
    if _ORGANISATION.search(written) and " " in family and not _is_initials(" ".join(rest) or family.split()[-1]):
        return Name(written)
    if rest:
        return Name(family, " ".join(sorted(filter(None, rest), key=lambda part: bool(_SUFFIX.fullmatch(part)))))
    parts = _arabic_parts(written) if text.is_arabic(written) else written.split()
    if len(parts) < 2:
        return Name(written)
    if len(parts) > 2 and _SUFFIX.fullmatch(parts[-1]):
        name = _parse(" ".join(parts[:-1]))
        return Name(name.family, f"{name.given} {parts[-1]}")
    short_family = parts[0].isalpha() and len(parts[0]) > len(parts[-1].replace(".", ""))  # "LI Y".
    if _INITIALS.fullmatch(parts[-1]) and (short_family or not _INITIALS.fullmatch(parts[0])):  # PubMed's "Sample AB".
        first_initial = next(at for at, part in enumerate(parts) if at and _INITIALS.fullmatch(part))
        return Name(" ".join(parts[:first_initial]), " ".join(parts[first_initial:]))
    start = len(parts) - 1
    while start > 1 and parts[start - 1].lower() in _LATIN_PARTICLES:
        start -= 1
    return Name(" ".join(parts[start:]), " ".join(parts[:start]))


def _arabic_parts(written: str) -> list[str]:
    """Compounds such as عبد الله and أبو تجريبي count as one part."""
    parts: list[str] = []
    for word in written.split():
        if parts and (
            text.fold(parts[-1].split()[-1]) in _ARABIC_BINDS_NEXT or text.fold(word) in _ARABIC_BINDS_PREVIOUS
        ):
            parts[-1] += f" {word}"
        else:
            parts.append(word)
    return parts
