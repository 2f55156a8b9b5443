"""A plan with its sections, citations and bibliography loaded. Pages, the API and exports all render from it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from django.utils import translation
from django.utils.translation import gettext_lazy

from research_plans.citations import copied_text, markup
from research_plans.citations.styles.author_date import AuthorDate
from research_plans.citations.styles.bibliography import Bibliography, Setting
from research_plans.citations.styles.parts import mentions_in
from research_plans.document import notices, unchecked, verdicts
from research_plans.document.notices import Caution
from research_plans.editing import design, references, sections, versions
from research_plans.models import Citation, Project, Section, SectionVersion
from research_plans.review.defects import Text
from research_plans.review.sentences import prose
from research_plans.values import Check, Notice, Study
from shamra import text

Span = tuple[int, int]
DOI_WARNINGS = {"retracted": "retracted_source", "mismatch": "doi_mismatch", "not_found": "doi_not_found"}
OUTLINE_WITH_EMBEDDINGS = gettext_lazy(
    "Evidence outline. No text was generated; an embedding model helped to find the papers. "
    "Quoted sentences are the papers' own; the rest is guidance for you to write from, not text to submit."
)
OUTLINE_WITHOUT_MODELS = gettext_lazy(
    "Evidence outline. No language model was used. Quoted sentences are the papers' own; "
    "the rest is guidance for you to write from, not text to submit."
)


@dataclass(frozen=True)
class Part:
    section: Section
    markdown: str  # With markers.
    state: str  # done, writing or pending
    citations: list[Citation]
    studies: list[Study]

    @cached_property
    def is_guidance(self) -> bool:
        """Whether the section is still largely the guidance that evidence mode gave the author to write from."""
        if self.section.project.mode != Project.Mode.EVIDENCE:
            return False
        if self.section.current and self.section.current.written_by == SectionVersion.Writer.CODE:
            return True
        given = self.section.versions.filter(written_by=SectionVersion.Writer.CODE).first()
        advice = [said for _, said in prose(given.markdown) if not markup.MARKER_OR_BLANK.search(said)] if given else []
        return bool(given) and sum(sentence in self.markdown for sentence in advice) >= max(1, len(advice) / 3)

    @property
    def text(self) -> Text:
        checks = [citation.finding for citation in self.citations if not citation.confirmed_by_id]
        return Text(self.section.brief, self.section.form, self.markdown, checks + self.statements)

    @cached_property
    def statements(self) -> list[Check]:
        return versions.statements_of(self.section)

    @property
    def marks(self) -> list[Check]:
        """The sentences that the author should look at, although they cite nothing that could be checked."""
        return [check for check in self.statements if check.reason]

    @property
    def for_export(self) -> str:
        """The Markdown with a blank after each marked sentence, since a file has no panel to explain a mark."""
        markdown = self.markdown
        for check in reversed(self.marks):
            end = check.span[1]
            markdown = f"{markdown[:end]} {markup.blank(str(verdicts.MARKS[check.reason].wanted))}{markdown[end:]}"
        return markdown

    @cached_property
    def unlinked(self) -> list[Span]:
        return sections.unlinked(self.section)

    @cached_property
    def copied(self) -> list[tuple[Span, str]]:
        if not self.section.current or self.section.current.written_by == SectionVersion.Writer.CODE:
            return []
        project = self.section.project
        return list(copied_text.copied(self.markdown, self.studies, f"{project.title}.\n{project.final_title}"))

    @cached_property
    def stale(self) -> list[str]:
        return list(design.stale_parts(self.section))

    @property
    def remarks(self) -> list[Caution]:
        """The stored warnings about the model's text, such as a citation that was removed."""
        stored = self.section.current.warnings if self.section.current else []
        return [notices.caution(notice, self.section.slug) for notice in stored]

    @property
    def cautions(self) -> list[Caution]:
        """The remarks, and all that the page marks in the text."""
        found = [
            Notice(citation.finding.fault, text.shorten(citation.claim, 200))
            for citation in self.citations
            if citation.finding.is_faulty and not citation.confirmed_by_id
        ]
        found += [Notice(check.reason, self.shown(check.span)) for check in self.marks]
        found += [Notice("unlinked_citation", self.shown(span)) for span in self.unlinked]
        found += [Notice("copied_text", self.shown(span)) for span, _key in self.copied]
        found += [Notice("section_stale")] if self.stale else []
        return self.remarks + [notices.caution(notice, self.section.slug) for notice in dict.fromkeys(found)]

    def shown(self, span: Span) -> str:
        return text.shorten(markup.plain(self.markdown[span[0] : span[1]], keep_blanks=True), 200)


