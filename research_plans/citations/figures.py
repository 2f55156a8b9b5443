"""Normalises the numbers in a claim and in its source, so that 1,200 matches ١٢٠٠ and 0.85 matches 85%."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from shamra import scripts, text

_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|\.\d+"
_UNIT = r"[kmcµn]?[gml]|[mk]?L|dB|[kMG]?Hz|[kMG]B|m?s|min|h|x|k|M|mmHg|mmol|ppm"
# Not the digits of a name, such as COVID-19, CD4 or 3D.
_STATED = re.compile(rf"(?<![A-Za-z\d.,])(?<![A-Za-z]-)(?>({_NUMBER}))(?:(?![A-Za-z])|(?=(?:{_UNIT})\b))")
_NUMBERS_A_THING = re.compile(
    r"(?:\b(?:type|stage|phase|grade|level|class|question|hypothesis|objective)|(?P<name>[A-Z]\w+)"
    r"|رؤية|النوع|المرحلة|الصف|السؤال) \Z|(?:\+|كوفيد ?-? ?)\Z"
)
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: at for at, word in enumerate([*_UNITS.split(), "seventeen", "eighteen", "nineteen"])}
_ENGLISH |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())} | {"twice": 2, "half": 50, "double": 2}
_ARABIC_UNITS = {"ثلاث": 3, "اربع": 4, "خمس": 5, "ست": 6, "سبع": 7, "ثمان": 8, "تسع": 9}
_ARABIC = {root + ending: value for root, value in _ARABIC_UNITS.items() for ending in ("", "ه", "ي", "يه")}
_ARABIC |= {root + ending: 10 * value for root, value in _ARABIC_UNITS.items() for ending in ("ون", "ين")}
_ARABIC |= {"واحد": 1, "احد": 1, "احدي": 1, "عشر": 10, "عشره": 10, "عشرون": 20, "عشرين": 20, "نصف": 50}
_ARABIC |= dict.fromkeys(("اثنان", "اثنين", "اثنا", "اثني", "اثنتان", "اثنتين", "اثنتا", "اثنتي"), 2)
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "مايه": 100, "ميه": 100, "الف": 1000, "الاف": 1000}
_WORDS = _ENGLISH | _ARABIC


def stated(claim: str) -> list[str]:
    """Returns the numbers that a claim gives in digits. One in words may only be counting the studies reviewed."""
    found = (_canonical(figure[1]) for figure in _STATED.finditer(_plain(claim)) if not _is_label(figure))
    return list(dict.fromkeys(found))


def _is_label(figure: re.Match[str]) -> bool:
    """Whether the number is part of a name, as in "Type 2" or "Vision 2030"."""
    whole = figure[1].isdigit() and figure.string[figure.end() :].lstrip()[:1] not in ("%", "٪")
    named = _NUMBERS_A_THING.search(figure.string[: figure.start()][-30:])
    if not whole or not named or (named["name"] or "").lower() in text.STOP_WORDS:
        return False
    return len(figure[1]) in (1, 4) or not named["name"]


@lru_cache(maxsize=4096)
def available(source: str) -> frozenset[str]:
    """Every way to read a source's figures, since a comma may be a decimal sign and a space may group thousands."""
    written = _plain(source)
    readings = written, re.sub(r"(?<=\d),(?=\d)", ".", written), re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", written)
    found = {_canonical(figure) for reading in readings for figure in re.findall(_NUMBER, reading)}
    found |= {_canonical(str(Decimal(figure) * 100)) for figure in found if figure.startswith("0.")}
    found |= {_canonical(str(Decimal(figure) / 100)) for figure in re.findall(rf"({_NUMBER}) ?[%٪]", readings[1])}
    return frozenset({*found, *map(str, _spelled_out(source))})


def percentages(content: str) -> set[str]:
    return {_canonical(figure) for figure in re.findall(rf"(?<![\d.,])({_NUMBER}) ?[%٪]", _plain(content))}


def available_as_percentages(source: str) -> set[str]:
    """A count of things, or a year, is no percentage. One sign may serve a whole list, so decimals all count."""
    sentences = (s for s in text.sentences(source) if re.search(r"%|٪|per ?cent|\d[.,٫·]\d|half|الم[ئا]|نصف", s))
    return {figure for sentence in sentences for figure in available(sentence)}


def is_distinctive(figure: str) -> bool:
    """Whether two texts are unlikely to share it by chance."""
    return len(figure) > 1 and figure not in ("0.05", "0.01", "95") and not re.fullmatch(r"(19|20)\d\d", figure)


def _plain(content: str) -> str:
    """A power's exponent becomes a figure of its own, so that 10⁶ is not confirmed by 10⁵."""
    content = re.sub(
        f"(?<=\\d)⁻?([{scripts.RAISED}]+)", lambda found: f"^{unicodedata.normalize('NFKD', found[1])}", content
    )
    return re.sub(r"(?<=\d)[٫·](?=\d)", ".", text.western_digits(content).replace("٬", ","))


def _canonical(figure: str) -> str:
    whole, _, fraction = figure.replace(",", "").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def _spelled_out(source: str) -> set[int]:
    found, total = set(), 0
    for written in text.words(source):
        word = written if written in _WORDS else written.removeprefix("و")
        if word in _WORDS:
            total += _WORDS[word]
            found.add(_WORDS[word])
        elif word in _SCALES:
            total = max(total, 1) * _SCALES[word]
        elif word != "and":
            total = int(word) if word.isascii() and word.isdigit() and len(word) < 4 else 0
        found.add(total)
    return found - {0}
