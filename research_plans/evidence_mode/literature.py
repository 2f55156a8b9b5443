"""Builds the literature parts of an evidence outline from sentences quoted out of the abstracts."""

import re
from collections.abc import Callable, Sequence

from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from discovery.values import concepts_in, incidental_terms, phrases
from research_plans.citations import abstracts, markup
from research_plans.evidence_mode import study_details
from research_plans.evidence_mode.themes import group_by_theme
from research_plans.values import Study
from shamra import text

MOST_QUOTATIONS = 3
UNSTATED = "—"

# Sentences that make no sense without the one before, or the one after.
_REFERS_BACK = re.compile(
    r"^\W*(these|those|they|he|she|it|its|their|such|both|this (?!(\w+ )?(study|paper|article|review|research|work))"
    r"|[^\W\dوai] |و?(هذا|هو|هي|ذلك|لذلك|لذا|عليه|منه|بالتالي)\b(?! (البحث|المقال)))"
)
_UNFINISHED = re.compile(r"([:?؟]|التاليه|الاتيه|ما ?يلي|التالي)\W*$")
# It speaks of findings, but gives none.
_ANNOUNCES = re.compile(
    r"implications|(are|is) discussed|(presents?|reports?|discuss\w*) ([\w-]+ ){0,4}(findings|results)"
)
_FINDINGS_LABEL = re.compile(r"(Results|Findings|RESULTS|FINDINGS) ?[:.–-]? ?$")


