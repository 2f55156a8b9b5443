"""What the Retrieval Agent searches for. The library takes any wording, but other sources require every word."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, zip_longest

from discovery.values import Record, concepts_in, incidental_terms, key_terms, phrases, telling_words
from research_plans.agents import material
from research_plans.citations import markup, sanitiser
from research_plans.values import GapTest, Question, SearchPlan, Topic
from shamra import text
from shamra.llm import schemas
from shamra.llm.prompts import Prompt
from shamra.llm.protocol import LLM

FEWEST_KEYWORDS, MOST_KEYWORDS = 5, 8
MOST_QUERIES, MOST_WORDS = 10, 6
BEST, TELLING = 5, 12  # The papers that a second round learns from, and the words that it learns.
KEYWORDS = {
    "english_keywords": schemas.array(schemas.string(60), 3, 4),
    "arabic_keywords": schemas.array(schemas.string(60), 3, 4),
    "translated_query": schemas.string(150),
    "queries": schemas.array(schemas.string(80), 0, 4),
}
FOCUS = {"focus": schemas.array(schemas.string(80), 0, 4)}
# In an answer, these say how a study is done or ask a question, and not what it is about.
_PROCEDURE = text.vocabulary("""
    quantitative qualitative mixed computational documentary doctrinal descriptive analytical comparative experimental
    interview semi structured depth questionnaire survey focus group observation thematic statistical scale data dataset
    model legal text month year week access available collect decided sure yet know want plan like
    extent describe report recruit
    كمي نوعي كيفي مختلط حاسوبي وثائقي قانوني نصوص تحليلي مقارن مقابلة استبيان استبانة ملاحظة مقياس بيانات نماذج شهر أشهر
    سنة عام أريد أود سأدرس التركيز أركز
    """)


def narrowing(topic: Topic, questions: Sequence[Question]) -> list[str]:
    """The answers that say more about the subject, whichever question they were given to."""

    def narrows(question: Question) -> bool:
        # A bare name reads as a place only after a preposition.
        said = f"{topic.title} {'في' if text.is_arabic(question.answer) else 'in'} " * (question.about == "setting")
        added = _subject_words(said + question.answer, _PROCEDURE | text.vocabulary(topic.title))
        return len(added) >= (1 if question.about in ("population", "focus", "") else 2)

    return [question.answer for question in questions if question.about != "duration" and narrows(question)]


def by_statistics(topic: Topic, questions: Sequence[Question] = ()) -> SearchPlan:
    """Nothing is translated, but what the user wrote in the other script is searched as a wording of its own."""
    words = f"{topic.title} {topic.description}".split()
    arabic = text.language_of(topic.title) == "ar"
    other = " ".join(word for word in words if text.WORD.search(word) and text.is_arabic(word) != arabic)
    wordings = [topic.title, *([other] if 2 <= len(phrases.subject_terms(other)) <= 12 else [])]
    about, answers = concepts_in(topic.title), narrowing(topic, questions)
    named = [phrase.words for name in (*about.phenomena, about.population) for phrase in phrases.topic_phrases(name)]
    pairs = [" ".join(pair) for pair in combinations(named[:4], 2)]
    subject = short(" ".join(about.phenomena) if len(about.phenomena) > 1 else " ".join(named)) or short(topic.title)
    # OpenAlex does not stem Arabic, so the words are tried without their article too.
    bare = re.sub(r"\b(?:ال|لل)(?=\w{3})", "", subject)
    focus = [said for said in (topic.description, *answers) if _subject_words(said, _PROCEDURE) and said != other]
    narrowed = [on_topic(topic.title, said) for said in reversed(focus)]
    queries = [
        *narrowed[:2],
        subject or topic.title,
        *wordings[1:],
        *pairs[:2],
        bare,
        *map(short, focus),
        *pairs[2:],
        *named,
    ]
    return SearchPlan([], _queries(queries), wordings, answers=answers, focus=focus, papers=0)


def by_model(llm: LLM, topic: Topic, questions: Sequence[Question] = ()) -> SearchPlan:
    plain, own_words = by_statistics(topic, questions), material.own_words(topic, questions)
    instructions = material.instructions("", "keywords", *["focus"] * bool(plain.focus))
    prompt = Prompt("keywords", instructions, material.of_topic(topic, questions), request="Plan the search.")
    reply = llm.fill(prompt, schemas.record(**KEYWORDS, **(FOCUS if plain.focus else {})))

    def given(name: str) -> list[str]:
        """Keywords and queries are shown with the plan, so invented sources are removed from them too."""
        items = reply.get(name) or []
        cleaned = (
            sanitiser.plain(item, topic.language, own_words) for item in ([items] if isinstance(items, str) else items)
        )
        return list(filter(text.terms, cleaned))

    first, second = ("arabic", "english") if topic.language == "ar" else ("english", "arabic")
    translations = [one for one in given("translated_query") if text.language_of(one) != text.language_of(topic.title)]
    mixed = [query for pair in zip_longest(given("queries"), plain.queries, fillvalue="") for query in pair]
    # The model's queries also serve to judge relevance, unless they are too short or have drifted off the topic.
    subject = set(phrases.subject_terms(" ".join([topic.title, *translations])))
    further = {query: set(phrases.subject_terms(query)) for query in given("queries")}
    variants = [query for query, terms in further.items() if len(terms) >= 3 and len(terms & subject) >= 2]
    return replace(
        plain,
        keywords=_distinct([*given(f"{first}_keywords"), *given(f"{second}_keywords")]),
        queries=_queries([*translations, *mixed]),
        wordings=_distinct([topic.title, *translations, *plain.wordings, *variants]),
        focus=_distinct([*plain.focus, *given("focus")]),
        by_model=True,
    )


def for_library(plan: SearchPlan) -> list[str]:
    """Each narrowing is asked alone too, since a study of it may not use the topic's words."""
    narrowed = [f"{plan.wordings[0]} {said}" for said in plan.focus]
    return [*plan.wordings, *narrowed, *plan.focus, *(plan.queries if plan.by_model else ())]


