"""The researcher: writes one section from its brief."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from research_plans.agents import material, timeline
from research_plans.citations import markup, vetting
from research_plans.outlines import SectionTemplate
from research_plans.values import Brief, Draft, Notice, Question, Study, StudyDesign, Topic
from shamra import text
from shamra.llm.failures import Cause, ModelError
from shamra.llm.prompts import Excerpt, Prompt, as_data, fenced
from shamra.llm.protocol import LLM

SHORTEST_SHARE = 0.6
OPENING_LENGTH = 240


@dataclass(frozen=True)
class Commission:
    """What every writer of one plan is told alike, which keeps sections written side by side consistent."""

    topic: Topic
    questions: Sequence[Question]
    design: StudyDesign
    outline: Sequence[Brief]
    studies: Sequence[Study]
    outline_edits: str = ""

    @property
    def context(self) -> str:
        topic = material.of_topic(self.topic, self.questions)
        if sum(1 for brief in self.outline if brief.word_target) == 1:
            return topic
        return material.joined(topic, material.of_design(self.design), material.of_outline(self.outline))

    def vet(self, written: str, brief: Brief) -> Draft:
        own_words = f"{material.own_words(self.topic, self.questions)}\n{self.outline_edits}"
        return vetting.vet(written, self.studies, self.topic.language, own_words, brief.title)

    def vet_unfinished(self, written: str, brief: Brief) -> str:
        return self.vet(vetting.without_open_bracket(written), brief).markdown


def write_section(
    llm: LLM,
    commission: Commission,
    brief: Brief,
    template: SectionTemplate,
    evidence: Sequence[Study],
    finished: Mapping[str, str],
    on_text: Callable[[str], None],
    *,
    mend: bool = True,
) -> Draft:
    """Write one section. Once each, rewrite it if it is in the wrong language, and expand it if it is too short."""
    language = commission.topic.language
    excerpts = (*material.of_papers(evidence), *_finished(finished, whole=template.form == "summary"))

    def attempt(operation: str, remark: str = "") -> Draft:
        request = _request(brief, template, language, remark, bool(evidence))
        prompt = Prompt(operation, material.instructions("writer"), commission.context, excerpts, request)
        if template.form == "timeline":
            return _timeline(llm, prompt, commission, brief)
        prose = llm.write(prompt, brief.word_target, on_text)
        if not prose.cut_short:
            return commission.vet(prose.text, brief)
        whole_sentences = text.sentence_spans(prose.text)[:-1]
        draft = commission.vet(prose.text[: whole_sentences[-1][1]] if whole_sentences else prose.text, brief)
        return replace(draft, notices=[*draft.notices, Notice("section_cut_short")])

    draft = attempt("write" if mend else "quick_plan")
    if mend and _in_wrong_language(draft, language):
        draft = attempt("rewrite_language", "Your first attempt was in the wrong language.")
    if mend and _too_short(draft, brief):
        remark = "This draft is far too short. Write the whole section again, keeping its points and developing each."
        fuller = attempt("expand", f"<draft>\n{draft.markdown}\n</draft>\n{remark}")
        draft = max(draft, fuller, key=lambda one: (not _in_wrong_language(one, language), _length(one)))
    if not _length(draft):
        raise ModelError(Cause.EMPTY)
    faults = {"wrong_language": _in_wrong_language(draft, language), "section_short": _too_short(draft, brief)}
    return replace(draft, notices=[*draft.notices, *(Notice(code) for code, found in faults.items() if found)])


def _request(brief: Brief, template: SectionTemplate, language: str, remark: str, has_papers: bool) -> str:
    points = "\n".join([brief.description, *(f"- {point}" for point in brief.key_points), brief.grounding_notes])
    no_papers = template.evidence != "none" and not has_papers
    return material.joined(
        f"Your section: {brief.title}\n{template.rules}",
        "There are no papers, so describe no studies: say what must be searched for and shown, and leave blanks."
        if no_papers
        else "",
        fenced("brief", points),
        remark,
        _arabic_length(brief.word_target) if language == "ar" and template.form != "timeline" else "",
        f"Write it in {material.LANGUAGES[language]}, in about {brief.word_target} words.",
    )


def _arabic_length(words: int) -> str:
    return (
        "Arabic joins particles and pronouns to its words, so a draft that feels long enough is a quarter short. "
        f"Plan on {max(2, round(words / 18))} full sentences in all, list items included, and gain the "
        "length by being specific, not by repeating."
    )


def _finished(sections: Mapping[str, str], whole: bool) -> list[Excerpt]:
    bare = {title: markup.without_markers(markdown, "(a cited study)") for title, markdown in sections.items()}
    return [
        Excerpt(
            "section", f"Already written: {as_data(title)}", content if whole else text.shorten(content, OPENING_LENGTH)
        )
        for title, content in bare.items()
    ]


def _timeline(llm: LLM, prompt: Prompt, commission: Commission, brief: Brief) -> Draft:
    months = commission.design.duration_months
    phases = timeline.phases_of(llm.fill(prompt, timeline.schema(brief.word_target, months)), months)
    if not phases:
        return Draft("")
    return commission.vet(timeline.table(phases, commission.design, commission.topic.language), brief)


def _length(draft: Draft) -> int:
    return text.count_words(draft.markdown)


def _too_short(draft: Draft, brief: Brief) -> bool:
    return _length(draft) < SHORTEST_SHARE * brief.word_target


def _in_wrong_language(draft: Draft, language: str) -> bool:
    prose = markup.MARKER_OR_BLANK.sub("", draft.markdown)
    return bool(text.WORD.search(prose)) and text.language_of(prose) != language
