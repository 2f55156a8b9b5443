"""The only way in which a section gets new text. Whoever wrote it, code checks it first.

Checking takes time, so `prepare` or `checked` does it outside any transaction. `add` then only stores.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet

from research_plans.agents import material
from research_plans.agents.citation import Checker, Name, name_of, with_verdicts
from research_plans.agents.writer import WritingContext
from research_plans.citations import markup
from research_plans.citations.statements import Author
from research_plans.editing import known_claims, provenance
from research_plans.models import Citation, Project, Section, SectionVersion
from research_plans.review.defects import Text
from research_plans.values import Check, Draft
from shamra.llm.gateway import Gateway
from shamra.runs import parallel

Action = SectionVersion.Action
# After these small changes, the warnings about the earlier version still apply.
_KEEPS_WARNINGS = (Action.REPAIRED, Action.REVISED, Action.FILLED, Action.LINKED, Action.CONFIRMED)
_FINDING = ("claim", "passage", "further_passages", "verdict", "reason", "detail", "model", "failure")


@dataclass(frozen=True)
class Checked:
    draft: Draft
    checks: list[Check]  # By code alone, without a model's verdicts.
    own_sentences: list[str] = field(default_factory=list)  # The sentences that a person typed in this draft.


def context_of(project: Project) -> WritingContext:
    sections = list(project.sections.select_related("current"))
    if typed := provenance.typed_lately(project):
        present = [sentence for section in sections for sentence in markup.sentences(section.markdown)]
        typed = [*provenance.typed_sentences(project, present), *typed]
    said = "\n".join(dict.fromkeys([project.outline_edits, *typed]))
    citing = [section.id for section in project.plan_template.sections if section.evidence != "none"]
    given = project.topic, project.asked, project.study_design, [section.brief for section in sections]
    gap = project.gap_test.verdict if project.gap_test else ""
    return WritingContext(*given, project.studies(), said, citing, project.mode != Project.Mode.EVIDENCE, gap)


def checker_of(context: WritingContext, llm: Gateway | None = None) -> Checker:
    # Only the study's description may justify a figure: a claim typed into a section must not support itself.
    design = context.design
    given = "\n".join([material.own_words(context.topic, context.questions), design.sample, design.population])
    author = Author(context.own_words, context.written_by_model)
    return Checker(context.studies, given, llm, llm.config.name if llm else "", parallel.together, author=author)


def findings(section: Section) -> list[Check]:
    """The checks of the section's present text."""
    return _checks(section.current) if section.current else []


def statements_of(section: Section) -> list[Check]:
    """The checks of the present text's uncited sentences, without those that the author dismissed."""
    stored = section.current.statements if section.current else []
    return [check for check in stored if check.claim not in section.project.not_citations]


def text_of(section: Section) -> Text:
    citations = _citations(section.current).filter(confirmed_by=None) if section.current else []
    checks = [citation.finding for citation in citations]
    return Text(section.brief, section.form, section.markdown, checks + statements_of(section))


def own_sentences(section: Section) -> list[str]:
    """The sentences of the present text that a person typed."""
    return provenance.typed_sentences(section.project, markup.sentences(section.markdown))


def checked(context: WritingContext, draft: Draft) -> Checked:
    """Checks a draft by code alone. It needs no database, so any thread of a run may call it."""
    return Checked(draft, checker_of(context).check(draft.markdown))


def prepare(section: Section, draft: Draft, instruction: str = "", *, by_hand: bool = False) -> Checked:
    project, sentences = section.project, markup.sentences(draft.markdown)
    context = context_of(project)
    own = provenance.new_sentences(section, sentences) if by_hand else []
    typed = "\n".join([context.typed, *provenance.typed_sentences(project, sentences), *own, instruction])
    studies = [evidence.study for evidence in project.evidence.all()]  # An unticked paper may be cited too.
    return replace(checked(replace(context, studies=studies, typed=typed), draft), own_sentences=own)


def with_known_verdicts(section: Section, text: Checked, known: Iterable[Check] = ()) -> list[Check]:
    """The text's checks, with the verdicts that are `known` or that a model gave on the same claims earlier."""
    earlier = known_claims.verdicts(section, (check for check in text.checks if check.is_open))
    return with_verdicts(text.checks, [*earlier, *known])


def add(
    section: Section, text: Checked, action: str, known: Iterable[Check] = (), *, current: bool = True, **details: Any
) -> SectionVersion:
    """Call it with the plan locked. `details` are the version's other fields. `known` holds a model's new verdicts."""
    parent, markdown = details.setdefault("parent", section.current), text.draft.markdown
    notices = list(text.draft.notices)
    if parent and action in _KEEPS_WARNINGS:
        notices = [*parent.warnings, *notices]
    details.setdefault("design", parent and parent.written_for)
    details.setdefault("reviewed", action != Action.WRITTEN)
    details["warnings"] = list(dict.fromkeys(notices))
    checks = with_known_verdicts(section, text, known)
    details |= {"own_sentences": text.own_sentences, "statements": [check for check in checks if not check.key]}
    version = section.versions.create(markdown=markdown, action=action, **details)
    section.project.evidence.filter(key__in=markup.cited_keys(markdown), included=False).update(included=True)
    _store_citations(version, checks)
    known_claims.remember(section, checks)
    if current:
        section.current, section.draft = version, ""
        section.save(update_fields=["current", "draft"])
    mark_changed(section)
    return version


def record(version: SectionVersion, checks: Sequence[Check]) -> None:
    """Store a model's checks. If the section has been edited meanwhile, the claims that it kept get them too."""
    _store(version, checks)
    known_claims.remember(version.section, checks)
    now = Section.objects.select_related("current").get(pk=version.section_id)
    if now.current and now.current != version:
        _store(now.current, with_verdicts(_checks(now.current), checks))


def reopen(version: SectionVersion, names: Collection[Name], failure: str) -> None:
    """Marks the faulty ones of these checks as failed, so that a retry takes them up again."""
    checks = [replace(c, failure=failure) if c.is_faulty and name_of(c) in names else c for c in _checks(version)]
    _store(version, checks)
    known_claims.remember(version.section, checks, reopened=True)


def mark_changed(section: Section) -> None:
    """Raises the section's revision, so that live pages fetch it again."""
    section.project.touch()
    section.revision = section.project.revision
    section.save(update_fields=["revision"])


def _citations(version: SectionVersion) -> QuerySet[Citation]:
    return version.citations.select_related("evidence").defer("evidence__record")


def _checks(version: SectionVersion) -> list[Check]:
    return [citation.finding for citation in _citations(version)] + version.statements


def _store(version: SectionVersion, checks: Sequence[Check]) -> None:
    version.statements = [check for check in checks if not check.key]
    version.save(update_fields=["statements"])
    _store_citations(version, checks)


def _store_citations(version: SectionVersion, checks: Sequence[Check]) -> None:
    """Updates existing rows in place, since pages link to their ids."""
    stored = {(row.offset, row.evidence.key): row for row in _citations(version)}
    changed, new = [], []
    for check in (check for check in checks if check.key):
        if not (row := stored.get((check.offset, check.key))):
            new.append(check)
        elif row.finding != check:
            changed.append(row.set_check(check))
    Citation.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=_FINDING)
    if new:
        evidence = dict(version.section.project.evidence.values_list("key", "pk"))
        confirmers = known_claims.confirmers(version.section, new)
        rows = [Citation(version=version, evidence_id=evidence[check.key]).set_check(check) for check in new]
        for row, check in zip(rows, new, strict=True):
            row.confirmed_by_id = confirmers.get(name_of(check))
        Citation.objects.bulk_create(rows)
