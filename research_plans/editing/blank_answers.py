"""Puts the author's answers in place of blanks, in the sections and in the design."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from research_plans import limits
from research_plans.agents import timeline
from research_plans.citations import blank_patterns, markup
from research_plans.editing import blanks, locks, sections
from research_plans.editing.design import set_design, stale_parts
from research_plans.evidence_mode import open_questions
from research_plans.models import Project, Section, SectionVersion
from research_plans.values import StudyDesign
from shamra import stored, text
from shamra.errors import BadInput, Problem

FILLED = SectionVersion.Action.FILLED


class _Answers:
    """The typed answers, matched to these sections' blanks. An answer for one place overrides the general one."""

    def __init__(self, project: Project, read: Sequence[Section], given: Mapping[str, str]) -> None:
        self.project, self.blanks = project, blanks.in_sections(read)
        self.places = [
            (place, value)
            for blank in self.blanks
            for place in blank.places
            if (value := given.get(place.id) or given.get(blank.id))
        ]
        self.ids = {name for blank in self.blanks for name in (blank.id, *(place.id for place in blank.places))}
        named = [blank for blank in self.blanks if not (blank.wants_a_source or blank.is_general)]
        self.facts = {blank.identity: given[blank.id] for blank in named if blank.id in given}
        self.counted: dict[tuple[str, str], set[str]] = defaultdict(set)
        for blank in (blank for blank in self.blanks if blank.is_general):
            self.counted[blank.identity, blank.places[0].unit].add(given.get(blank.id, ""))
        self.months = open_questions.months(self.facts, project.language)

    def in_section(self, section: Section) -> str:
        markdown, changes = section.markdown, []
        for place, value in (one for one in self.places if one[0].section == section):
            in_a_table = markup.line_before(markdown, place.span[0]).startswith("|")
            escaped = markup.escape(value).replace("|", "\\|" if in_a_table else "|")
            has_full_stop = markdown.startswith(".", place.span[1])
            changes.append((place.span, escaped.removesuffix(".") if has_full_stop else escaped))
        if changes:
            markdown = markup.without_links_or_html(markup.replaced(markdown, changes))
        if self.months and section.form == "timeline":
            assumed = {self.project.study_design.duration_months, StudyDesign.duration_months}
            markdown = timeline.stretched(markdown, assumed, self.months, self.project.language)
        return markdown

    def in_design(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.in_design(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return list(map(self.in_design, value))
        return markup.BLANK.sub(self._fact, value) if isinstance(value, str) else value

    def _fact(self, found: re.Match[str]) -> str:
        """A general blank such as [[number]] is filled only if all those with its unit ("patients") got one answer."""
        identity, unit = blank_patterns.identity(found["blank"]), blanks.unit_of(found)
        answers = self.counted[identity, unit] if unit and unit not in text.STOP_WORDS else set()
        return self.facts.get(identity) or (min(answers) if len(answers) == 1 else "") or found[0]


@locks.retry_on_conflict
def fill(user: User, project: Project, values: Mapping[str, str]) -> int:
    """Fills blanks and returns the number of places filled. An empty value leaves its blank open.

    Each section is stored in its own transaction, so sending the same answers again does only what is left.
    """
    project = locks.require_editable(get_object_or_404(Project, pk=project.pk))
    given = {name: text.one_line(value) for name, value in values.items() if text.one_line(value)}
    if any(len(value) > limits.LONGEST_ANSWER for value in given.values()):
        raise BadInput("invalid_input", _("An answer holds up to 2,000 characters."))
    present = list(project.sections.select_related("current__parent"))
    answers = _Answers(project, present, given)
    done = _Answers(project, [earlier for s in present if (earlier := _before_these(s, given))], given)
    if gone := [value for name, value in given.items() if name not in answers.ids and name not in done.ids]:
        message = _("These answers are for blanks that are no longer in the plan: %(values)s")
        advice = _("Nothing was saved. Send the others again.")
        raise Problem("edit_conflict", message % {"values": _(", ").join(gone)}, advice, status=409)
    texts = {section: markdown for section in present if (markdown := answers.in_section(section)) != section.markdown}
    for section, markdown in texts.items():
        _require_room(section, markdown)
    ready = {section: sections.prepare(section, markdown) for section, markdown in texts.items()}
    if ready:
        _fill_design(user, project, answers)
    for section, checked in ready.items():
        with locks.unchanged(section) as now:
            fits = answers.months and now.form == "timeline" and set(stale_parts(now)) <= {"duration_months"}
            details: dict[str, Any] = {"design": None} if fits else {}
            sections.by_person(user, now, checked, FILLED, **details)
    return len(answers.places) or len(done.places)


def _before_these(section: Section, given: Mapping[str, str]) -> Section | None:
    """The section as it was before its last change, if that change was to fill in these same answers."""
    if not section.current or section.current.action != FILLED:
        return None
    earlier = copy(section)
    earlier.current = section.current.parent
    return earlier if _Answers(section.project, [earlier], given).in_section(earlier) == section.markdown else None


def _require_room(section: Section, markdown: str) -> None:
    try:
        sections.require_room(section, markdown)
    except BadInput as problem:
        message = _("These answers would make “%(section)s” too long.") % {"section": section.title}
        advice = _("Nothing was saved. Shorten them, or the section.")
        raise BadInput(problem.code, f"{message} {problem.message}", advice) from problem


@transaction.atomic
def _fill_design(user: User, project: Project, answers: _Answers) -> None:
    """Puts the answers into the study design too, so that a later rewrite knows them."""
    project = locks.lock_editable(project)
    design = stored.load(StudyDesign, answers.in_design(stored.dump(project.study_design)))
    if is_guidance := project.mode == Project.Mode.EVIDENCE:
        design = open_questions.answered(design, answers.facts, project.language)
    set_design(project, design, user, fills_blanks=True)
    if answers.months:  # A model's text assumed a duration, so it is now stale. Guidance had only a blank.
        with_duration = replace(design, duration_months=answers.months, duration_stated=True)
        set_design(project, with_duration, user, fills_blanks=is_guidance)
    project.store(design=project.design)