def for_the_gap(title: str, test: GapTest) -> list[str]:
    """For outside sources: the final title, each research question, and then the designer's queries."""
    return _queries([*(on_topic(title, statement) for statement in test.statements), *test.queries])


def learnt_from(title: str, ranked: Sequence[Record], others: Sequence[Record]) -> tuple[str, str]:
    """What the best papers teach: their telling words for the library, and a phrase of theirs for other sources."""
    best, said = ranked[:BEST], text.vocabulary(title)
    shared = (term for term in key_terms(best) if len(term.about) >= 2 and not said & term.stems)
    phrase = next((one.words for one in shared if text.language_of(one.words) == text.language_of(title)), "")
    return " ".join(telling_words([*ranked[BEST:], *others], best)[:TELLING]), phrase and on_topic(title, phrase)


def short(wording: str) -> str:
    """The first few words that name its subject. A place or a thesis's wording would rule out most papers."""
    return " ".join(_subject_words(wording)[:MOST_WORDS])


def on_topic(title: str, statement: str) -> str:
    """A short query for what the statement adds to the topic, with the first of the topic's concepts."""
    added = _subject_words(markup.BLANK.sub("", statement), _PROCEDURE | text.vocabulary(title))
    if text.language_of(statement) != text.language_of(title):
        return " ".join(added[:MOST_WORDS])
    anchor = _subject_words(" ".join(concepts_in(title).phenomena) or title)[:2]
    return " ".join([*anchor, *added[: MOST_WORDS - 1 - len(anchor)]]) if added else short(statement)


def _subject_words(wording: str, without: frozenset[str] = frozenset()) -> list[str]:
    left_out = without | incidental_terms(wording) | phrases.GENERIC
    words = (phrases.spelt([(word, stems)]) for run in phrases.runs(wording) for word, stems in run)
    return _distinct(
        (word for word in words if set(text.terms(word)) - left_out), lambda word: " ".join(text.terms(word))
    )


def _queries(wordings: Iterable[str]) -> list[str]:
    shortened = (short(one) if text.count_words(one) > MOST_WORDS else one for one in wordings)
    return _distinct(shortened, str.casefold)[:MOST_QUERIES]


def _distinct(items: Iterable[str], identity: Callable[[str], str] = text.normalise) -> list[str]:
    kept: dict[str, str] = {}
    for item in filter(None, items):
        kept.setdefault(identity(item), item)
    return list(kept.values())


def with_enough_keywords(plan: SearchPlan, topic: Topic, records: Sequence[Record]) -> SearchPlan:
    if len(plan.keywords) >= FEWEST_KEYWORDS:
        return plan
    return replace(plan, keywords=_distinct([*plan.keywords, *phrases.keywords(topic.title, records)])[:MOST_KEYWORDS])
