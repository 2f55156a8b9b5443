"""Carries a record's text through the CSL engine unchanged.

The engine recases, curls and encodes what it is given, and its output is then given Arabic punctuation. So whatever
must stay as it is travels in a disguise, which `taken_off` removes.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from discovery.values import Record
from research_plans.citations.styles import parts
from research_plans.citations.styles.adapting import AND
from research_plans.citations.styles.parts import ARABIC, ARABIC_WORDS, Span

DOI, URL = "10.0/\ue101", "https://\ue102"
_LINK = re.compile("((?:https?://(?:dx\\.)?doi\\.org/)?10\\.0/\ue101|(?:https://)?\ue102)", re.IGNORECASE)
# An apostrophe and a space are disguised as letters, so that "children's" and عبد الله each pass for one word.
_SIGNS = {"<": "\ue103", ">": "\ue104", '"': "\ue105", "'": "\ua78c", ",": "\ue106", ";": "\ue107"}
_SIGNS |= {"-": "\ue108", " ": "\ua78f"}
_WHOLE = "\ua7f7"  # Ends a given name that is not to get an initial's full stop.
_GUARD = "\ue109"  # Keeps a title's own figures and letters from being taken for a date's.
# Variation selectors count for nothing in sorting, so they stand for the ال and the ابن that an Arabic list ignores.
_UNSORTED = {letter: chr(0xE0100 + at) for at, letter in enumerate("الإأبنوي ")}
_REVEALED = {ord(mask): sign for sign, mask in (*_SIGNS.items(), *_UNSORTED.items(), ("'", "\ua78b"), ("", _GUARD))}
_MONTH = re.compile(rf"({'|'.join(ARABIC_WORDS['notes']['months'])})(?: (\d\d?)\b)?(?:[,،](?= \d{{4}}))?")
_YEAR_LETTER = re.compile(r"(?:(?<=\b\d{4})|(?<=هـ)|(?<=د\.ت)|(?<=النشر)|(?<=[ـتر]-)|^(?=.$))[a-z]\b")


def of_signs(written: str, signs: str) -> str:
    return written.translate({ord(sign): _SIGNS[sign] for sign in signs})


def of_arabic_words(written: str) -> str:
    return re.sub(r"(?<=[ :])(?=\d)|(?<![A-Za-z])(?=[a-z]\b)", _GUARD, written)


def of_a_whole_name(given: str) -> str:
    return of_signs(given, " ") + _WHOLE


def of_the_article(name: str, skips_kinship: bool) -> str:
    ignored = ("(?:[اإ]?بن |[أا]ب[وي] )?" if skips_kinship else "") + r"(?:ال(?=\S\S))?"
    return re.sub(f"^{ignored}", lambda found: "".join(map(_UNSORTED.__getitem__, found[0])), name)


def taken_off(spans: list[Span], record: Record, *, arabic: bool) -> list[Span]:
    """The engine's output with the record's own signs and links, and with Arabic punctuation if it is `arabic`."""

    def pieces(span: Span) -> Iterator[Span]:
        for at, piece in enumerate(_LINK.split(span.text)):
            if at % 2:
                yield replace(span, text=record.doi if piece == DOI else record.link, link=record.link)
            else:
                piece = re.sub(rf"{_WHOLE}(?:\.(?! \(|$))?", "", piece)
                yield replace(span, text=(_in_arabic(piece) if arabic else piece).translate(_REVEALED))

    return parts.joined(piece for span in parts.joined(spans) for piece in pieces(span))


def _in_arabic(written: str) -> str:
    """With Arabic signs and year letters, and the day before its month."""
    written = re.sub(f"{AND} ?(?={AND}|{ARABIC.et_al}|…|$)", "", written)
    # Without a space after each sign, an Arabic line would turn "12(3):45" round.
    spaced = re.sub(r"(?<=[,;])(?=[\d(])|(?<=[\d)]:)(?=\d)", " ", re.sub(f"{AND} ?", "و", written))
    lettered = _YEAR_LETTER.sub(lambda letter: ARABIC.letters[ord(letter[0]) - ord("a")], spaced)
    dated = _MONTH.sub(lambda date: parts.listed(" ", date[2], date[1]), lettered)
    return dated.replace(",", "،").replace(";", "؛")
