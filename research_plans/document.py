"""A plan as its readers get it. Pages, the API and exports all render from here."""

from dataclasses import dataclass

from django.utils import translation
from django.utils.translation import gettext as _

from research_plans import notices
from research_plans.citations import markup
from research_plans.citations.apa import Bibliography
from research_plans.models import Citation, Project, Section
from research_plans.notices import Caution
from research_plans.values import Notice
from shamra import text


@dataclass(frozen=True)
class Part:
    section: Section
    markdown: str  # With markers.
    state: str  # done, writing or pending
    citations: list[Citation]

    @property
    def cautions(self) -> list[Caution]:
        stored = [Notice(**notice) for notice in self.section.current.warnings] if self.section.current else []
        misquoted = [citation for citation in self.citations if citation.verdict == "unsupported"]
        stored += [Notice("quotation_not_found", text.shorten(citation.claim, 200)) for citation in misquoted]
        return [notices.caution(notice, self.section.slug) for notice in stored]


class Document:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.evidence = {evidence.pk: evidence for evidence in project.evidence.all()}
        sections = project.sections.select_related("current").prefetch_related("current__citations")
        self.parts = [self._part(section) for section in sections]
        cited = {key for part in self.parts for key in markup.cited_keys(part.markdown)}
        studies = [evidence.study for evidence in self.evidence.values() if evidence.key in cited]
        self.bibliography = Bibliography(studies, project.language)

    def _part(self, section: Section) -> Part:
        if section.current:
            return Part(section, section.current.markdown, "done", list(section.current.citations.all()))
        if section.draft and self.project.is_busy:  # What a stopped run left half written is not shown.
            return Part(section, section.draft, "writing", [])
        finished = section.form == "references" and self.project.status == "done"
        return Part(section, "", "done" if finished else "pending", [])

    @property
    def labels(self) -> list[str]:
        """What the document says about itself, in its own language, wherever it goes."""
        with self.in_own_language():
            labels = []
            if self.project.mode == Project.Mode.EVIDENCE and any(report.by_meaning for report in self.project.reports):
                labels.append(
                    _(
                        "Evidence outline. No text was generated; an embedding model helped to find the papers. "
                        "Quoted sentences are the papers' own; the rest is guidance for you to write from, "
                        "not text to submit."
                    )
                )
            elif self.project.mode == Project.Mode.EVIDENCE:
                labels.append(
                    _(
                        "Evidence outline. No language model was used. Quoted sentences are the papers' own; "
                        "the rest is guidance for you to write from, not text to submit."
                    )
                )
            if any(reference.study.record.fictional for reference in self.bibliography.references):
                labels.append(notices.caution(Notice("fictional_records")).message)
            return labels

    @property
    def cautions(self) -> list[Caution]:
        cautions = notices.about_research(self.project)
        if self.project.status == "done" and self.project.studies() and not self.bibliography.references:
            cautions.append(notices.caution(Notice("nothing_cited")))
        return cautions + [caution for part in self.parts for caution in part.cautions]

    def in_own_language(self) -> translation.override:
        return translation.override(self.project.language)
