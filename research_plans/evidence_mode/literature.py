"""Builds the literature parts of an evidence outline from sentences quoted out of the abstracts."""

import re
from collections.abc import Callable, Sequence

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from discovery.values import phrases
from research_plans.citations import abstracts, markup
from research_plans.values import Study
from shamra import text

MOST_THEMES = 4
MOST_QUOTATIONS = 3


def group_by_theme(topic: str, studies: Sequence[Study]) -> list[tuple[str, list[Study]]]:
    """Groups the papers by a phrase that they share. The remaining papers form a last group with no name."""
    topic_stems = set(text.terms(topic))
    left = set(range(len(studies)))
    groups: list[tuple[str, list[Study]]] = []
    for phrase, holders in phrases.recurring_phrases([study.record for study in studies]):
        # The topic itself, or a phrase that most papers hold, tells none of them apart.
        tells_apart = not set(phrase.stems) <= topic_stems and len(holders) <= max(2, 0.6 * len(studies))
        if tells_apart and len(members := holders & left) >= 2 and len(groups) < MOST_THEMES:
            groups.append((phrase.words, [studies[at] for at in sorted(members)]))
            left -= members
    return groups + ([("", [studies[at] for at in sorted(left)])] if left else [])


class LiteratureReview:
    """Writes each part in the active language, and never quotes a sentence twice."""

    def __init__(self, topic: str, studies: Sequence[Study]) -> None:
        self.topic, self.studies = topic, studies
        self.subject = set(phrases.subject_terms(topic))
        self.unused = {study.key: abstracts.quotable(study.record) for study in studies}

    def _quote(self, study: Study, sentence: str) -> str:
        self.unused[study.key].remove(sentence)
        marks = "«»" if get_language() == "ar" else "“”"
        return f"- {marks[0]}{markup.escape(sentence)}{marks[1]} {markup.marker([study.key])}."

    def themes(self) -> str:
        if not self.studies:
            return _("No papers are in this plan's evidence, so it quotes and cites nothing.")
        blocks = [_("Each sentence is quoted from a paper's abstract. Papers are grouped by a phrase that they share.")]
        groups = group_by_theme(self.topic, self.studies)
        for theme, members in groups:
            in_order = sorted(members, key=lambda study: study.record.year or 0)
            quotations = [self._quote(s, self._best_sentence(s, theme)) for s in in_order if self.unused[s.key]]
            heading = theme[:1].upper() + theme[1:] or (_("Other studies") if len(groups) > 1 else _("The studies"))
            blocks += [f"### {markup.escape(heading)}", "\n".join(quotations)] if quotations else []
        return "\n\n".join(blocks)

    def _best_sentence(self, study: Study, theme: str) -> str:
        sentences = self.unused[study.key]

        def worth(sentence: str) -> float:
            words = text.vocabulary(sentence)
            on_theme = bool(theme) and text.vocabulary(theme) <= words
            on_topic = len(words & self.subject) / (len(self.subject) or 1)
            lateness = sentences.index(sentence) / len(sentences)  # Abstracts end with what was found.
            reports = -0.5 if abstracts.has(abstracts.AIM, sentence) else abstracts.has(abstracts.FINDING, sentence)
            return 2 * reports + on_theme + 1.5 * on_topic + lateness

        return max(sentences, key=worth)

    def table(self) -> str:
        if not self.studies:
            return ""
        unstated = _("not identified")
        rows = [
            [
                markup.marker([study.key], narrative=True),
                markup.escape(study.record.title),
                markup.escape(_(", ").join(abstracts.designs_named(study.record))) or unstated,
                markup.escape(abstracts.sample_named(study.record)) or unstated,
            ]
            for study in sorted(self.studies, key=lambda study: study.record.year or 0)
        ]
        note = _("Methods and samples are words found in the abstracts. Check each against the paper.")
        table = markup.table([_("Study"), _("Title"), _("Method named"), _("Sample named")], rows)
        heading = _("The studies at a glance")
        return f"### {heading}\n\n{table}\n\n{note}"

    def quotations(self, lead: str, fits: Callable[[Study, str], bool]) -> str:
        """A fitting sentence from each of the first few papers that have one, or nothing."""
        found = []
        for study in self.studies:
            if sentence := next((sentence for sentence in self.unused[study.key] if fits(study, sentence)), None):
                found.append(self._quote(study, sentence))
            if len(found) == MOST_QUOTATIONS:
                break
        return f"{lead}\n\n" + "\n".join(found) if found else ""

    def with_cue(self, lead: str, cue: re.Pattern[str]) -> str:
        return self.quotations(lead, lambda study, sentence: abstracts.has(cue, sentence))

    def background(self) -> str:
        def opens_with_context(study: Study, sentence: str) -> bool:
            opens = 0 <= study.record.abstract.find(sentence.rstrip(" …")) < 30
            on_topic = bool(text.vocabulary(sentence) & self.subject)
            return opens and on_topic and not abstracts.has(abstracts.ABOUT_ITSELF, sentence)

        return self.quotations(_("How the papers introduce the subject:"), opens_with_context)

    def designs(self) -> str:
        def names_a_design(study: Study, sentence: str) -> bool:
            return any(name in sentence for name in abstracts.designs_named(study.record))

        return self.quotations(_("How the papers describe their own methods:"), names_a_design)
