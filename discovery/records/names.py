"""One author's name, and how to read it from the many ways in which it is written."""

import re
from dataclasses import dataclass, replace

from discovery.records import honorifics, organisations
from shamra import text

_PARTICLES = {"van", "von", "de", "der", "den", "da", "del", "di", "dos", "la", "le", "al", "el", "bin", "abu"}
ARABIC_BINDS_NEXT = {"عبد", "ابو", "ابن", "بن", "بنت", "ال", "ام", "بو", "ولد", "ايت"}
_ARABIC_BINDS_PREVIOUS = {"الدين", "الله", "الاسلام"}
INITIALS = re.compile(r"(?:[A-ZÀ-ÖØ-ÞŠŽŁİ]\.?-?){1,3}|(?:\w\.-?){1,5}")
_LOWER_CASE_PARTICLES = text.words("ten ter te du des das do dal dalla della degli dei las los zu zur af av op het")
_SUFFIXES = {"jr": "Jr.", "jnr": "Jr.", "sr": "Sr.", "snr": "Sr.", "ii": "II", "iii": "III", "iv": "IV", "v": "V"}
_SUFFIXES |= {"2nd": "II", "2d": "II", "3rd": "III", "3d": "III", "4th": "IV", "5th": "V"}
SUFFIX = re.compile(r"(?:[JS]n?r|II|III|IV|2n?d|3r?d|[45]th)\.?")
_ENDING = re.compile(rf"(?<=\S),? ({SUFFIX.pattern}|(?<=, )V|(?<=[A-Z]{{3}} )[JS]R\.?)$")
_SAYABLE = re.compile(r"[A-Z][AEIOUY][A-Z]|[AEIOU][A-Z][AEIOUY]|ANN|ART")
ET_AL = re.compile(
    r"(?:(?:^|[,;]? )\[?(?:et\.? al\.?|(?:and|&) others|u\. ?a\.|et coll\.)\]?|(?:^|; ?)others|,? ?(?:…|\.\.\.)"
    r"|(?:^|[،؛]? )\[?و ?(?:[آاأ]خر[وي]ن|زملا[ؤئ]ها?)\]?\.?|(?:^|؛ ?)[آاأ]خرون)$",
    re.IGNORECASE,
)
BRACED = re.compile(r"\{([^{}]*)\}(?:, ?(.*))?")
LONGEST_NAME = 500  # In characters, which leaves room for an organisation's full name.
MOST_PARSED = 2 * LONGEST_NAME  # Enough for `limits` to see that a name is too long, and say so.


@dataclass(frozen=True)
class Name:
    """A group or a single name has only `family`. A particle, as in "van Sample", is part of the family name."""

    family: str
    given: str = ""
    suffix: str = ""  # Jr., Sr., or a Roman numeral.

    def __str__(self) -> str:
        suffix = self.suffix and f"{',' * (self.suffix == 'V')} {self.suffix}"  # Without a comma, V is an initial.
        return f"{self.family}, {self.given}{suffix}" if self.given else self.family

    @property
    def particle(self) -> str:
        """The lower-case words that the family name starts with."""
        found = re.match(r"(?:[a-z']+ )+(?=[^\Wa-z])", self.family) if self.given else None
        return found[0].strip() if found else ""


def name_of(family: str, given: str = "", suffix: str = "") -> Name:
    """A name from its separate parts, with each title, particle and suffix taken from wherever a file put it."""
    family, given, suffix = map(_cleaned, (family, given, suffix))
    if not (family and given):
        return Name(family or given)
    if " " in given or " " in family or not given.isalpha():
        family, given, suffix = _sorted_out(family, given, suffix)
    if family.isupper() and len(family) > 1 and "." not in family:
        family, given = _recased(family), " ".join(map(_given_recased, given.split()))
    if suffix.lower().rstrip(".") not in _SUFFIXES and re.fullmatch("[A-Z][a-zú]+|[VX]I*", suffix):  # As Filho is.
        family = f"{family} {suffix}"
    return Name(family, given, _SUFFIXES.get(suffix.lower().rstrip("."), "") if given else "")


def _cleaned(part: str) -> str:
    """Without the braces and separators that have a meaning in a list of names."""
    part = text.one_line(re.sub("[{}]", "", re.sub("[;؛|]", ",", part[:MOST_PARSED]))).strip(" ,،") if part else ""
    while found := ET_AL.search(part, max(0, len(part) - 20)):
        part = part[: found.start()].strip(" ,،")
    return part


