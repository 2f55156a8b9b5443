"""Lays a flow out as the PRISMA 2020 diagram, in the reader's language and direction."""

import textwrap
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from discovery.reports.flow import Arm, Flow
from discovery.sources.registry import LABELS
from shamra import text

BOX, GAP, LINE, PADDING, MARGIN, HEADING = 270, 36, 18, 12, 52, 56
LETTERS_A_LINE = 38


@dataclass
class Box:
    x: int
    y: int
    height: int
    lines: list[tuple[int, str]]  # Each line of text with its y coordinate.


def _counted(label: object, count: int | None) -> list[str]:
    """Wraps a label into lines and adds "(n = …)", which is never broken across lines."""
    lines = textwrap.wrap(text.shorten(text.one_line(str(label)), 120), LETTERS_A_LINE) or [""]
    number = _number(count)
    return [*lines[:-1], f"{lines[-1]} {number}"] if len(lines[-1]) < LETTERS_A_LINE - 10 else [*lines, number]


def _number(count: int | None) -> str:
    written = "(n = " + ("\xa0" * 5 if count is None else str(count)) + ")"
    return f"\u2066{written}\u2069" if translation.get_language_bidi() else written


def _rows(arm: Arm) -> list[tuple[list[str], list[str]]]:
    """For each stage, the lines of its box and of the box beside it, which counts the records that were removed."""
    marks = {"failed": _("%(source)s (failed)"), "truncated": _("%(source)s (truncated)"), "complete": "%(source)s"}
    named = ((marks[outcome] % {"source": LABELS.get(name, name)}, count) for name, count, outcome in arm.sources)
    sources = [line for name, count in named for line in _counted(name, count)]
    removed = [
        _("Records removed before screening:"),
        *_counted(_("Duplicates"), arm.duplicates),
        *_counted(_("Marked ineligible by automation"), arm.ineligible),
        *_counted(_("Removed for other reasons"), arm.other_removals),
    ]
    if arm.screened is not None and arm.awaiting_screening:
        removed += _counted(_("Still to be screened"), arm.awaiting_screening)
    unsought = _counted(_("Reports not retrieved"), arm.not_retrieved)
    if arm.assessed is not None and arm.awaiting_full_text:
        unsought += _counted(_("Still to be assessed"), arm.awaiting_full_text)
    excluded = _counted(_("Reports excluded"), None if arm.assessed is None else sum(n for _r, n in arm.exclusions))
    excluded += [line for reason, count in arm.exclusions for line in _counted(reason, count)]
    return [
        ([*_counted(_("Records identified"), arm.identified), *sources], removed),
        (_counted(_("Records screened"), arm.screened), _counted(_("Records excluded by a person"), arm.excluded)),
        (_counted(_("Reports sought for retrieval"), arm.sought), unsought),
        (_counted(_("Reports assessed for eligibility"), arm.assessed), excluded),
    ]


def svg(flow: Flow) -> str:
    arms = [(_("Identification through databases and files"), _rows(flow.databases))]
    arms += [(_("Identification through citation searching"), _rows(flow.citations))] if flow.citations else []
    width, rtl = MARGIN + len(arms) * 2 * (BOX + GAP) - GAP + PADDING, translation.get_language_bidi()
    boxes, arrows, tops, y = [], [], [], HEADING

    def centre(column: int) -> int:
        x = MARGIN + column * (BOX + GAP) + BOX // 2
        return width - x if rtl else x

    def box(column: int, lines: list[str], height: int) -> None:
        first = y + (height - len(lines) * LINE) // 2 + 13
        boxes.append(Box(centre(column), y, height, [(first + at * LINE, line) for at, line in enumerate(lines)]))

    onward = -1 if rtl else 1
    for stage in range(4):
        tops.append(y)
        height = max(len(lines) for _title, rows in arms for lines in rows[stage]) * LINE + 2 * PADDING
        for at, (_title, rows) in enumerate(arms):
            box(2 * at, rows[stage][0], height)
            box(2 * at + 1, rows[stage][1], height)
            x = centre(2 * at)
            arrows.append(f"M{x + onward * BOX // 2} {y + height // 2}h{onward * GAP}")
            joins = f"v{GAP + 40}H{centre(0) + onward * BOX // 2}" if at and stage == 3 else f"v{GAP}"
            arrows.append(f"M{x} {y + height}{joins}")
        y += height + GAP
    studies = _counted(_("Studies included in review"), flow.studies)
    box(0, studies + _counted(_("Reports of included studies"), flow.reports), 80)
    bands = [
        (_("Identification"), tops[0], tops[1] - GAP),
        (_("Screening"), tops[1], y - GAP),
        (_("Included"), y, y + 80),
    ]
    context = {
        "width": width,
        "height": y + 80 + PADDING,
        "rtl": rtl,
        "boxes": boxes,
        "arrows": arrows,
        "headings": [((centre(2 * at) + centre(2 * at + 1)) // 2, title) for at, (title, _boxes) in enumerate(arms)],
        "bands": [(label, top, bottom - top, (top + bottom) // 2) for label, top, bottom in bands],
        "band_x": width - 26 if rtl else 26,
    }
    return render_to_string("discovery/search/flow.svg", context)
