"""The plan's blanks as one form. One that asks for the same fact in several places is filled once."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from research_plans import limits
from research_plans.citations import markup
from research_plans.citations.statements import ASKS_FOR_A_SOURCE
from research_plans.editing.locking import open_plan
from research_plans.editing.sections import by_person
from research_plans.models import Project, Proposal, Section, SectionVersion
from shamra import text
from shamra.errors import BadInput, Problem

# Matched against folded text. These wordings recur, but stand for something else each time.
_GENERAL = re.compile(r"your own pilot|ان وجد")


@dataclass(frozen=True)
class Place:
    section: Section
    span: tuple[int, int]
    sentence: str


@dataclass(frozen=True)
class Blank:
    id: str
    description: str
    wants_a_source: bool
    places: list[Place] = field(default_factory=list)


def _identity(description: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|[<>=≤≥+%]", text.fold(markup.unescape(description))))


def in_sections(sections: Iterable[Section]) -> list[Blank]:
    blanks: dict[str, Blank] = {}
    for section in sections:
        markdown, spans = section.markdown, markup.sentence_spans(section.markdown)
        for found in markup.BLANK.finditer(markdown):
            start, end = next((span for span in spans if span[0] <= found.start() < span[1]), found.span())
            identity = _identity(found["blank"])
            wants_a_source = bool(ASKS_FOR_A_SOURCE.search(identity))
            if wants_a_source or _GENERAL.search(identity) or not text.WORD.search(identity):
                identity += f" {section.slug} {markdown[start:end]} {found.start() - start}"
            name = hashlib.sha256(identity.encode()).hexdigest()[:12]
            blank = blanks.setdefault(name, Blank(name, markup.unescape(found["blank"]), wants_a_source))
            blank.places.append(Place(section, found.span(), markdown[start:end]))
    return list(blanks.values())


@transaction.atomic
def fill(user: User, project: Project, values: Mapping[str, str]) -> int:
    """Returns how many places were filled. An empty value leaves its blank."""
    project = open_plan(project)
    blanks = {blank.id: blank for blank in in_sections(project.sections.select_related("current"))}
    given = {name: text.one_line(value) for name, value in values.items() if text.one_line(value)}
    if gone := [value for name, value in given.items() if name not in blanks]:
        message = _("These answers are for blanks that are no longer in the plan: %(values)s")
        advice = _("Nothing was saved. Send the others again.")
        raise Problem("edit_conflict", message % {"values": _(", ").join(gone)}, advice, status=409)
    if any(len(value) > limits.LONGEST_ANSWER for value in given.values()):
        raise BadInput("invalid_input", _("An answer holds up to 2,000 characters."))
    changes: dict[Section, list[tuple[tuple[int, int], str]]] = defaultdict(list)
    for name, value in given.items():
        for place in blanks[name].places:
            in_a_table = markup.line_before(place.section.markdown, place.span[0]).startswith("|")
            escaped = markup.escape(value).replace("|", "\\|" if in_a_table else "|")
            ends = place.section.markdown.startswith(".", place.span[1])
            changes[place.section].append((place.span, escaped.removesuffix(".") if ends else escaped))
    for section, spans in changes.items():
        by_person(user, section, markup.inert(markup.replaced(section.markdown, spans)), SectionVersion.Action.FILLED)
    facts = {_identity(blanks[n].description): v for n, v in given.items() if not blanks[n].wants_a_source}
    _fill_designs(project, facts)
    return sum(map(len, changes.values()))


def _fill_designs(project: Project, facts: Mapping[str, str]) -> None:
    """So that a rewrite knows the facts. Earlier designs get them too, since no section is the staler for it."""

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: filled(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        if isinstance(value, str):
            return markup.BLANK.sub(lambda found: facts.get(_identity(found["blank"]), found[0]), value)
        return value

    project.store(design=filled(project.design))
    for rows in (SectionVersion.objects, Proposal.objects):
        for row in rows.filter(section__project=project, design__isnull=False):
            row.design = filled(row.design)
            row.save(update_fields=["design"])
