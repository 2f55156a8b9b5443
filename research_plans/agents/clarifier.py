"""Asks a few clarifying questions that only the student can answer, as a supervisor would."""

from collections.abc import Sequence
from dataclasses import replace

from research_plans.agents import material
from research_plans.citations import sanitiser
from research_plans.outlines.answers import standard_questions
from research_plans.values import Finding, Question, Topic
from shamra.llm import schemas
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt
from shamra.llm.protocol import LLM

FEWEST, MOST = 3, 5
_QUESTION = schemas.record(
    question=schemas.string(300),
    about=schemas.choice(["population", "method", "setting", "data", "duration", "focus"]),
    type=schemas.choice(["text", "select"]),
    options=schemas.array(schemas.string(160), 0, 5),
)
QUESTIONS = schemas.record(summary=schemas.string(600), questions=schemas.array(_QUESTION, FEWEST, MOST))


def clarify(llm: LLM, topic: Topic, analysis: Sequence[Finding]) -> tuple[list[Question], str]:
    """Returns the questions and a summary of the literature. Standard questions are added if there are too few."""

    def plain(written: str) -> str:
        return sanitiser.plain(written, topic.language, material.own_words(topic, ()))

    context = material.joined(material.of_topic(topic), material.of_analysis(analysis))
    request = f"Ask your questions. Write in {LANGUAGE_NAMES[topic.language]}."
    instructions = material.instructions(topic.language, "papers", "clarifier")
    reply = llm.fill(Prompt("clarify", instructions, context, request=request), QUESTIONS)
    asked: dict[str, Question] = {}
    for item in reply["questions"]:
        options = list(dict.fromkeys(filter(None, map(plain, item["options"]))))
        kind, choices = ("select", options) if item["type"] != "text" and len(options) >= 2 else ("text", None)
        if wording := plain(item["question"]):
            asked[wording] = Question("", wording, kind, choices, item["about"])
    questions = list(asked.values())
    spare = [q for q in standard_questions(topic.language) if q.about not in {given.about for given in questions}]
    questions += spare[: max(0, FEWEST - len(questions))]
    numbered = [replace(question, id=f"q{number}") for number, question in enumerate(questions, start=1)]
    return numbered, plain(reply["summary"]) if analysis else ""
