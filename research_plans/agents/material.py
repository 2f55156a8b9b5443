"""How each kind of material is set before the model."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, astuple
from pathlib import Path

from research_plans.citations import abstracts, markup
from research_plans.values import RESEARCHERS, UNDECIDED, Brief, Finding, Question, Study, StudyDesign, Topic
from shamra import text
from shamra.llm import prompts
from shamra.llm.prompts import Excerpt, as_data, fenced

LANGUAGES = {"en": "English", "ar": "Arabic"}
LONGEST_ABSTRACT = 2400


def instructions(language: str, *names: str) -> str:
    """Every call pays for these, so each takes only the parts that it needs."""
    return joined(*map(own_instructions, ("ground_rules", *(["arabic"] if language == "ar" else []), *names)))


def own_instructions(name: str) -> str:
    return prompts.load(Path(__file__).with_name("prompts") / f"{name}.md")


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def of_topic(topic: Topic, questions: Sequence[Question] = ()) -> str:
    return joined(fenced("topic", f"{topic.title}\n{topic.description}"), of_student(topic, questions))


def of_student(topic: Topic, questions: Sequence[Question]) -> str:
    answers = "\n".join(f"- {q.question} {q.answer}" for q in questions if q.answer)
    return joined(fenced("answers", answers), _voice(topic))


def _voice(topic: Topic) -> str:
    if not topic.researcher:
        return ""
    who, forms = {"male": ("man", "masculine"), "female": ("woman", "feminine")}[topic.researcher]
    return (
        f"The student is a {who}. Call the student «{RESEARCHERS[topic.researcher]}», with {forms} verbs and pronouns."
    )


def of_papers(studies: Sequence[Study]) -> tuple[Excerpt, ...]:
    """Without the authors: a model that never sees a name cannot type a plausible citation of it."""
    return tuple(Excerpt("paper", _title_line(study), _abstract(study)) for study in studies)


def _abstract(study: Study) -> str:
    return text.shorten(" ".join(abstracts.without_notices(study.record)), LONGEST_ABSTRACT) or "(no abstract)"


def of_numbered_papers(studies: Sequence[Study]) -> tuple[Excerpt, ...]:
    """For a reply that names many papers: a number takes a third of the time that a key does."""
    return tuple(
        Excerpt("paper", f"Paper {number}: {_title(study)}", _abstract(study))
        for number, study in enumerate(studies, start=1)
    )


def of_gists(studies: Sequence[Study]) -> tuple[Excerpt, ...]:
    return tuple(Excerpt("paper", _title_line(study), abstracts.gist(study.record)) for study in studies)


def _title_line(study: Study) -> str:
    return f"{markup.marker([study.key])} {_title(study)}"


def _title(study: Study) -> str:
    year = f", {study.record.year}" if study.record.year else ""
    return f"{as_data(text.shorten(study.record.title, 300))}{year}"


def of_analysis(analysis: Sequence[Finding], with_keys: bool = False) -> str:
    lines = [f"{f.category}: {f.text}" + (f" (keys: {', '.join(f.keys)})" if with_keys else "") for f in analysis]
    return fenced("analysis", "\n".join(lines))


def of_design(design: StudyDesign) -> str:
    stated = {name: value for name, value in asdict(design).items() if isinstance(value, str)}
    lines = [f"{name}: {value}" for name, value in stated.items() if value and value != UNDECIDED]
    lines += ["aims (question | objective | instrument | analysis):"] if design.aims else []
    lines += (f"{number}. {' | '.join(astuple(aim))}" for number, aim in enumerate(design.aims, start=1))
    return fenced("design", "\n".join([*lines, f"duration: {design.duration_months} months"]))


def of_outline(briefs: Sequence[Brief], described: Collection[str]) -> str:
    """Every heading, with the descriptions of the `described`: those that the reader might repeat."""
    written = [brief for brief in briefs if brief.word_target]
    return fenced(
        "outline", "\n".join(f"{b.title}: {b.description}" if b.id in described else b.title for b in written)
    )


def own_words(topic: Topic, questions: Sequence[Question]) -> str:
    return "\n".join([topic.title, topic.description, *(question.answer for question in questions)])


def of_draft(markdown: str) -> str:
    """With its markers. Stored Markdown has no tag that could close the fence."""
    return f"<draft>\n{markdown}\n</draft>" if markdown else ""
