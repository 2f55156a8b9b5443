"""Sets a text's citations and blanks aside as numbered slots, so that reading its Markdown cannot take them apart."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from research_plans.citations import markup
from research_plans.citations.styles.bibliography import Bibliography
from research_plans.citations.styles.parts import Cited, Mention

SLOT = re.compile("\ue000([0-9]+)\ue001")  # Private-use characters, which `text.clean` keeps out of all stored text.
_RAISED = "\ue002"
_NUMBERS = re.compile(rf"(?P<space> ?)(?P<numbers>(?: ?{_RAISED}\ue000[0-9]+\ue001)+)(?P<stops>[.,;:?!،؛؟]*)")


@dataclass(frozen=True)
class Slot:
    """A blank has neither `mention` nor `cited`."""

    found: re.Match[str]
    mention: Mention | None = None
    cited: Cited | None = None


def of(markdown: str, bibliography: Bibliography, first: int | None, *, each_apart: bool = False) -> list[Slot]:
    """`first` counts the plan's citations before this text, if it is one of its sections."""
    slots, places = [], count(first or 0)
    for found in markup.CITATION_OR_BLANK.finditer(markdown):
        if found["blank"]:
            slots.append(Slot(found))
        else:
            mention, at = Mention.of(found), None if first is None else next(places)
            slots.append(Slot(found, mention, bibliography.cite(mention, at, each_apart=each_apart)))
    return slots


def placed(markdown: str, slots: Sequence[Slot], language: str, more: Iterable[tuple[int, int]] = ()) -> str:
    """The text with a placeholder for each slot, and after those in number, for each further span.

    A note's number follows its word with no space, and in English its punctuation too.
    """
    spans, pieces, at = [*(slot.found.span() for slot in slots), *more], [], 0
    raised = {
        number for number, slot in enumerate(slots) if slot.cited and slot.cited.is_raised and not slot.cited.names
    }
    for number, (start, end) in sorted(enumerate(spans), key=lambda piece: piece[1]):
        pieces += [markdown[at:start], _RAISED * (number in raised), f"\ue000{number}\ue001"]
        at = max(at, end)
    slotted = "".join([*pieces, markdown[at:]])
    return _NUMBERS.sub(lambda found: _moved(found, language), slotted) if raised else slotted


def _moved(found: re.Match[str], language: str) -> str:
    numbers = "\u2009".join(slot[0] for slot in SLOT.finditer(found["numbers"]))  # Or 2 and 3 would read as 23.
    line = found.string[max(0, found.start() - 12) : found.start()].rpartition("\n")[2]
    space = found["space"] if re.fullmatch(r" *(?:[-*>]|#+|\d+[.)])", line) else ""  # That of a list or a heading.
    return space + (numbers + found["stops"] if language == "ar" else found["stops"] + numbers)
