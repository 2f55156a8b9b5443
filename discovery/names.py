"""Authors' names, from the many ways they are written."""

import re
from dataclasses import dataclass

from shamra import text

_ORGANISATION = re.compile(
    r"\b(organi[sz]ation|university|institute|association|society|committee|consortium|group|ministry|council|"
    r"agency|department|cent(er|re)s?|collaborat\w+|foundation|nations|bank|commission|team|network)\b"
    r"|^(ال)?(منظمة|وزارة|جامعة|مركز|هيئة|معهد|جمعية|مجلس|مؤسسة|لجنة|أمم|بنك|مجمع)\s",
    re.IGNORECASE,
)
_LATIN_PARTICLES = {"van", "von", "de", "der", "den", "da", "del", "di", "dos", "la", "le", "al", "el", "bin", "abu"}
_ARABIC_BINDS_NEXT = {"عبد", "ابو", "ابن", "بن", "بنت", "ال", "ام", "بو", "ولد", "ايت"}
_ARABIC_BINDS_PREVIOUS = {"الدين", "الله", "الاسلام"}
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")


@dataclass(frozen=True)
class Name:
    """An organisation or a single name has only `family`."""

    family: str
    given: str = ""

    def __str__(self) -> str:
        return f"{self.family}, {self.given}" if self.given else self.family


def parse_name(written: str) -> Name:
    written = text.one_line(written).strip(" ,،;")
    family, *rest = (part.strip() for part in re.split("[,،]", written))
    if _ORGANISATION.search(written) and " " in family:
        return Name(written)
    if rest:
        return Name(family, " ".join(filter(None, rest)))
    parts = _arabic_parts(written) if text.is_arabic(written) else written.split()
    if len(parts) < 2:
        return Name(written)
    if _INITIALS.fullmatch(parts[-1]) and not parts[0].isupper():  # PubMed's "Sample AB".
        first_initial = next(at for at, part in enumerate(parts) if _INITIALS.fullmatch(part))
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
