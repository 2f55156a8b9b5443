"""The one way in which a section gets new text. Whoever wrote it, its citations are checked as it is stored."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from research_plans.agents import material
from research_plans.agents.citation import Checker
from research_plans.agents.writer import Commission
from research_plans.citations import markup
from research_plans.citations.statements import Author
from research_plans.models import Citation, Project, Section, SectionVersion
from research_plans.review.defects import Text
from research_plans.values import Check, Draft, Notice
from shamra.llm.gateway import Gateway
from shamra.runs import parallel

Action = SectionVersion.Action
# A small change leaves standing what was said about the text around it.
_KEEPS_WARNINGS = (Action.REPAIRED, Action.REVISED, Action.FILLED, Action.LINKED, Action.CONFIRMED)


def commission_of(project: Project) -> Commission:
    outline = [section.brief for section in project.sections.all()]
    rows = SectionVersion.objects.filter(section__project=project).values_list("own_sentences", "instruction")
    typed = [project.outline_edits, *(line for own, instruction in rows for line in (*own, instruction) if line)]
    citing = [section.id for section in project.plan_template.sections if section.evidence != "none"]
    given = project.topic, project.asked, project.study_design
    return Commission(
        *given, outline, project.studies(), "\n".join(typed), citing, project.mode != Project.Mode.EVIDENCE
    )


def checker_of(commission: Commission, llm: Gateway | None = None) -> Checker:
    # Only what was said of the study excuses a figure: a claim typed into a section must not vouch for itself.
    design = commission.design
    given = "\n".join([material.own_words(commission.topic, commission.questions), design.sample, design.population])
    author = Author(commission.own_words, commission.has_a_writer)
    return Checker(commission.studies, given, llm, llm.config.name if llm else "", parallel.together, author=author)


def findings(section: Section) -> list[Check]:
    """Of every version, the latest last."""
    stored = section.versions.values_list("statements", flat=True)
    return [citation.finding for citation in _citations(section)] + [Check(**one) for some in stored for one in some]


def statements_of(section: Section) -> list[Check]:
    """Of the present text, without those that the author stands by."""
    stored = section.current.statements if section.current else []
    return [Check(**check) for check in stored if check["claim"] not in section.project.not_citations]


def text_of(section: Section) -> Text:
    citations = section.current.citations.select_related("evidence") if section.current else []
    checks = [citation.finding for citation in citations if not citation.confirmed_by_id]
    return Text(section.brief, section.form, section.markdown, checks + statements_of(section))


def own_sentences(section: Section) -> list[str]:
    """Those of the present text that a person typed."""
    rows = SectionVersion.objects.filter(section__project_id=section.project_id).values_list("own_sentences", flat=True)
    typed = {sentence for own in rows for sentence in own}
    return [sentence for sentence in sentences_of(section.markdown) if sentence in typed]


def sentences_of(markdown: str) -> list[str]:
    return [markdown[start:end] for start, end in markup.sentence_spans(markdown)]


def add(
    section: Section, draft: Draft, action: str, known: Iterable[Check] = (), *, current: bool = True, **details: Any
) -> SectionVersion:
    """`details` are the version's other fields. `known` holds verdicts that a model has already given."""
    parent = details.setdefault("parent", section.current)
    notices = list(draft.notices)
    if parent and action in _KEEPS_WARNINGS:
        notices = [*(Notice(**notice) for notice in parent.warnings), *notices]
    details.setdefault("design", parent and parent.design)
    details.setdefault("reviewed", action != Action.WRITTEN)
    warnings = [asdict(notice) for notice in dict.fromkeys(notices)]
    version = section.versions.create(markdown=draft.markdown, action=action, warnings=warnings, **details)
    checker = checker_of(commission_of(section.project))
    record(version, checker.check(draft.markdown, [*findings(section), *known]))
    if current:
        section.current, section.draft = version, ""
        section.save(update_fields=["current", "draft"])
    announce(section)
    return version


def record(version: SectionVersion, checks: Sequence[Check]) -> None:
    """Store a version's checks. A row that is there keeps its id, since pages link to it."""
    section = version.section
    evidence = dict(section.project.evidence.values_list("key", "pk"))
    confirmed = {(c.evidence_id, c.claim): c.confirmed_by_id for c in _citations(section)}
    rows = {(citation.offset, citation.evidence_id): citation for citation in version.citations.all()}
    version.statements = [asdict(check) for check in checks if not check.key]
    version.save(update_fields=["statements"])
    for check in (check for check in checks if check.key):
        row = rows.get((check.offset, evidence[check.key])) or Citation(
            version=version,
            evidence_id=evidence[check.key],
            offset=check.offset,
            confirmed_by_id=confirmed.get((evidence[check.key], check.claim)),
        )
        row.holding(check).save()


def reopen(version: SectionVersion, names: Collection[tuple[str, str]], failure: str) -> None:
    """Count the faulty ones of these checks as failed again. `names` are their keys and claims."""
    checks = [citation.finding for citation in version.citations.select_related("evidence")]
    checks += [Check(**check) for check in version.statements]
    record(version, [replace(c, failure=failure) if c.is_faulty and (c.key, c.claim) in names else c for c in checks])


def announce(section: Section) -> None:
    """Tell live pages that the section changed."""
    section.project.touch()
    section.revision = section.project.revision
    section.save(update_fields=["revision"])


def _citations(section: Section) -> Iterable[Citation]:
    return Citation.objects.filter(version__section=section).select_related("evidence")
