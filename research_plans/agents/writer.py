"""The writer: writes one section from its brief."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from research_plans.agents import material, planner, timeline
from research_plans.citations import markup, sanitiser
from research_plans.outlines.templates import SectionTemplate
from research_plans.review.defects import SHORTEST_SHARE, Inspector, in_wrong_language
from research_plans.review.sentences import prose
from research_plans.values import Brief, Draft, Notice, Question, Study, StudyDesign, Topic
from shamra import text
from shamra.llm.failures import Cause, ModelError
from shamra.llm.prompts import LANGUAGE_NAMES, Excerpt, Prompt, as_data, fenced
from shamra.llm.protocol import LLM

TO_REVIEW, TO_DRAW_ON = 1450, 1000  # Characters of each abstract, except that of the study nearest to the gap.
NOT_NEW = {  # By the gap test's verdict.
    "partly_answered": "Earlier studies answer part of these questions, so do not call the subject unstudied.",
    "answered": "An earlier study answers these questions, so present this one as extending it, never as new.",
}
OPENING_LENGTH = 240  # Characters of each earlier section that a writer sees. An abstract's writer sees all.


@dataclass(frozen=True)
class WritingContext:
    """The context that all writers of one plan share, which keeps sections written in parallel consistent."""

    topic: Topic
    questions: Sequence[Question]
    design: StudyDesign
    outline: Sequence[Brief]
    studies: Sequence[Study]
    typed: str = ""  # What the researcher has written into the outline and the sections.
    citing: Collection[str] = ()  # The sections that draw on the papers, and so could say the same things.
    written_by_model: bool = True  # False for an evidence outline, whose text no model writes.
    gap: str = ""  # The verdict of the gap test.

    def for_prompt(self, cites: bool) -> str:
        topic = material.of_topic(self.topic, self.questions)
        if sum(1 for brief in self.outline if brief.word_target) == 1:
            return topic
        if not self.topic.description and self.topic.title == self.design.title:  # The design repeats the topic.
            topic = material.of_student(self.topic, self.questions)
        outline = material.of_outline(self.outline, self.citing if cites else ())
        return material.joined(topic, material.of_design(self.design), outline)

    @property
    def own_words(self) -> str:
        return f"{material.own_words(self.topic, self.questions)}\n{self.typed}"

    @property
    def inspector(self) -> Inspector:
        return Inspector(self.topic, self.design, self.studies)

    def sanitise(self, written: str, brief: Brief) -> Draft:
        return sanitiser.sanitise(written, self.studies, self.topic.language, self.own_words, brief.title)

    def sanitise_unfinished(self, written: str, brief: Brief) -> str:
        return self.sanitise(sanitiser.without_open_bracket(written), brief).markdown


def write_section(
    llm: LLM,
    context: WritingContext,
    brief: Brief,
    template: SectionTemplate,
    evidence: Sequence[Study],
    finished: Mapping[str, str],
    on_text: Callable[[str], None],
    *,
    repair: bool = True,
    task: str = "",
) -> Draft:
    """Writes one section. It is rewritten once if it is in the wrong language, and expanded once if too short.

    With a `task`, which holds the earlier text and what to do with it, this is a rewrite.
    """
    language = context.topic.language
    excerpts = (
        *_papers(context, brief, template, evidence, whole=bool(task)),
        *_written_sections(finished, whole=template.form == "summary"),
    )
    cites = bool(evidence) or template.evidence != "none"
    citing = ("papers", "citing", "arabic_citing") if language == "ar" else ("papers", "citing")
    rules = ("prose", *citing) if cites else ("prose", "not_citing")
    instructions = material.instructions(language, "writer", *(() if template.form == "timeline" else rules))

    def attempt(operation: str, remark: str = "") -> Draft:
        request = _request(context, brief, template, task, remark, evidence)
        prompt = Prompt(operation, instructions, context.for_prompt(cites), excerpts, request)
        if template.form == "timeline":
            return _timeline(llm, prompt, context, brief)
        reply = llm.write(prompt, brief.word_target, on_text)
        if not reply.cut_short:
            return context.sanitise(reply.text, brief)
        whole_sentences = text.sentence_spans(reply.text)[:-1]
        draft = context.sanitise(reply.text[: whole_sentences[-1][1]] if whole_sentences else reply.text, brief)
        return replace(draft, notices=[*draft.notices, Notice("section_cut_short")])

    draft = attempt("rewrite" if task else "write" if repair else "quick_plan")
    if repair and in_wrong_language(draft.markdown, language):
        draft = attempt("rewrite_language", "Your first attempt was in the wrong language.")
    if repair and _too_short(draft, brief):
        remark = "This draft is far too short. Write the whole section again, keeping its points and developing each."
        fuller = attempt("expand", material.joined(material.of_draft(draft.markdown), remark))
        draft = max(draft, fuller, key=lambda one: (not in_wrong_language(one.markdown, language), _length(one)))
    if not _length(draft):
        raise ModelError(Cause.EMPTY)
    faults = {"wrong_language": in_wrong_language(draft.markdown, language), "section_short": _too_short(draft, brief)}
    return replace(draft, notices=[*draft.notices, *(Notice(code) for code, found in faults.items() if found)])


def _papers(
    context: WritingContext, brief: Brief, template: SectionTemplate, evidence: Sequence[Study], *, whole: bool
) -> tuple[Excerpt, ...]:
    """A first draft gets the part of each abstract that bears on it. A rewrite may be asked about any part."""
    if whole:
        return material.of_papers(evidence)
    about = planner.subject_of(brief, template, context.design)
    usual = TO_REVIEW if template.evidence == "all" else TO_DRAW_ON
    nearest = [study for study in context.studies if study.closest and template.argues_the_gap][:1]
    lengths = (material.LONGEST_ABSTRACT if study in nearest else usual for study in evidence)
    return tuple(material.of_paper(study, most, about) for study, most in zip(evidence, lengths, strict=True))


def _request(
    context: WritingContext, brief: Brief, template: SectionTemplate, task: str, remark: str, evidence: Sequence[Study]
) -> str:
    language = context.topic.language
    points = "\n".join([brief.description, *(f"- {point}" for point in brief.key_points), brief.grounding_notes])
    warning = "There are no papers, so describe no studies: say what must be searched for and shown, and leave blanks."
    return material.joined(
        f"Your section: {brief.title}\n{template.rules(context.design)}",
        warning if template.evidence != "none" and not evidence else "",
        material.of_closest(evidence) if template.argues_the_gap else "",
        NOT_NEW.get(context.gap, "") if template.form != "timeline" else "",
        fenced("brief", points),
        task,
        remark,
        _arabic_length(brief.word_target) if language == "ar" and template.form != "timeline" and not task else "",
        f"Write it in {LANGUAGE_NAMES[language]}, in about {brief.word_target} words.",
    )


def _arabic_length(words: int) -> str:
    return (
        "Arabic joins particles and pronouns to its words, so a draft that feels long enough is a quarter short. "
        f"Plan on {max(2, round(words / 18))} full sentences in all, list items included, or longer ones if your "
        "rules allow fewer. Gain the length by being specific, not by repeating."
    )


def _written_sections(sections: Mapping[str, str], whole: bool) -> Iterator[Excerpt]:
    """Cited sentences are left out, so the writer need not wait for their check and cannot repeat one uncited."""
    for title, markdown in sections.items():
        deletions = [(span, "") for span, sentence in prose(markdown) if markup.MARKER.search(sentence)]
        content = markup.without_markers(markup.replaced(markdown, deletions))
        shown = content if whole else text.shorten(content, OPENING_LENGTH)
        yield Excerpt("section", f"Already written: {as_data(title)}", shown)


def _timeline(llm: LLM, prompt: Prompt, context: WritingContext, brief: Brief) -> Draft:
    months = context.design.duration_months
    phases = timeline.phases_of(llm.fill(prompt, timeline.schema(brief.word_target, months)), months)
    if not phases:
        return Draft("")
    return context.sanitise(timeline.table(phases, context.design, context.topic.language), brief)


def _length(draft: Draft) -> int:
    return text.count_words(draft.markdown)


def _too_short(draft: Draft, brief: Brief) -> bool:
    return _length(draft) < SHORTEST_SHARE * brief.word_target
