"""Formats the parts of a prompt: instructions, topic, papers, analysis, design and outline."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, astuple
from itertools import chain, repeat
from pathlib import Path

from discovery.values import Record
from research_plans.citations import abstracts, markup
from research_plans.values import RESEARCHERS, UNDECIDED, Brief, Finding, Question, Study, StudyDesign, Topic
from shamra import text
from shamra.llm import prompts
from shamra.llm.prompts import Excerpt, as_data, fenced

LONGEST_ABSTRACT = 2400  # Characters.
# Once the student has narrowed the topic, the gap turns on details of the nearest few, so those are read whole.
NEAREST_WHOLE = (*[LONGEST_ABSTRACT] * 6, 500)
# A review that lacks what a study did not find, or found against expectation, would mislead. For folded text.
_CONTRARY = re.compile(
    r"\b(no (\w+ ){0,2}(differen|associat|effect|relation)|(did|was|were) not|however|contrary)|عدم وجود|لا توجد"
)
_ADVICE = re.compile(r"^conclusion|\b(should|must|recommend|implications)")


def instructions(language: str, *names: str) -> str:
    """Joins the ground rules and the named prompt files. They cost tokens, so a call names only those it needs."""
    return joined(*map(prompt_text, ("ground_rules", *(["arabic"] if language == "ar" else []), *names)))


def prompt_text(name: str) -> str:
    return prompts.load(Path(__file__).with_name("prompts") / f"{name}.md")


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def of_topic(topic: Topic, questions: Sequence[Question] = ()) -> str:
    return joined(fenced("topic", f"{topic.title}\n{topic.description}"), of_student(topic, questions))


def of_student(topic: Topic, questions: Sequence[Question]) -> str:
    answers = "\n".join(f"- {q.question} {q.answer}" for q in questions if q.answer)
    if not topic.researcher:
        return fenced("answers", answers)
    who, forms = {"male": ("man", "masculine"), "female": ("woman", "feminine")}[topic.researcher]
    voice = f"Call the student «{RESEARCHERS[topic.researcher]}», with {forms} verbs and pronouns."
    return joined(fenced("answers", answers), f"The student is a {who}. {voice}")


def of_paper(study: Study, length: int = LONGEST_ABSTRACT, about: str = "") -> Excerpt:
    """Authors are left out, because a model that never sees a name cannot type a plausible citation of it."""
    return Excerpt("paper", _title_line(study), digest(study.record, length, about))


def of_papers(studies: Sequence[Study]) -> tuple[Excerpt, ...]:
    return tuple(map(of_paper, studies))


def of_numbered_papers(records: Sequence[Record], lengths: Sequence[int], about: str) -> tuple[Excerpt, ...]:
    """For a reply that names many papers: a number takes a third of the time that a key does.

    `lengths` are for the first abstracts in turn, and the last of them for all the rest.
    """
    numbered = enumerate(zip(records, chain(lengths, repeat(lengths[-1])), strict=False), start=1)
    return tuple(
        Excerpt("paper", f"Paper {at}: {_title(one)}", digest(one, most, about)) for at, (one, most) in numbered
    )


def digest(record: Record, length: int, about: str = "") -> str:
    """The abstract in `length` characters. If it is longer, its sentences on the study itself and on `about` stay."""
    sentences, wanted = abstracts.without_notices(record), text.vocabulary(about)

    def worth(at: int) -> float:
        words = set(text.terms(sentences[at]))
        cues = abstracts.ABOUT_ITSELF, abstracts.THEORY, abstracts.GAP, _CONTRARY
        tells = sum(abstracts.has(cue, sentences[at]) for cue in cues) + any(word.isdigit() for word in words)
        reports = (
            at > 0 and abstracts.has(abstracts.FINDING, sentences[at]) and not abstracts.has(_ADVICE, sentences[at])
        )
        return min(tells, 2) + 2 * reports + 2 * len(words & wanted) / (1 + len(words)) ** 0.5

    kept, room = [], length
    for at in sorted(range(len(sentences)), key=worth, reverse=True):
        # A long sentence is cut rather than passed over: some abstracts are little else.
        if len(sentences[at]) < room or room > length / 2:
            kept.append((at, text.shorten(sentences[at], room)))
            room -= len(kept[-1][1]) + 1
    return " ".join(sentence for _at, sentence in sorted(kept)) or "(no abstract)"


def of_closest(studies: Sequence[Study]) -> str:
    """The keys are ours, so only the differences are escaped."""
    lines = [f"- {markup.marker([study.key])} {as_data(study.difference)}" for study in studies if study.closest]
    return joined(prompt_text("closest"), "\n".join(["<closest>", *lines, "</closest>"])) if lines else ""


def of_gists(studies: Sequence[Study]) -> tuple[Excerpt, ...]:
    return tuple(Excerpt("paper", _title_line(study), abstracts.gist(study.record)) for study in studies)


def _title_line(study: Study) -> str:
    return f"{markup.marker([study.key])} {_title(study.record)}"


def _title(record: Record) -> str:
    year = f", {record.year}" if record.year else ""
    return f"{as_data(text.shorten(record.title, 300))}{year}"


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
    """Lists every heading. The sections in `described`, which the model might repeat, also get their description."""
    lines = (f"{b.title}: {b.description}" if b.id in described else b.title for b in briefs if b.word_target)
    return fenced("outline", "\n".join(lines))


def own_words(topic: Topic, questions: Sequence[Question]) -> str:
    return "\n".join([topic.title, topic.description, *(question.answer for question in questions)])


def of_draft(markdown: str) -> str:
    """The draft is not escaped, so its markers survive. Stored Markdown has no tag that could close the fence."""
    return f"<draft>\n{markdown}\n</draft>" if markdown else ""