class Document:
    def __init__(
        self, project: Project, preview: tuple[SectionVersion, list[Check]] | None = None, *, for_a_file: bool = False
    ) -> None:
        """`preview` is an unsaved version with its checks, to show in place of its section's own."""
        self.project, self.preview = project, preview
        self.is_changing = project.is_busy and not for_a_file
        self.evidence = {evidence.pk: evidence for evidence in project.evidence.all()}
        self.by_key = {evidence.key: evidence for evidence in self.evidence.values()}
        self.studies = [evidence.study for evidence in self.evidence.values()]
        rows = project.sections.select_related("current").prefetch_related("current__citations")
        self.parts = [self._part(section) for section in rows]

    @cached_property
    def bibliography(self) -> Bibliography:
        texts = [part.markdown for part in self.parts]
        return references.bibliography(
            self.project, self.studies, texts, is_changing=self.is_changing, keeps=not self.preview
        )

    def first_mention(self, part: Part) -> int:
        """How many times the sections before this one cite."""
        return self._first_mentions[part.section.pk]

    @cached_property
    def _first_mentions(self) -> dict[int, int]:
        counts = accumulate((len(mentions_in(part.markdown)) for part in self.parts), initial=0)
        return {part.section.pk: before for part, before in zip(self.parts, counts, strict=False)}

    def _part(self, section: Section) -> Part:
        if self.preview and self.preview[0].section_id == section.pk:
            section.current, checks = self.preview
            citations = [Citation(evidence=self.by_key[c.key]).set_check(c) for c in checks if c.key]
            return Part(section, section.markdown, "done", citations, self.studies)
        if section.current:
            citations = list(section.current.citations.all())
            for citation in citations:
                citation.evidence = self.evidence[citation.evidence_id]
            return Part(section, section.markdown, "done", citations, self.studies)
        if section.draft and self.project.is_busy:  # What a stopped run left half written is not shown.
            return Part(section, section.draft, "writing", [], self.studies)
        finished = section.form == "references" and self.project.status == "done"
        return Part(section, "", "done" if finished else "pending", [], self.studies)

    def part(self, slug: str) -> Part:
        return next(part for part in self.parts if part.section.slug == slug)

    @cached_property
    def every_paper(self) -> Bibliography:
        """An unnumbered bibliography of all the evidence, since old versions and proposals may cite other papers."""
        return AuthorDate(self.studies, Setting(language=self.project.language))

    @property
    def labels(self) -> list[str]:
        """The notices that head the document on every page and in every export, in its own language."""
        labels = []
        is_outline = self.project.mode == Project.Mode.EVIDENCE
        if is_outline and (not self.parts or any(part.is_guidance or part.state != "done" for part in self.parts)):
            labels.append(OUTLINE_WITH_EMBEDDINGS if self.project.found_by_meaning else OUTLINE_WITHOUT_MODELS)
        if any(record.fictional for record in self.bibliography.records.values()):
            labels.append(notices.MESSAGES["fictional_records"])
        if self.bibliography.references and self.bibliography.failed:
            labels.append(notices.MESSAGES["style_failed"])
        with self.in_own_language():
            return list(map(str, labels))

    @cached_property
    def unchecked(self) -> unchecked.Unchecked | None:
        return unchecked.of(self.project, [(part.section, part.text.checks) for part in self.parts])

    @property
    def cautions(self) -> list[Caution]:
        left = [Caution("check_failed", self.unchecked.message)] if self.unchecked else []
        left += [notices.caution(Notice("model_slowed"))] if self.project.run and self.project.run.slowed else []
        left += [notices.caution(Notice("style_failed"))] if self.bibliography.failed else []
        return self.general_cautions + left + [caution for part in self.parts for caution in part.cautions]

    @property
    def general_cautions(self) -> list[Caution]:
        ticked = [study for study in self.studies if self.by_key[study.key].included]
        cautions = notices.about_research(self.project, ticked)
        if self.project.status == "done" and ticked and not self.bibliography.records:
            cautions.append(notices.caution(Notice("nothing_cited")))
        for evidence in map(self.by_key.__getitem__, self.bibliography.records):
            status = "retracted" if evidence.record.retracted else evidence.doi_status
            if code := DOI_WARNINGS.get(status):
                cautions.append(Caution(code, f"{evidence.record.title}: {verdicts.about_doi(evidence)}"))
        cut_short = (record for record in self.bibliography.records.values() if record.cut_short)
        return cautions + [notices.caution(Notice("names_cut_short", text.shorten(r.title, 200))) for r in cut_short]

    def in_own_language(self) -> translation.override:
        return translation.override(self.project.language)
