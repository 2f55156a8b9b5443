"""What a reader should know about a plan and its search, in the active language."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from discovery.services import about_failures, registry
from discovery.values import phrases
from research_plans.models import Project
from research_plans.values import Notice, Study

FEW_PAPERS = 5
MESSAGES = {
    "no_model": gettext_lazy("No language model is connected, so this plan was made in evidence mode."),
    "evidence_only": gettext_lazy("This installation makes evidence outlines only, so this plan is one."),
    "style_failed": gettext_lazy(
        "The citation style could not be applied, so the references are in a plainer form. Reload the page, or "
        "choose another style."
    ),
    "names_cut_short": gettext_lazy(
        "The record of “%(detail)s” ends its list of names with “et al.”, where most styles want them all. Complete "
        "it under Hand in."
    ),
    "context_small": gettext_lazy("The model's context is small, so it was shown less of the evidence."),
    "narrowed": gettext_lazy(
        "Few of the papers are about the narrower final title, so the gap may only be a gap in this search. "
        "Search again with that title before you rely on it."
    ),
    "already_studied": gettext_lazy(
        "This study seems to have been done already: “%(detail)s”. Read it, and then change your questions or say "
        "what yours adds."
    ),
    "standard_briefs": gettext_lazy(
        "The model's notes for some sections were unreadable, so the template's instructions were used."
    ),
    "unknown_citation": gettext_lazy("A citation of a paper that is not in the evidence was removed: %(detail)s"),
    "typed_citation": gettext_lazy("A source that the model typed itself was removed: %(detail)s"),
    "reference_list_removed": gettext_lazy("A reference that the model wrote itself was removed: %(detail)s"),
    "invented_fact": gettext_lazy("Confirm that this was done, or cite a source: %(detail)s"),
    "needs_source": gettext_lazy("This states a fact, and needs a source: %(detail)s"),
    "possible_source": gettext_lazy("This may cite a source that is not among the plan's papers: %(detail)s"),
    "not_read": gettext_lazy("The provider's content filter blocked this sentence, so it was not checked: %(detail)s"),
    "model_slowed": gettext_lazy(
        "The model provider limits how often it may be asked, so Shamra slows down to its pace. Nothing is lost."
    ),
    "quotation_not_found": gettext_lazy("A quotation is not in the abstract that it cites: %(detail)s"),
    "figure_not_found": gettext_lazy("A figure is not in the abstract that it cites: %(detail)s"),
    "claim_unsupported": gettext_lazy("The cited abstract does not support this: %(detail)s"),
    "claim_contradicted": gettext_lazy("The cited abstract contradicts this: %(detail)s"),
    "unlinked_citation": gettext_lazy("A typed citation is not linked to a record: %(detail)s"),
    "copied_text": gettext_lazy("These words are copied from a paper without quotation marks: %(detail)s"),
    "section_stale": gettext_lazy("The study design has changed since this section was written."),
    "wrong_language": gettext_lazy("The model did not write this section in the plan's language."),
    "section_short": gettext_lazy("This section is much shorter than its target."),
    "section_cut_short": gettext_lazy(
        "The model ran out of room or began to repeat itself, so this section ends early."
    ),
    "nothing_cited": gettext_lazy("The model cited none of the papers, so the plan has no references."),
    "fictional_records": gettext_lazy("This plan rests on fictional example records. Do not cite or submit it."),
}


@dataclass(frozen=True)
class Caution:
    code: str
    message: str
    section: str | None = None


def caution(notice: Notice, section: str | None = None) -> Caution:
    return Caution(notice.code, str(MESSAGES[notice.code]) % {"detail": notice.detail}, section)


def about_research(project: Project, studies: Sequence[Study]) -> list[Caution]:
    """`studies` are the papers that are ticked."""
    cautions = [caution(notice) for notice in project.warnings]
    if not project.search_id:
        return cautions
    if project.gap_test and project.gap_test.verdict == "answered":
        cautions.insert(0, caution(Notice("already_studied", project.gap_test.nearest)))
    cautions += [Caution(code, message) for code, message in about_failures(project.source_queries)]
    if not studies:
        cautions.append(Caution("no_evidence", f"{why_no_papers(project)} " + _("The plan cites nothing.")))
    elif len(studies) < FEW_PAPERS:
        message = _("The plan rests on few papers (%(count)s). A committee will expect more.")
        cautions.append(Caution("few_papers", message % {"count": len(studies)}))
    if any(study.record.fictional for study in studies):
        cautions.append(caution(Notice("fictional_records")))
    return cautions


def why_no_papers(project: Project) -> str:
    if project.evidence.all():
        return _("Every paper was unticked.")
    if not project.source_queries:
        return _("No source is enabled: check SHAMRA_SOURCES.")
    answered = [row for row in project.source_queries if row.retrieved or not (row.error or row.role == "meaning")]
    if not answered:
        return _("No source could be searched.")
    looked_at = sum(row.retrieved for row in answered)
    names = dict.fromkeys(registry.label(row.source) for row in answered)
    details = {"sources": _(", ").join(names), "count": looked_at}
    if not looked_at:
        return _("No paper matches the topic's words. Searched: %(sources)s.") % details
    message = _("No relevant paper was found. Searched: %(sources)s. Records that only share a word or two: %(count)s.")
    return message % details


def search_summary(project: Project) -> str:
    records = [evidence.study.record for evidence in project.evidence.all()]
    if not records:
        return why_no_papers(project)
    arabic = sum(record.language == "ar" for record in records)
    found = ngettext("Found %(count)s related paper", "Found %(count)s related papers", len(records))
    summary = _("%(found)s (Arabic: %(arabic)s, English and others: %(others)s).") % {
        "found": found % {"count": len(records)},
        "arabic": arabic,
        "others": len(records) - arabic,
    }
    if missing := phrases.unmentioned(project.title, records):
        message = _("None of them uses the words: %(words)s. That may be a gap in this search, not in the literature.")
        summary += " " + message % {"words": _(", ").join(missing)}
    return summary
