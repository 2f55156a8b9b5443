"""The statement of AI use, built from the plan's own records: its versions, its checks and its model calls."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max
from django.utils import formats, timezone, translation
from django.utils.translation import gettext as _

from research_plans.document.plan import Document
from research_plans.editing import provenance
from research_plans.models import Citation, Project, Proposal, SectionVersion
from research_plans.outlines.templates import translated
from research_plans.values import RESEARCHERS
from shamra.runs.models import UsageLog

Action, Writer = SectionVersion.Action, SectionVersion.Writer


class Contribution(NamedTuple):
    """All the versions of a section that came about in the same way."""

    section_id: int
    action: str
    written_by: str
    model: str
    user_id: int | None
    typed: bool
    latest: datetime


def _history(project: Project) -> list[Contribution]:
    versions = provenance.versions_of(project)
    kinds = versions.values_list(*Contribution._fields[:-1]).annotate(latest=Max("created_at")).order_by("latest")
    return [Contribution(*kind) for kind in kinds]


def statement(document: Document, language: str) -> list[str]:
    """Paragraphs of plain text. What only the author can declare is left for them to sign."""
    history = _history(document.project)
    with translation.override(language):
        paragraphs = [
            _tools(document.project, history),
            " ".join(_uses(document, history)),
            _authorship(document),
            " ".join(_checks(document)),
            _(
                "No AI tool is an author of this plan. This statement covers only what was done in Shamra. "
                "[To be completed: any other tool that you used, and your own declaration of responsibility.]"
            ),
        ]
        return [_addressed(paragraph, document.project.researcher) for paragraph in paragraphs if paragraph]


def _addressed(paragraph: str, researcher: str) -> str:
    """Puts the author's gender into the Arabic, which is worded so that only this noun has to change."""
    return paragraph.replace("صاحب الخطة", RESEARCHERS[researcher]) if researcher else paragraph


def _listed(items: Iterable[str]) -> str:
    return _(", ").join(dict.fromkeys(items))


def _tools(project: Project, history: list[Contribution]) -> str:
    calls = UsageLog.objects.filter(project_id=project.pk, success=True).exclude(operation__startswith="embed")
    called = dict(calls.values_list("model").annotate(latest=Max("created_at")).order_by("latest"))
    models = _listed(filter(None, [*called, *(v.model for v in history)]))
    moments = [project.created_at, *(v.latest for v in history), *called.values()]
    days = (formats.date_format(timezone.localtime(moment), "j F Y") for moment in (min(moments), max(moments)))
    details = {"dates": " – ".join(dict.fromkeys(days)), "models": models}
    if not models:
        return _("This plan was prepared with Shamra (%(dates)s). No generative language model was used.") % details
    return _("This plan was prepared with Shamra (%(dates)s), using this language model: %(models)s.") % details


def _uses(document: Document, history: list[Contribution]) -> Iterator[str]:
    project = document.project
    templates = project.section_templates
    titles = {part.section.pk: translated(templates[part.section.slug].heading) for part in document.parts}
    if project.found_by_meaning:
        yield _("An embedding model helped to find the literature.")
    if project.has_queries_by_model:
        yield _("The model proposed the search terms.")
    if UsageLog.objects.filter(project_id=project.pk, operation__in=("relevance", "gap"), success=True).exists():
        yield _("The model judged which papers are relevant, and which come closest to the study.")
    if project.analysis:
        yield _("The model summarised the abstracts that were found.")
    if project.mode == Project.Mode.AGENTS and project.design:
        yield _("The model proposed the study design and the outline.")
    if project.outline_edits:
        yield _("The design or the outline was changed by hand.")
    done = {
        Action.WRITTEN: _("The model drafted: %(sections)s."),
        Action.REPAIRED: _("The model repaired sentences that failed a check in: %(sections)s."),
        Action.REWRITTEN: _("On request the model rewrote: %(sections)s."),
    }
    for action, message in done.items():
        by_model = {v.section_id for v in history if v.action == action and v.written_by == Writer.MODEL}
        if by_model:
            yield message % {"sections": _listed(title for pk, title in titles.items() if pk in by_model)}
    if proposed := list(Proposal.objects.filter(job__project=project, job__kind="review").values_list("status")):
        counts = {"proposed": len(proposed), "accepted": proposed.count((Proposal.Status.ACCEPTED,))}
        yield _("The model reviewed the plan (changes proposed: %(proposed)s; accepted: %(accepted)s).") % counts
    elif UsageLog.objects.filter(project_id=project.pk, operation="review", success=True).exists():
        yield _("The model reviewed the plan, and no change was proposed.")
    for own, message in ((True, _("The author wrote in: %(sections)s.")), (False, _("Others wrote in: %(sections)s."))):
        if edited := {v.section_id for v in history if v.typed and (v.user_id == project.owner_id) == own}:
            yield message % {"sections": _listed(title for pk, title in titles.items() if pk in edited)}


def _authorship(document: Document) -> str:
    present = [part.section.current_id for part in document.parts if part.section.current_id]
    counts = provenance.words_by_writer(document.project, present)
    if not (total := sum(counts.values())):
        return ""
    names = {
        Writer.MODEL: _("the model"),
        Writer.CODE: _("Shamra's guidance and quotations from the papers"),
        Writer.PERSON: _("typed or pasted by hand"),
    }
    shares = (f"{name} {counts[writer] / total:.1%}" for writer, name in names.items() if counts[writer])
    return _("By wording, the present text comes from: %(shares)s.") % {"shares": _listed(shares)}


def _checks(document: Document) -> Iterator[str]:
    citations: list[Citation] = [citation for part in document.parts for citation in part.citations]
    if not citations:
        return
    yield _("The reference list was built by software from stored bibliographic records, and not by a model.")
    counts = {
        "total": len(citations),
        "sound": sum(c.verdict in ("supported", "quoted") for c in citations),
        "faulty": sum(c.finding.is_faulty for c in citations),
        "unchecked": sum(c.verdict == "unchecked" for c in citations),
    }
    message = _(
        "Citations were compared with abstracts only (in all: %(total)s; supported or quoted: %(sound)s; "
        "not supported: %(faulty)s; not settled: %(unchecked)s)."
    )
    yield message % counts
    if any(citation.model and not citation.finding.has_failed for citation in citations):
        yield _("A model took part in that comparison.")
    if confirmed := sum(bool(citation.confirmed_by_id) for citation in citations):
        yield _("Citations that a person marked as checked against the paper: %(count)s.") % {"count": confirmed}
    if typed := sum(len(part.unlinked) for part in document.parts):
        yield _("Typed citations that are linked to no record, and were not checked: %(count)s.") % {"count": typed}