class LiteratureReview:
    """Writes each part in the active language, and quotes no sentence twice while a paper has another."""

    def __init__(self, topic: str, studies: Sequence[Study]) -> None:
        self.topic, self.studies = topic, studies
        optional = incidental_terms(topic)
        self.subject = set(phrases.subject_terms(topic)) - optional
        concepts = concepts_in(topic)
        named = [set(phrases.subject_terms(words)) - optional for words in concepts.phenomena]
        self.phenomena = [stems for stems in named if stems] or [self.subject]
        self.unused = {study.key: abstracts.quotable(study.record) for study in studies}

    def _quote(self, study: Study, sentence: str) -> str:
        self.unused[study.key].remove(sentence)
        marks = "«»" if get_language() == "ar" else "“”"
        return f"- {marks[0]}{markup.escape(sentence)}{marks[1]} {markup.marker([study.key])}."

    def _closeness(self, content: str) -> float:
        return len(text.vocabulary(content) & self.subject) / (len(self.subject) or 1)

    def _names_the_subject(self, content: str) -> bool:
        """Whether it has most words of something that the topic studies. In the other script that cannot be told."""
        if text.language_of(content) != text.language_of(self.topic):
            return True
        return any(len(stems & text.vocabulary(content)) > len(stems) / 2 for stems in self.phenomena)

    def themes(self) -> str:
        if not self.studies:
            return _("No papers are in this plan's evidence, so it quotes and cites nothing.")
        groups = group_by_theme(self.topic, self.studies)
        has_themes = bool(groups[0][0])
        blocks = [
            _("Each sentence is quoted from a paper's abstract. Papers are grouped by a phrase that they share.")
            if has_themes
            else _("Each sentence is quoted from a paper's abstract.")
        ]
        for theme, members in groups:
            if has_themes:
                heading = (theme if theme[1:2].isupper() else theme[:1].upper() + theme[1:]) or _("Other studies")
                blocks.append(f"### {markup.escape(heading)}")
            blocks.append("\n".join(self._entry(study, theme) for study in _oldest_first(members)))
        return "\n\n".join(blocks)

    def _entry(self, study: Study, theme: str) -> str:
        """The sentence that best tells what the study found, or its title if it has none to quote."""
        if not (sentences := self.unused[study.key]):
            return f"- {markup.marker([study.key], narrative=True)}: {markup.escape(study.record.title.rstrip('.'))}."
        # What comes before a paper first speaks of itself is background, whatever it says was "shown".
        start = next((at for at, one in enumerate(sentences) if abstracts.has(abstracts.ABOUT_ITSELF, one)), 1)

        def worth(sentence: str) -> float:
            on_theme = bool(theme) and text.vocabulary(theme) <= text.vocabulary(sentence)
            lateness = sentences.index(sentence) / len(sentences)  # Abstracts end with what was found.
            is_for_later = sentences.index(sentence) < min(start, 3) or abstracts.has(abstracts.GAP, sentence)
            is_for_later = is_for_later or study_details.tells_the_method(study.record, sentence)
            reports = -1 if is_for_later else _reports(study, sentence)
            fit = on_theme + 2 * self._closeness(sentence) + lateness / 2
            return 2 * reports + fit - 2 * (not _stands_alone(sentence))

        return self._quote(study, max(sentences, key=worth))

    def table(self) -> str:
        """Only the studies, and the columns, of which something can be told."""
        details = {
            study.key: (
                _(", ").join(study_details.methods_named(study.record)),
                study_details.sample_named(study.record),
            )
            for study in self.studies
        }
        if not (told := [study for study in _oldest_first(self.studies) if any(details[study.key])]):
            return ""
        headings = _("Method named"), _("Sample named")
        columns = [at for at in range(len(headings)) if any(details[study.key][at] for study in told)]
        rows = [
            [
                markup.marker([study.key], narrative=True),
                markup.escape(study.record.title),
                *(markup.escape(details[study.key][at]) or UNSTATED for at in columns),
            ]
            for study in told
        ]
        note = _("Methods and samples are words found in the abstracts. Check each against the paper.")
        if others := len(self.studies) - len(told):
            note += " " + ngettext(
                "Neither was found for %(count)s other study.", "Neither was found for %(count)s other studies.", others
            ) % {"count": others}
        table = markup.table([_("Study"), _("Title"), *(headings[at] for at in columns)], rows)
        heading = _("The studies at a glance")
        return f"### {heading}\n\n{table}\n\n{note}"

    def _quotations(self, lead: str, fits: Callable[[Study, str], bool]) -> str:
        """The fitting sentences that are closest to the topic, one a paper, or nothing."""
        found = []
        for study in self.studies:
            fitting = [one for one in self.unused[study.key] if _stands_alone(one) and fits(study, one)]
            if fitting and self._names_the_subject(study.record.text):
                sentence = max(fitting, key=self._closeness)
                found.append((self._closeness(sentence) + self._closeness(study.record.text), study, sentence))
        best = sorted(found, key=lambda one: -one[0])[:MOST_QUOTATIONS]
        return f"{lead}\n\n" + "\n".join(self._quote(study, sentence) for _fit, study, sentence in best) if best else ""

    def closest(self) -> str:
        """Each with what it set out to do, and the topic's words that it lacks."""
        lines = []
        for study in (study for study in self.studies if study.closest):
            # An abstract of one sentence has given it to the themes, and is too close to go unquoted here.
            self.unused[study.key] = self.unused[study.key] or abstracts.quotable(study.record)[:1]
            aim = next((one for one in self.unused[study.key] if abstracts.has(abstracts.AIM, one)), "")
            lines.append(
                f"{self._quote(study, aim) if aim else self._entry(study, '')} {markup.escape(study.difference)}"
            )
        lead = _("The closest existing studies, by their words. Say how yours differs from each:")
        return "\n".join([lead, "", *lines]) if lines else ""

    def gaps(self) -> str:
        lead = _("Where the papers speak of gaps, limits or next steps:")
        return self._quotations(lead, lambda study, sentence: abstracts.has(abstracts.GAP, sentence))

    def theories(self) -> str:
        lead = _("Where the papers mention a theory:")
        return self._quotations(lead, lambda study, sentence: abstracts.has(abstracts.THEORY, sentence))

    def background(self) -> str:
        def opens_with_context(study: Study, sentence: str) -> bool:
            opens = 0 <= study.record.abstract.find(sentence.rstrip(" …")) < 30
            is_own = any(abstracts.has(cue, sentence) for cue in (abstracts.ABOUT_ITSELF, abstracts.AIM))
            is_own = is_own or sentence.startswith("To ")  # The aim of a structured abstract.
            return opens and not is_own and self._names_the_subject(sentence)

        return self._quotations(_("How the papers introduce the subject:"), opens_with_context)

    def designs(self) -> str:
        def tells_its_method(study: Study, sentence: str) -> bool:
            return study_details.tells_the_method(study.record, sentence)

        return self._quotations(_("How the papers describe their own methods:"), tells_its_method)


def _oldest_first(studies: Sequence[Study]) -> list[Study]:
    return sorted(studies, key=lambda study: study.record.year or 0)


def _reports(study: Study, sentence: str) -> float:
    """1 for a finding, and less for an aim, which at least says what the study is about."""
    at = study.record.abstract.find(sentence[:40])
    if _FINDINGS_LABEL.search(study.record.abstract, max(0, at - 20), at):
        return 1
    if abstracts.has(abstracts.AIM, sentence):
        return 0.4
    return abstracts.has(abstracts.FINDING, sentence) and not abstracts.has(_ANNOUNCES, sentence)


def _stands_alone(sentence: str) -> bool:
    return not abstracts.has(_REFERS_BACK, sentence) and not abstracts.has(_UNFINISHED, sentence)
