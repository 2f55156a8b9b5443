"""An unanswered question becomes a blank in the outline. When that blank is filled, its answer goes into the design."""

from collections.abc import Mapping
from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from research_plans.agents import timeline
from research_plans.citations.blank_patterns import identity
from research_plans.outlines.answers import method_in, months_in
from research_plans.values import UNDECIDED, StudyDesign
from shamra.errors import BadInput

BLANKS = {
    "population": gettext_lazy("who or what you will study"),
    "setting": gettext_lazy("the setting"),
    "data": gettext_lazy("your data and instruments"),
    "method": gettext_lazy("your methodology"),
    "duration": gettext_lazy("the time you have"),
}


def _answer(blank: object, answers: Mapping[str, str], language: str) -> str:
    with translation.override(language):
        return answers.get(identity(str(blank)), "")


def months(answers: Mapping[str, str], language: str) -> int | None:
    """How long the study is now said to take. `answers` are by each blank's identity."""
    if not (given := _answer(BLANKS["duration"], answers, language)):
        return months_in(_answer(timeline.START_AND_TIME, answers, language))
    if found := months_in(f"{given} months" if given.isdecimal() else given):
        return found
    message = _("The timeline needs a length of time, and none could be read from “%(answer)s”.") % {"answer": given}
    raise BadInput("invalid_input", message, _("Give the time in months or years, such as “9 months”, up to 8 years."))


def answered(design: StudyDesign, answers: Mapping[str, str], language: str) -> StudyDesign:
    """Returns the design with these answers in it. The duration is read by `months` instead."""
    given = {name: _answer(blank, answers, language) for name, blank in BLANKS.items()}
    kind = method_in(given["method"])
    return replace(
        design,
        population=given["population"] or design.population,
        setting=given["setting"] or design.setting,
        data=given["data"] or design.data,
        approach=given["method"] or design.approach,
        methodology_type=design.methodology_type if kind == UNDECIDED else kind,
    )
