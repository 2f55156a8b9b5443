"""The Retrieval Agent: what to search for, and what the papers that were found say."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, zip_longest
from typing import Any

from discovery.values import Record, phrases
from research_plans.agents import material
from research_plans.citations import sanitiser
from research_plans.values import Finding, SearchPlan, Study, Topic
from shamra import text
from shamra.llm import schemas
from shamra.llm.prompts import Prompt
from shamra.llm.protocol import LLM, Json

PAPERS = 15  # The most that a search puts into a plan's evidence, unless the user picks them.
FEWEST_KEYWORDS, MOST_KEYWORDS = 5, 8
MOST_QUERIES = 8
CATEGORIES = "methodologies", "key_findings", "theoretical_frameworks", "sample_populations", "gaps", "recommendations"

KEYWORDS = schemas.record(
    english_keywords=schemas.array(schemas.string(60), 3, 4),
    arabic_keywords=schemas.array(schemas.string(60), 3, 4),
    translated_query=schemas.string(150),
    queries=schemas.array(schemas.string(80), 0, 4),
)
_ITEM = schemas.record(text=schemas.string(300), papers=schemas.array(schemas.integer(0, 999), 1, 6))
ANALYSIS = schemas.record(**{category: schemas.array(_ITEM, 0, 4) for category in CATEGORIES})


def plan_search_by_statistics(topic: Topic) -> SearchPlan:
    """Nothing is translated, but what the user wrote in the other script is searched as a wording of its own."""
    words = f"{topic.title} {topic.description}".split()
    arabic = text.language_of(topic.title) == "ar"
    other = " ".join(word for word in words if text.WORD.search(word) and text.is_arabic(word) != arabic)
    wordings = [topic.title, *([other] if 2 <= len(phrases.subject_terms(other)) <= 12 else [])]
    concepts = [phrase.words for phrase in phrases.topic_phrases(topic.title)]
    pairs = [" ".join(pair) for pair in combinations(concepts[:4], 2)]
    subjects = [" ".join(phrase.words for phrase in phrases.topic_phrases(wording)) or wording for wording in wordings]
    # OpenAlex does not stem Arabic, so the words are tried without their article too.
    bare = re.sub(r"\b(?:ال|لل)(?=\w{3})", "", subjects[0])
    return SearchPlan([], _distinct([*subjects, *pairs[:2], bare, *pairs[2:]], str.casefold)[:MOST_QUERIES], wordings)


def plan_search(llm: LLM, topic: Topic) -> SearchPlan:
    instructions = material.instructions("", "keywords")
    prompt = Prompt("keywords", instructions, material.of_topic(topic), request="Plan the search.")
    reply, plain = llm.fill(prompt, KEYWORDS), plan_search_by_statistics(topic)
    reply = {name: _sanitised(given, topic) for name, given in reply.items()}
    first, second = ("arabic", "english") if topic.language == "ar" else ("english", "arabic")
    keywords = [word for word in (*reply[f"{first}_keywords"], *reply[f"{second}_keywords"]) if text.terms(word)]
    translated = reply["translated_query"]
    translations = [translated] if text.language_of(translated) != text.language_of(topic.title) else []
    mixed = [query for pair in zip_longest(reply["queries"], plain.queries[1:], fillvalue="") for query in pair]
    # The model's queries also serve to judge relevance, unless they are too short or have drifted off the topic.
    subject = set(phrases.subject_terms(" ".join([topic.title, *translations])))
    further = {query: set(phrases.subject_terms(query)) for query in reply["queries"]}
    variants = [query for query, terms in further.items() if len(terms) >= 3 and len(terms & subject) >= 2]
    return SearchPlan(
        keywords=_distinct(keywords),
        queries=_distinct([plain.queries[0], *translations, *mixed], str.casefold)[:MOST_QUERIES],
        wordings=_distinct([topic.title, *translations, *plain.wordings, *variants]),
        by_model=True,
    )


def _sanitised(given: str | list[str], topic: Topic) -> Any:
    """Keywords and queries are shown with the plan, so invented sources are removed from them too."""
    if isinstance(given, list):
        return [_sanitised(item, topic) for item in given]
    return sanitiser.plain(given, topic.language, f"{topic.title}\n{topic.description}")


def _distinct(items: Iterable[str], identity: Callable[[str], str] = text.normalise) -> list[str]:
    kept: dict[str, str] = {}
    for item in filter(None, items):
        kept.setdefault(identity(item), item)
    return list(kept.values())


def with_enough_keywords(plan: SearchPlan, topic: Topic, records: Sequence[Record]) -> SearchPlan:
    if len(plan.keywords) >= FEWEST_KEYWORDS:
        return plan
    return replace(plan, keywords=_distinct([*plan.keywords, *phrases.keywords(topic.title, records)])[:MOST_KEYWORDS])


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


def analyse(llm: LLM, topic: Topic, studies: Sequence[Study]) -> list[Finding]:
    if not studies:
        return []
    request = f"Analyse these papers. Write in {material.LANGUAGES[topic.language]}."
    instructions = material.instructions(topic.language, "papers", "analysis")
    prompt = Prompt("analysis", instructions, material.of_topic(topic), material.of_numbered_papers(studies), request)
    return findings_in(llm.fill(prompt, ANALYSIS), topic, studies)


def findings_in(reply: Json, topic: Topic, studies: Sequence[Study]) -> list[Finding]:
    """An item that is tied to none of the papers is dropped."""
    keys = {number: study.key for number, study in enumerate(studies, start=1)}
    findings = []
    for category, items in reply.items():
        for item in items:
            cited = [keys[number] for number in dict.fromkeys(item["papers"]) if number in keys]
            if cited and (wording := sanitiser.plain(item["text"], topic.language)):
                findings.append(Finding(category, wording, cited))
    return findings
