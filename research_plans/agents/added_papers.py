"""Decides which sections get the papers that the user added, which the briefs may have been written without."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from research_plans.agents import planner
from research_plans.citations import abstracts, passages
from research_plans.outlines.templates import SectionTemplate
from research_plans.values import Brief, Study, StudyDesign

SECTIONS_A_PAPER = 2  # Besides those that see every paper.
MOST_IN_A_SECTION = 4  # So that a section keeps some of the papers that its brief chose.
# What shows, in folded text, that a paper has something for a category of the analysis.
_CUES = {
    "theoretical_frameworks": re.compile(rf"{abstracts.THEORY.pattern}|\b(framework|definition|concept)|مفهوم|تعريف"),
    "methodologies": re.compile(
        r"\b((?<!large.)(?<!small.)scale|inventory|questionnaire|instrument|validat|psychometric|sampling|methodolog)"
        r"|مقياس|استبان|استبيان|تقنين|سيكومتري|منهجيه"
    ),
    "gaps": abstracts.GAP,
    "key_findings": abstracts.FINDING,
}


def into_briefs(
    briefs: Sequence[Brief], templates: Mapping[str, SectionTemplate], design: StudyDesign, studies: Sequence[Study]
) -> list[Brief]:
    """Puts each added paper first in the `evidence_keys` of the sections that suit it best, and have room."""
    choosing = [brief for brief in briefs if templates[brief.id].evidence == "some"]
    added = [study for study in studies if study.added and not study.record.retracted]
    fits = {(s.key, b.id): _fit(s, b, templates[b.id], design) for s in added for b in choosing}
    given: dict[str, list[str]] = {brief.id: [] for brief in briefs}
    for _turn in range(SECTIONS_A_PAPER):  # Every paper gets one section before any gets a second.
        placed = set()
        for key, slug in sorted(fits, key=lambda pair: -fits[pair]):
            if key not in placed and key not in given[slug] and len(given[slug]) < MOST_IN_A_SECTION:
                placed.add(key)
                given[slug].append(key)

    def with_added(brief: Brief) -> Brief:
        keys = list(dict.fromkeys([*given[brief.id], *brief.evidence_keys]))
        return replace(brief, evidence_keys=keys[: planner.PAPERS_PER_SECTION]) if given[brief.id] else brief

    return list(map(with_added, briefs))


def _fit(study: Study, brief: Brief, template: SectionTemplate, design: StudyDesign) -> float:
    """The likeness of their words. A cue in the abstract adds a little, and one in the title decides."""
    wanted = passages.subject_of(planner.subject_of(brief, template, design))
    words, record = passages.subject_of(study.record.text), study.record
    cues = [_CUES[category] for category in template.draws_on if category in _CUES]
    cued = any(abstracts.has(cue, record.title) for cue in cues) + any(abstracts.has(c, record.text) for c in cues) / 10
    return float(cued + len(words & wanted) / (1 + len(words) * len(wanted)) ** 0.5)
