"""A model's judgement of relevance. It reads each paper's title and most telling sentence, which is a fifth of the cost
of whole abstracts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from discovery.ranking import phrases
from discovery.records.record import Record
from shamra import text
from shamra.llm import prompts, schemas
from shamra.llm.failures import AFFECTS_EVERY_CALL, ModelError
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt, fenced
from shamra.llm.protocol import LLM, Together

GRADED = 60
IN_A_CALL = 15  # A call's time grows with its output, so the papers are spread over parallel calls.
REASONS_IN_A_CALL = 8
LONGEST_TITLE, LONGEST_SENTENCE = 160, 200
CLOSE, USEFUL, BACKGROUND, OFF_TOPIC = 1, 2, 3, 4
_OWN_WORK = re.compile(r"\b(we|this (study|paper|article|work|review)|aim(s|ed)?)\b|هدف|هذه (الدراسه|الورقه)|هذا البحث")


@dataclass(frozen=True)
class Grade:
    level: int | None = None  # None if the model did not grade the paper.
    why: str = ""


def grade(llm: LLM, topic: str, records: Sequence[Record], language: str, together: Together) -> list[Grade]:
    """Takes the records best first. Those of a call that fails stay ungraded, unless no call could succeed."""
    count = -(-len(records) // IN_A_CALL)
    # Dealt out like cards, so that every call has good and poor papers to compare.
    replies = together([partial(_grade_some, llm, topic, records[at::count], language) for at in range(count)])
    return [replies[at % count][at // count] for at in range(len(records))]


def _grade_some(llm: LLM, topic: str, records: Sequence[Record], language: str) -> list[Grade]:
    names = [str(number) for number in range(1, len(records) + 1)]
    lines = (f"{name}. {_summary(record, topic)}" for name, record in zip(names, records, strict=True))
    reason = schemas.record(paper=schemas.integer(0, 999), why=schemas.string(120))
    schema = schemas.record(
        grades=schemas.record(**dict.fromkeys(names, schemas.integer(CLOSE, OFF_TOPIC))),
        reasons=schemas.array(reason, 0, REASONS_IN_A_CALL),
    )
    context = f"{fenced('topic', topic)}\n\n{fenced('papers', chr(10).join(lines))}"
    request = f"Grade the papers. Write the reasons in {LANGUAGE_NAMES[language]}."
    try:
        reply = llm.fill(
            Prompt("relevance", prompts.load(Path(__file__).with_suffix(".md")), context, (), request), schema
        )
    except ModelError as error:
        if error.cause in AFFECTS_EVERY_CALL:
            raise
        return [Grade()] * len(records)
    reasons = {str(item["paper"]): item["why"] for item in reply["reasons"]}
    return [Grade(reply["grades"][name], reasons.get(name, "")) for name in names]


def _summary(record: Record, topic: str) -> str:
    record = record.as_read_in(text.language_of(topic))
    title = text.shorten(text.one_line(record.title), LONGEST_TITLE)
    return f"{title} | {text.one_line(_most_telling(record, topic))}".removesuffix(" | ")


def _most_telling(record: Record, topic: str) -> str:
    """The sentence that says what the study did, with the most on the topic that its title does not say."""
    subject = set(phrases.subject_terms(topic))
    unsaid = subject - text.vocabulary(record.title)

    def worth(sentence: str) -> float:
        words = set(text.terms(text.shorten(sentence, LONGEST_SENTENCE)))
        return len(words & subject) + len(words & unsaid) + 2.5 * bool(_OWN_WORK.search(text.fold(sentence)))

    # An Arabic abstract is often one sentence, which is then taken clause by clause.
    pieces = [piece for sentence in text.sentences(record.abstract) for piece in _pieces(sentence)]
    return text.shorten(max(pieces, key=worth, default=""), LONGEST_SENTENCE)


def _pieces(sentence: str) -> list[str]:
    if len(sentence) <= 2 * LONGEST_SENTENCE:
        return [sentence]
    starts = [0, *(clause.end() for clause in re.finditer(r"[,،;؛] *", sentence))]
    return [sentence[start : start + 2 * LONGEST_SENTENCE] for start in starts]


def applied(relevances: Sequence[float], levels: Sequence[int | None]) -> list[float]:
    """The graded papers share out their scores by grade, so an ungraded one keeps its rank. Off the topic is 0."""
    graded = sorted((level, -relevances[at], at) for at, level in enumerate(levels) if level and relevances[at])
    scores = list(relevances)
    for (level, _was, at), score in zip(graded, sorted(was for _level, was, _at in graded), strict=True):
        scores[at] = 0.0 if level == OFF_TOPIC else -score
    return scores