def _sorted_out(family: str, given: str, suffix: str) -> tuple[str, str, str]:
    family, given = honorifics.without_titles(family) or family, honorifics.without_titles(given)
    family = honorifics.without_degrees(family) or family
    given = re.sub(
        r",? \(?\d{4}-(?:\d{4})?\)?\.?$", "", honorifics.without_degrees(f", {given}")[2:]
    )  # A catalogue's dates.
    if found := re.search(r"(?<=\S) ((?:[AaEe]l|d)[-'’])$", given):  # "Sample, Ahmad Al-".
        family, given = found[1] + family, given[: found.start()]
    if found := _ENDING.search(family):
        family, suffix = family[: found.start()], found[1]
    if found := _ENDING.search(given):
        given, suffix = given[: found.start()], found[1]
    words = given.split()
    while len(words) > 1 and _is_particle(words[-1]) and not words[0].islower():  # "Sample, Ann von".
        family = f"{words.pop()} {family}"
    return family.rstrip(",، "), " ".join(words).rstrip(",، "), suffix


def _is_particle(word: str) -> bool:
    return word in _PARTICLES or word in _LOWER_CASE_PARTICLES


def _recased(word: str) -> str:
    return re.sub(r"\bMc([a-z])", lambda found: f"Mc{found[1].upper()}", word.title())


def _given_recased(word: str) -> str:
    """Beside a family name in capitals, IAN and AMY are names, and JRR is initials."""
    is_a_name = word.isupper() and "." not in word and (len(word.replace("-", "")) > 3 or _SAYABLE.fullmatch(word))
    return _recased(word) if is_a_name and re.search("[AEIOUY]", text.fold(word).upper()) else word


def is_initials(part: str) -> bool:
    return all(INITIALS.fullmatch(word) for word in part.split())


def parse_name(written: str) -> Name:
    written = text.one_line(written[: 3 * MOST_PARSED]).strip(" ,،;")
    if braced := BRACED.fullmatch(written):
        return name_of(braced[1], braced[2] or "")
    # Scopus adds each author's id, and says so when there is no author.
    written = re.sub(r" \(\d{6,}\)$|^\[No author name available\]$|[{}]", "", written)
    # Its form in a second script would be taken for the family name.
    written = re.sub(r"^([A-Za-z][^,()]+) [(（][\u3040-\u9fff\uac00-\ud7af ]+[)）]$", r"\1", written)
    name = _parse(ET_AL.sub("", honorifics.without_degrees(written)))
    return name_of(name.family, name.given, name.suffix)


def _parse(written: str) -> Name:
    family, *rest = (part.strip() for part in re.split("[,،]", written))
    if organisations.is_one(written) and " " in family and not is_initials(" ".join(rest) or family.split()[-1]):
        return Name(written)
    if rest:
        suffix = next((part for at, part in enumerate(rest) if SUFFIX.fullmatch(part) or (at and part == "V")), "")
        if given := " ".join(part for part in rest if part and part != suffix):
            return Name(family, given, suffix)
        if " " in family and suffix:  # "Ben Sample, Jr."
            return replace(_parse(family), suffix=suffix)
        return Name(family, suffix)
    written = bare if " " in (bare := honorifics.without_titles(written)) else written
    parts = arabic_parts(written) if text.is_arabic(written) else written.split()
    if len(parts) < 2:
        return Name(written)
    if len(parts) > 2 and SUFFIX.fullmatch(parts[-1]):
        return replace(_parse(" ".join(parts[:-1])), suffix=parts[-1])
    short_family = parts[0].isalpha() and len(parts[0]) > len(parts[-1].replace(".", ""))  # "LI Y".
    if INITIALS.fullmatch(parts[-1]) and (short_family or not INITIALS.fullmatch(parts[0])):  # PubMed's "Sample AB".
        first_initial = next(at for at, part in enumerate(parts) if at and INITIALS.fullmatch(part))
        return Name(" ".join(parts[:first_initial]), " ".join(parts[first_initial:]))
    start = len(parts) - 1
    while start > 1 and (parts[start - 1].lower() in _PARTICLES or _is_particle(parts[start - 1])):
        start -= 1
    return Name(" ".join(parts[start:]), " ".join(parts[:start]))


def arabic_parts(written: str) -> list[str]:
    """Compounds such as عبد الله and أبو تجريبي count as one part."""
    parts: list[str] = []
    for word in written.split():
        if parts and (
            text.fold(parts[-1].split()[-1]) in ARABIC_BINDS_NEXT or text.fold(word) in _ARABIC_BINDS_PREVIOUS
        ):
            parts[-1] += f" {word}"
        else:
            parts.append(word)
    return parts
