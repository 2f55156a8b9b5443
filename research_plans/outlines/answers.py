"""The standard questions, and what code can read from an answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.values import concepts_in, country_in, studies_laws
from research_plans.values import METHODS, UNDECIDED, Question, Topic
from shamra import text

METHOD_LABELS = {
    "quantitative": gettext_lazy("Quantitative"),
    "qualitative": gettext_lazy("Qualitative"),
    "mixed": gettext_lazy("Mixed Methods"),
    "computational": gettext_lazy("Computational (models and datasets)"),
    "documentary": gettext_lazy("Documentary or legal analysis"),
    UNDECIDED: gettext_lazy("Not decided yet"),
}
_METHOD_CUES = {
    "mixed": r"\bmixed|مختلط|مزجي|(?=.*(quantitative|\b(ال)?كمي))(?=.*(qualitative|نوعي|كيفي))",
    "computational": r"computational|حاسوبي",
    "documentary": r"documentary|doctrinal|legal analysis|وثايقي|فقهيه|تحليل (ال)?قانوني",
    "qualitative": r"qualitative|phenomenolog|ethnograph|grounded theory|نوعي|كيفي",
    "quantitative": r"quantitative|experiment|cross sectional|correlational|cohort|randomi[sz]ed|\b(ال)?كمي|تجريبي"
    "|قياسي|ارتباطي",
}
_FIELDWORK = re.compile(r"interview|survey|questionnaire|empirical|ميداني|استبيان|استبانه|مقابل(ه|ات)")
_NUMBER_WORDS = {
    **{"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "nine": 9, "twelve": 12, "eighteen": 18},
    **{"ثلاث": 3, "ثلاثه": 3, "اربع": 4, "اربعه": 4, "سته": 6, "تسعه": 9},
}
_DURATION = re.compile(rf"\b(\d{{1,2}}(?:\.\d)?|{'|'.join(_NUMBER_WORDS)})[ -]?(month|شهر|اشهر|year|سن[هو]|عام|اعوام)")
_DURATION_WORDS = {r"سن(تان|تين)|عام(ان|ين)": 24, r"(سنه|عام) ونصف|year and a half": 18, r"^(سنه|عام)\b": 12}


def standard_questions(language: str) -> list[Question]:
    with translation.override(language):
        methods = [str(METHOD_LABELS[method]) for method in METHODS]
        durations = [_("6 months"), _("9 months"), _("12 months"), _("18 months"), _("24 months"), _("36 months")]
        return [
            Question("q1", _("Who or what will you study?"), about="population"),
            Question("q2", _("Which methodology do you prefer?"), "select", methods, "method"),
            Question("q3", _("Where will the study take place (country, institution or field)?"), about="setting"),
            Question("q4", _("What data can you get, and with which instruments?"), about="data"),
            Question("q5", _("How long do you have?"), "select", durations, "duration"),
        ]


def with_wordings(questions: Sequence[Question], wordings: Mapping[str, str]) -> list[Question]:
    """A caller's own question takes the place of ours under the same id."""
    by_id = {question.id: question for question in questions}
    for name, wording in wordings.items():
        if name not in by_id or by_id[name].question != wording:
            by_id[name] = Question(name, wording)
    return list(by_id.values())


def answered(questions: Sequence[Question], answers: Mapping[str, str]) -> list[Question]:
    """Fills in answers, which are given by question id or by subject. One that fits no question is kept as a note."""
    asked = {question.id for question in questions}
    by_subject = {question.about: question.id for question in reversed(questions) if question.id not in answers}
    answers = {name if name in asked else by_subject.get(name, name): answer for name, answer in answers.items()}
    notes = [Question(name, "", answer=answer) for name, answer in answers.items() if answer and name not in asked]
    return [replace(question, answer=answers.get(question.id, "")) for question in questions] + notes


def answer_about(subject: str, questions: Sequence[Question]) -> str:
    return next((question.answer for question in questions if question.about == subject and question.answer), "")


def in_the_title(topic: Topic) -> dict[str, str]:
    """What the title says in answer to the standard questions, by their subjects."""
    concepts, country = concepts_in(topic.title), country_in(topic.title)
    if not studies_laws(topic.title):
        return {"population": concepts.population, "setting": concepts.setting or country, "method": concepts.method}
    # The law is the material, and its country the place. A description may tell of another method.
    is_open = method_in(f"{concepts.method} {topic.description}") == UNDECIDED and not _FIELDWORK.search(
        text.fold(f"{topic.title} {topic.description}")
    )
    with translation.override(topic.language):
        method = str(METHOD_LABELS["documentary"]) if is_open else concepts.method
    return {"population": concepts.setting, "setting": country, "method": method}


def with_the_title(topic: Topic, questions: Sequence[Question]) -> dict[str, str]:
    """The answers on the population, the setting and the method. The title speaks only where one was skipped."""
    offered = in_the_title(topic)
    # Someone who names other people or data than a legal title suggests may not be doing a documentary study.
    if _FIELDWORK.search(text.fold(" ".join(question.answer for question in questions))):
        offered["method"] = concepts_in(topic.title).method
    return {subject: answer_about(subject, questions) or words for subject, words in offered.items()}


def method_in(answer: str) -> str:
    folded = text.normalise(answer)
    return next((method for method, cue in _METHOD_CUES.items() if re.search(cue, folded)), UNDECIDED)


def months_in(answer: str) -> int | None:
    folded = text.fold(answer).strip()
    months = next((months for cue, months in _DURATION_WORDS.items() if re.search(cue, folded)), 0)
    if not months and (found := _DURATION.search(folded)):
        count = _NUMBER_WORDS.get(found[1]) or float(found[1])
        months = round(count if found[2] in ("month", "شهر", "اشهر") else count * 12)
    return months if 1 <= months <= 96 else None
