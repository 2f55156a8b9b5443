"""Fills a template's guidance from the user's answers and the papers."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from discovery.values import concepts_in, period_in
from research_plans.agents import timeline
from research_plans.citations import editor_text, markup
from research_plans.evidence_mode.literature import LiteratureReview
from research_plans.evidence_mode.open_questions import BLANKS
from research_plans.outlines.answers import METHOD_LABELS, method_in
from research_plans.outlines.templates import SectionTemplate
from research_plans.review import cues
from research_plans.values import RESEARCHERS, UNDECIDED, Brief, Draft, Question, Study, StudyDesign, Topic
from shamra import text

SLOTS = (
    *("title", "concepts", "researcher", *BLANKS),
    *("verbs", "outputs", "risks", "question_patterns", "method_steps", "ethics", "timeline"),
    *("period", "fieldwork", "operational_definition"),
    *("themes", "studies", "gaps", "theories", "background", "designs"),
)
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def _methods() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("methods.toml").read_text(encoding="utf-8"))


def assemble(
    topic: Topic,
    questions: Sequence[Question],
    design: StudyDesign,
    briefs: Sequence[Brief],
    templates: Mapping[str, SectionTemplate],
    studies: Sequence[Study],
) -> dict[str, Draft]:
    with translation.override(topic.language):
        slots = _from_answers(design) | {"researcher": RESEARCHERS.get(topic.researcher, _("the researcher"))}
        slots |= _from_method(topic, design, slots) | _from_papers(topic, studies)
        drafts = {}
        for brief in (brief for brief in briefs if brief.word_target):
            notes = list(brief.key_points)
            if brief.id == "problem_statement":
                notes += [topic.description, *(q.answer for q in questions if q.about not in BLANKS)]
            fallback = markup.escape(brief.description or brief.title)
            guidance = templates[brief.id].guidance.get(topic.language) or fallback
            filled = _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), editor_text.from_editor(guidance, {}))
            # A slot may come out empty, and a section cannot.
            written = f"{filled.strip() or markup.escape(brief.title)}\n\n{_own_notes(notes)}"
            drafts[brief.id] = Draft(re.sub(r"\n{3,}", "\n\n", written).strip())
        return drafts


def unknown_slots(guidance: str) -> list[str]:
    return [slot[0] for slot in _SLOT.finditer(guidance) if slot[1] not in SLOTS]


def _own_notes(notes: Sequence[str]) -> str:
    listed = "\n".join(f"- {markup.escape(note)}" for note in notes if note)
    return _("Your own notes:") + f"\n\n{listed}" if listed else ""


def _from_answers(design: StudyDesign) -> dict[str, str]:
    def answer(given: str, unknown: object) -> str:
        return markup.escape(given.rstrip(". ")) or markup.blank(str(unknown))

    # The user's own wording, unless they have since chosen another kind on the outline.
    kind = design.methodology_type
    method = design.approach if method_in(design.approach) == kind else str(METHOD_LABELS[kind])
    months = ngettext("%(count)s month", "%(count)s months", design.duration_months) % {"count": design.duration_months}
    concepts = concepts_in(design.title)
    # «دراسة ميدانية» in a title says something of the method, but does not settle it.
    unsettled = kind == UNDECIDED and method and method == concepts.method
    return {
        "title": markup.escape(design.title.rstrip(".")),
        "concepts": answer(_(", ").join(concepts.phenomena), _("your key terms")),
        "population": answer(design.population, BLANKS["population"]),
        "setting": answer(design.setting, BLANKS["setting"]),
        "data": answer(design.data, BLANKS["data"]),
        "method": _(", ").join(answer(said, BLANKS["method"]) for said in ([method, ""] if unsettled else [method])),
        "duration": answer(months if design.duration_stated else "", BLANKS["duration"]),
    }


def _from_method(topic: Topic, design: StudyDesign, answers: Mapping[str, str]) -> dict[str, str]:
    wording = _methods()[UNDECIDED][topic.language] | _methods()[design.methodology_type][topic.language]
    slots = {name: value.format_map(answers) for name, value in wording.items() if isinstance(value, str)}
    if cues.MINORS.search(text.fold(f"{design.title} {design.population}")):
        slots["ethics"] += f"\n{slots['minors']}"
    if period := period_in(design.title):
        slots |= {"period": period, "fieldwork": period}
    phases, done, months = [], 0, design.duration_months
    for name, activities, percent in wording["phases"]:
        first = min(months, round(done * months / 100) + 1)
        done += percent
        phases.append(timeline.Phase(name, activities, first, max(first, round(done * months / 100))))
    return slots | {"timeline": timeline.table(phases, design, topic.language)}


def _from_papers(topic: Topic, studies: Sequence[Study]) -> dict[str, str]:
    review = LiteratureReview(topic.title, studies)
    # The themes come first, so that they have the choice of every sentence.
    return {
        "themes": review.themes(),
        "studies": review.table(),
        "gaps": f"{review.closest()}\n\n{review.gaps()}".strip(),
        "theories": review.theories(),
        "background": review.background(),
        "designs": review.designs(),
    }
