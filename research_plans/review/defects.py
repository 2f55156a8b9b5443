"""Everything that the Revision Agent finds by code, for one section or for a whole plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from research_plans.citations import copied_text, markup
from research_plans.review import alignment, sentences
from research_plans.values import Brief, Check, Defect, Study, StudyDesign, Topic
from shamra import text

SHORTEST_SHARE, LONGEST_SHARE = 0.6, 1.6  # The accepted length of a section, as a share of its word target.
WHOLE_SECTION = ("wrong_language", "section_short", "section_long")


@dataclass(frozen=True)
class Text:
    """A written section."""

    brief: Brief
    form: str
    markdown: str
    checks: Sequence[Check] = ()


@dataclass(frozen=True)
class Inspector:
    topic: Topic
    design: StudyDesign
    studies: Sequence[Study]

    def in_sentences(self, section: Text, others: Mapping[str, Text], methodology: Text | None = None) -> list[Defect]:
        """Finds defects in single sentences. `others` are the earlier sections, which a sentence must not repeat."""
        slug, markdown = section.brief.id, section.markdown
        earlier = {other.brief.title: other.markdown for other in others.values() if other.form == "prose"}
        methodology = methodology or others.get("methodology")
        copied = copied_text.copied(markdown, self.studies, f"{self.topic.title}.\n{self.design.title}")
        foreign = in_wrong_language(markdown, self.topic.language)
        return [
            *sentences.of_citations(slug, markdown, section.checks, self.studies),
            *(Defect("copied_text", slug, span, key) for span, key in copied),
            *([] if foreign else sentences.of_language(slug, markdown, self.topic.language)),
            *sentences.of_researcher(slug, markdown, self.topic.researcher),
            *sentences.of_repetition(slug, markdown, earlier if section.form == "prose" else {}),
            *alignment.of_sample(slug, markdown, self.design, methodology.markdown if methodology else ""),
            *alignment.of_method(slug, markdown, self.design),
        ]

    def in_plan(self, sections: Mapping[str, Text]) -> Iterator[Defect]:
        before: dict[str, Text] = {}
        for slug, section in sections.items():
            yield from self._in_whole_section(section)
            yield from self.in_sentences(section, before, sections.get("methodology"))
            before[slug] = section
        yield from alignment.of_aims(self.design, {slug: section.markdown for slug, section in sections.items()})

    def _in_whole_section(self, section: Text) -> Iterator[Defect]:
        brief, words = section.brief, text.count_words(section.markdown)
        if in_wrong_language(section.markdown, self.topic.language):
            yield Defect("wrong_language", brief.id)
        if words < SHORTEST_SHARE * brief.word_target:
            yield Defect("section_short", brief.id, detail=f"{words} / {brief.word_target}")
        elif words > LONGEST_SHARE * brief.word_target and section.form != "timeline":
            yield Defect("section_long", brief.id, detail=f"{words} / {brief.word_target}")


def in_wrong_language(markdown: str, language: str) -> bool:
    prose = markup.MARKER_OR_BLANK.sub("", markup.QUOTATION.sub("", markdown))
    return bool(text.WORD.search(prose)) and text.language_of(prose) != language
