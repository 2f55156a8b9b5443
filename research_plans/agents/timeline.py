"""The timeline. A model proposes phases, and code draws the table, so that it always is one and adds up."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import translation
from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.values import StudyDesign
from shamra.llm import schemas
from shamra.llm.protocol import Json


@dataclass(frozen=True)
class Phase:
    name: str
    activities: str
    first_month: int
    last_month: int


def schema(words: int, months: int) -> Json:
    month = schemas.integer(1, months)
    phase = schemas.record(
        phase=schemas.string(100), activities=schemas.string(700), first_month=month, last_month=month
    )
    return schemas.record(phases=schemas.array(phase, min(8, max(3, words // 25)), 12))


def phases_of(reply: Json, months: int) -> list[Phase]:
    """In order, from the first month to the last, with no month left empty."""
    given = [item for item in reply["phases"] if item["phase"]]
    spans = [
        sorted((item["first_month"] or at * months // len(given) + 1, item["last_month"] or item["first_month"] or 1))
        for at, item in enumerate(given)
    ]
    phases: list[Phase] = []
    reached = 0
    for (first, last), item in sorted(zip(spans, given, strict=True), key=lambda pair: pair[0]):
        ends_the_plan = len(phases) == len(given) - 1
        phases.append(
            Phase(item["phase"], item["activities"], min(first, reached + 1), months if ends_the_plan else last)
        )
        reached = max(reached, last)
    return phases


def table(phases: Sequence[Phase], design: StudyDesign, language: str) -> str:
    with translation.override(language):
        rows = [
            [phase.name, phase.activities, "–".join(map(str, dict.fromkeys((phase.first_month, phase.last_month))))]
            for phase in phases
        ]
        unknown = _("the start date") if design.duration_stated else _("the start date, and the time you really have")
        note = _("Months are counted from %(start)s.") % {"start": markup.blank(unknown)}
        return markup.table([_("Phase"), _("Activities"), _("Months")], rows) + f"\n\n{note}"
