"""The readiness report: a reviewer's ten points, as far as code can check them. It is never an approval."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from django.urls import reverse
from django.utils.translation import gettext as _

from discovery.values import LEGAL_TYPES
from research_plans.agents import gap
from research_plans.citations import markup, passages
from research_plans.document import notices, verdicts
from research_plans.document.plan import DOI_WARNINGS, Document, Part
from research_plans.editing import blanks, cover
from research_plans.models import Project
from research_plans.outlines.templates import translated
from research_plans.review import cues, messages
from research_plans.review.defects import Inspector
from research_plans.values import Notice
from shamra import text

LONGEST_TITLE = 15  # Words, as many university guides allow.
RECENT_YEARS = 10
REAL_REFERENCES = 9  # The number of the only point that makes a plan "not ready".
POINT_OF = {
    **dict.fromkeys(("wrong_language", "sentence_language", "section_short", "section_long", "repetition"), 1),
    "wrong_researcher": 1,
    **dict.fromkeys(("no_question", "no_objective", "no_instrument", "no_analysis", "uneven_objectives"), 4),
    **dict.fromkeys(("sample_differs", "sample_arithmetic", "method_differs"), 7),
    "copied_text": 10,
}


@dataclass(frozen=True)
class Item:
    code: str
    message: str
    url: str
    section: str | None = None
    section_title: str = ""
    excerpt: str = ""


@dataclass(frozen=True)
class Point:
    number: int
    name: str
    checked: str  # What code looked at.
    yours: str  # What only a person can judge.
    findings: list[Item]

    @property
    def status(self) -> str:
        return "clear" if not self.findings else "blocking" if self.number == REAL_REFERENCES else "attention"


class Report:
    def __init__(self, document: Document) -> None:
        self.document, self.project, self.design = document, document.project, document.project.study_design
        self.written = {part.section.slug: part for part in document.parts if part.markdown}
        self._slugs = {part.section.slug for part in document.parts}
        self.cited = [document.by_key[key] for key in document.bibliography.records]
        own = {slug: part.text for slug, part in self.written.items() if not part.is_guidance}
        self.defects = list(Inspector(self.project.topic, self.design, document.studies).in_plan(own))
        self.blanks = list(self._blanks())
        self.doubtful = list(self._doubtful())
        self.points = [
            Point(number, name, checked, yours, [*find(), *self._defects(number)])
            for number, (name, checked, yours, find) in enumerate(self._rubric(), start=1)
        ]

    @property
    def status(self) -> str:
        statuses = {point.status for point in self.points}
        return "not_ready" if "blocking" in statuses else "needs_work" if "attention" in statuses else "checks_passed"

    @property
    def summary(self) -> str:
        if self.status == "not_ready":
            return _("Not ready: the references have problems that must be fixed first.")
        if self.status == "checks_passed":
            return _("These checks found nothing more to fix.")
        open_points = sum(point.status != "clear" for point in self.points)
        return _("Points that need your attention: %(count)s of 10.") % {"count": open_points}

    @property
    def disclaimer(self) -> str:
        return _(
            "This report is not a committee's approval. It lists what software can check, mostly by wording. "
            "Whether the study is sound and new is for you and your supervisor to judge."
        )

    def _rubric(self) -> list[tuple[str, str, str, Callable[[], Iterator[Item]]]]:
        return [
            (_("Follows the template"), _("sections, length, language, repetition"), "", self._template),
            (_("Precise title"), _("length, and the study's variables"), _("clarity"), self._title),
            (
                _("Evidenced, original problem"),
                _("citations, similar titles, and the closest studies"),
                _("novelty"),
                self._problem,
            ),
            (_("Aligned"), _("an objective, an instrument and an analysis for each question"), _("fit"), self._aims),
            (_("Terms and scope"), _("a definition, and limits of people, place and time"), _("adequacy"), self._scope),
            (_("Critical literature"), _("number, recency, languages, commentary"), _("synthesis"), self._literature),
            (_("Sound method"), _("one sample and one method throughout"), _("suitability"), self._method),
            (_("Feasible and ethical"), _("the timeline, and consent for minors"), _("access"), self._feasibility),
            (_("Real references"), _("each citation has a record; DOIs and retractions"), "", self._references),
            (
                _("Honest claims"),
                _("figures, quotations, copying, uncited facts, blanks"),
                _("support in the full text"),
                self._claims,
            ),
        ]

    def _item(self, code: str, message: str, part: Part | None = None, excerpt: str = "", anchor: str = "") -> Item:
        address = self.project.get_absolute_url()
        if not part:
            return Item(code, message, reverse(anchor, args=[self.project.pk]) if anchor else address, excerpt=excerpt)
        section = part.section
        place = anchor or f"section-{section.slug}"
        return Item(code, message, f"{address}#{place}", section.slug, section.title, excerpt)

    def _own_text(self, slug: str) -> tuple[Part | None, str]:
        """The section and its folded text. That is empty if the author has yet to write it, which point 1 reports."""
        part = self.written.get(slug)
        return part, text.fold(part.markdown) if part and not part.is_guidance else ""

    def _unwritten(self, *slugs: str) -> Iterator[Item]:
        """Reports that these sections are not all written. Those not in the template are ignored; a sketch has none."""
        are_written = all(self._own_text(slug)[1] for slug in slugs if slug in self._slugs)
        if self.project.mode == Project.Mode.QUICK or not are_written:
            yield self._item("not_checked", _("This can be checked once its sections are written."))

    def _defects(self, number: int) -> Iterator[Item]:
        for defect in (defect for defect in self.defects if POINT_OF.get(defect.code) == number):
            part = self.written.get(defect.section)
            excerpt = part.shown(defect.span) if part and defect.span else ""
            yield self._item(defect.code, messages.describe(defect.code, defect.detail), part, excerpt)

    def _blanks(self) -> Iterator[Item]:
        for blank in blanks.in_sections(part.section for part in self.written.values()):
            for place in blank.places:
                slug = place.section.slug
                yield self._item("blank", blank.description, self.written[slug], anchor=f"blank-{slug}-{place.span[0]}")

    def _doubtful(self) -> Iterator[Item]:
        for part in self.written.values():
            for citation in (citation for citation in part.citations if citation.is_doubtful):
                in_doubt = citation.evidence.is_in_doubt
                why = verdicts.about_doi(citation.evidence) if in_doubt else verdicts.explanation(citation)
                why = f"{text.shorten(citation.evidence.record.title, 60)} — {why}"
                yield self._item(citation.verdict, why, part, citation.claim, f"citation-{citation.pk}")

    def _template(self) -> Iterator[Item]:
        if self.project.mode == Project.Mode.QUICK:
            yield self._item("sketch", _("A quick sketch is not a whole plan."))
        for part in (part for part in self.document.parts if part.section.word_target):
            if not part.markdown:
                yield self._item("not_written", _("This section is not written yet."), part)
            elif part.is_guidance:
                yield self._item("guidance", _("This is still guidance, not your own text."), part)
        if unfilled := [translated(field.label) for field in cover.unfilled(self.project)]:
            message = _("The cover still lacks: %(fields)s.") % {"fields": _(", ").join(unfilled)}
            yield self._item("cover_incomplete", message, anchor="hand-in")

    def _title(self) -> Iterator[Item]:
        title = self.project.final_title
        if (words := text.count_words(title)) > LONGEST_TITLE:
            message = _("The title is long (words: %(count)s). Many guides allow 15.") % {"count": words}
            yield self._item("title_long", message, anchor="design")
        variables = passages.subject_of(self.design.variables)
        if variables and not passages.found_in(variables, title):
            yield self._item("title_vague", _("The title names none of the design's variables."), anchor="design")

    def _problem(self) -> Iterator[Item]:
        yield from self._unwritten("problem_statement")
        part, written = self._own_text("problem_statement")
        if part and written and not part.citations:
            yield self._item("problem_uncited", _("The problem rests on no cited evidence."), part)
        mine = passages.subject_of(self.project.final_title)
        for study in self.document.studies:
            theirs = passages.subject_of(study.record.title)
            if len(mine & theirs) >= max(2, 0.7 * len(mine | theirs)):
                address = reverse("source", args=[self.project.pk, study.key])
                message = _("A paper has nearly your title. Say how your study differs.")
                yield Item("similar_title", message, address, excerpt=study.record.title)
        cited = set(markup.cited_keys(part.markdown)) if part and written else set()
        for paper in (paper for paper in self.document.evidence.values() if paper.closest and paper.key not in cited):
            if written or paper not in self.cited:
                address = reverse("source", args=[self.project.pk, paper.key])
                message = _("The problem statement does not cite this study, which is among the closest to yours.")
                yield Item("closest_uncited", message, address, excerpt=paper.record.title)
        test = self.project.gap_test
        if test and test.verdict and test.statements[0] != gap.statements_of(self.design)[0]:
            message = _("The title has changed since the closest studies were looked for. Search again.")
            yield self._item("gap_untested", message, anchor="search-again")
        elif test and test.verdict == "answered":
            yield self._item("already_studied", notices.caution(Notice("already_studied", test.nearest)).message)
        if any(notice.code == "narrowed" for notice in self.project.warnings):
            yield self._item("narrowed", notices.caution(Notice("narrowed")).message, anchor="search-again")

    def _aims(self) -> Iterator[Item]:
        yield from self._unwritten("research_questions", "objectives", "methodology")
        for part in (part for part in self.written.values() if part.stale):
            yield self._item("section_stale", notices.caution(Notice("section_stale")).message, part)

    def _scope(self) -> Iterator[Item]:
        slug = self._either("scope", "limitations")
        yield from self._unwritten(slug)
        part, scope = self._own_text(slug)
        if not scope:
            return
        if not any(cues.DEFINITION.search(self._own_text(slug)[1]) for slug in self.written):
            yield self._item("no_definition", _("No definition of a term was found."), self.written.get("introduction"))
        limits = [
            (cues.PEOPLE, self.design.population, _("The scope does not seem to say who or what is studied.")),
            (cues.PLACE, self.design.setting, _("The scope does not seem to say where.")),
            (cues.TIME, "", _("The scope does not seem to say when.")),
        ]
        for cue, designed, message in limits:
            if not cue.search(scope) and not passages.found_in(passages.subject_of(designed), scope):
                yield self._item("scope_incomplete", message, part)

    def _literature(self) -> Iterator[Item]:
        yield from self._unwritten("literature_review")
        part = self.written.get("literature_review")
        records = [evidence.study.record for evidence in self.cited]
        if len(records) < notices.FEW_PAPERS:
            message = _("The plan rests on few papers (%(count)s). A committee will expect more.")
            yield self._item("few_papers", message % {"count": len(records)}, part)
        years = [record.year for record in records if record.year and record.type not in LEGAL_TYPES]
        if sum(year > date.today().year - RECENT_YEARS for year in years) < len(years) / 2:
            yield self._item("old_papers", _("Most of the cited papers are over ten years old."), part)
        if self.project.language == "ar" and len({record.language == "ar" for record in records}) == 1:
            yield self._item("one_language", _("A committee will expect both Arabic and foreign studies."), part)
        part, review = self._own_text(self._either("commentary", "literature_review"))
        if review and not cues.THIS_STUDY.search(review):
            yield self._item("no_commentary", _("The review does not seem to say what this study adds."), part)

    def _method(self) -> Iterator[Item]:
        return self._unwritten("methodology")

    def _feasibility(self) -> Iterator[Item]:
        yield from self._unwritten("timeline", "ethical_considerations")
        part, timeline = self._own_text("timeline")
        last = max(map(int, re.findall(r"(?<!\d)(\d{1,3}) *\|$", timeline, flags=re.MULTILINE)), default=None)
        if last and last != self.design.duration_months:
            message = _("The timeline ends in month %(last)s, and the design in month %(months)s.")
            yield self._item("timeline_differs", message % {"last": last, "months": self.design.duration_months}, part)
        part, ethics = self._own_text(self._either("ethical_considerations", "methodology"))
        with_minors = cues.MINORS.search(text.fold(f"{self.design.title} {self.design.population}"))
        if ethics and with_minors and not cues.GUARDIAN.search(ethics):
            message = _("The study seems to involve minors, and a guardian's consent is not mentioned.")
            yield self._item("no_guardian", message, part)

    def _either(self, own_section: str, otherwise: str) -> str:
        return own_section if own_section in self._slugs else otherwise

    def _references(self) -> Iterator[Item]:
        if not self.cited:
            yield self._item("nothing_cited", _("This plan cites no sources."))
        if any(evidence.record.fictional for evidence in self.cited):
            yield self._item("fictional_records", notices.caution(Notice("fictional_records")).message)
        for evidence in (evidence for evidence in self.cited if evidence.is_in_doubt):
            code = DOI_WARNINGS.get(evidence.doi_status, "retracted_source")
            part = next(part for part in self.written.values() if evidence.key in markup.cited_keys(part.markdown))
            yield self._item(code, verdicts.about_doi(evidence), part, evidence.record.title)
        for slug, part in self.written.items():
            for span in part.unlinked:
                message = _("This typed citation is not linked to a record.")
                yield self._item("unlinked_citation", message, part, part.shown(span), f"typed-{slug}-{span[0]}")

    def _claims(self) -> Iterator[Item]:
        here = reverse("readiness", args=[self.project.pk])
        if self.doubtful:
            message = _("Doubtful citations: %(count)s.") % {"count": len(self.doubtful)}
            yield Item("doubtful", message, f"{here}#doubtful")
        if self.blanks:
            yield Item("blanks", _("Open blanks: %(count)s.") % {"count": len(self.blanks)}, f"{here}#blanks")
        for evidence in (evidence for evidence in self.cited if evidence.doi_status == "not_found"):
            address = reverse("source", args=[self.project.pk, evidence.key])
            yield Item("doi_not_found", verdicts.about_doi(evidence), address, excerpt=evidence.record.title)
        for part in self.written.values():
            for check in part.marks:
                why, anchor = str(verdicts.MARKS[check.reason].why), f"mark-{part.section.slug}-{check.offset}"
                yield self._item(check.reason, why, part, part.shown(check.span), anchor)
            unchecked = [c for c in part.citations if c.reason in ("not_judged", "check_failed", "no_abstract")]
            if unchecked := [citation for citation in unchecked if not citation.confirmed_by_id]:
                message = _("Citations not yet checked: %(count)s.") % {"count": len(unchecked)}
                yield self._item("unchecked", message, part, anchor=f"citation-{unchecked[0].pk}")
