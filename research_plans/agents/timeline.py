"""The timeline. The model gives phases as JSON and code builds the table, so it is well formed and adds up."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from research_plans.citations import markup
from research_plans.values import StudyDesign
from shamra.llm import schemas
from shamra.llm.protocol import Json

START, START_AND_TIME = gettext_lazy("the start date"), gettext_lazy("the start date, and the time you really have")
_MONTHS = re.compile(r"(?<=\| )(\d{1,2})(?:[–-](\d{1,2}))?(?= \|$)", re.MULTILINE)


@dataclass(frozen=True)
class Phase:
    name: str
    activities: str
    first_month: int
    last_month: int


def schema(words: int, months: int) -> Json:
    month = schemas.integer(1, months)
    name, activities = schemas.string(100), schemas.string(700)
    phase = schemas.record(phase=name, activities=activities, first_month=month, last_month=month)
    return schemas.record(phases=schemas.array(phase, min(8, max(3, words // 25)), 12))


def phases_of(reply: Json, months: int) -> list[Phase]:
    """Returns the phases in order, adjusted to cover every month from the first to the last."""
    given = [item for item in reply["phases"] if item["phase"]]
    spans = [
        sorted((item["first_month"] or at * months // len(given) + 1, item["last_month"] or item["first_month"] or 1))
        for at, item in enumerate(given)
    ]
    phases: list[Phase] = []
    reached = 0
    for (first, last), item in sorted(zip(spans, given, strict=True), key=lambda pair: pair[0]):
        end = months if len(phases) == len(given) - 1 else last  # The last phase ends the plan.
        phases.append(Phase(item["phase"], item["activities"], min(first, reached + 1), end))
        reached = max(reached, last)
    return phases


def table(phases: Sequence[Phase], design: StudyDesign, language: str) -> str:
    with translation.override(language):
        rows = [[phase.name, phase.activities, _span(phase.first_month, phase.last_month)] for phase in phases]
        unknown = str(START if design.duration_stated else START_AND_TIME)
        note = _("Months are counted from %(start)s.") % {"start": markup.blank(unknown)}
        return markup.table([_("Phase"), _("Activities"), _("Months")], rows) + f"\n\n{note}"


def stretched(markdown: str, assumed: Collection[int], months: int, language: str) -> str:
    """Spreads the phases of a section's table over `months`, if the table ends in one of the `assumed` months."""
    end = max((int(found[2] or found[1]) for found in _MONTHS.finditer(markdown)), default=0)

    def moved(found: re.Match[str]) -> str:
        first = min(months, round(max(0, int(found[1]) - 1) * months / end) + 1)
        return _span(first, max(first, round(int(found[2] or found[1]) * months / end)))

    with translation.override(language):
        markdown = markdown.replace(markup.blank(str(START_AND_TIME)), markup.blank(str(START)))
    return _MONTHS.sub(moved, markdown) if end in assumed else markdown


def _span(first: int, last: int) -> str:
    return "–".join(map(str, dict.fromkeys((first, last))))
