"""The Retrieval Agent's reading: keys for the papers that were found, and what those papers say.

What it searches for is in queries.py, which papers it keeps in choosing.py, and its test of the gap in gap.py.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from discovery.values import Record
from research_plans.agents import material
from research_plans.citations import sanitiser
from research_plans.values import Finding, Question, Study, Topic
from shamra import text
from shamra.llm import schemas
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt
from shamra.llm.protocol import LLM

MOST_ANALYSED, LENGTHS = 30, (1200, 1000, 650)  # Papers, and characters of the first two and of the rest.
CATEGORIES = "methodologies", "key_findings", "theoretical_frameworks", "sample_populations", "gaps", "recommendations"
_ITEM = schemas.record(text=schemas.string(300), papers=schemas.array(schemas.integer(0, 999), 1, 6))
ANALYSIS = schemas.record(**{category: schemas.array(_ITEM, 0, 4) for category in CATEGORIES})


def keys_for(records: Sequence[Record], taken: Collection[str] = ()) -> list[str]:
    """Makes citation keys. They are opaque, so that a model cannot guess one that it was not shown."""
    keys: list[str] = []
    for record in records:
        key = record.title
        while key is record.title or key in keys or key in taken:
            key = "p" + hashlib.sha256(key.encode()).hexdigest()[:4]
        keys.append(key)
    return keys


def known_keys(written: Iterable[str], studies: Sequence[Study]) -> list[str]:
    keys = {study.key for study in studies}
    return list(dict.fromkeys(word for item in written for word in text.words(item) if word in keys))


def analyse(llm: LLM, topic: Topic, studies: Sequence[Study], questions: Sequence[Question] = ()) -> list[Finding]:
    """An item that is tied to none of the papers is dropped."""
    if not studies:
        return []
    request = f"Analyse these papers. Write in {LANGUAGE_NAMES[topic.language]}."
    instructions = material.instructions(topic.language, "papers", "analysis")
    records, about = [study.record for study in studies[:MOST_ANALYSED]], material.own_words(topic, questions)
    papers = material.of_numbered_papers(records, LENGTHS, about)
    reply = llm.fill(Prompt("analysis", instructions, material.of_topic(topic, questions), papers, request), ANALYSIS)
    keys = {number: study.key for number, study in enumerate(studies, start=1)}
    findings = []
    for category, items in reply.items():
        for item in items:
            cited = [keys[number] for number in dict.fromkeys(item["papers"]) if number in keys]
            if cited and (wording := sanitiser.plain(item["text"], topic.language)):
                findings.append(Finding(category, wording, cited))
    return findings
