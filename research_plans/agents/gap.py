"""Tests the gap before a plan claims it: finds the studies that are closest to the design, and says how it differs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from django.utils import translation
from django.utils.translation import gettext as _

from discovery.values import (
    Record,
    best_for_each,
    clear_matches,
    concepts_in,
    distinct,
    in_script_of,
    incidental_terms,
    phrases,
    reasons,
)
from research_plans.agents import material
from research_plans.citations import markup, sanitiser
from research_plans.values import GapTest, SearchPlan, StudyDesign, Topic
from shamra import text
from shamra.llm import schemas
from shamra.llm.failures import AFFECTS_EVERY_CALL, ModelError
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt, fenced
from shamra.llm.protocol import LLM

VERDICTS = ("open", "partly_answered", "answered")
READ, BEST = 12, 7  # Papers that the model reads, and how many of them are simply the most relevant.
LENGTHS = (2400, 1000, 700, 280)  # Characters of each. The last serves for the rest: the nearest decide the verdict.
CLOSEST_BY_WORDS = 3
_CLOSE = schemas.record(paper=schemas.integer(0, 999), difference=schemas.string(300))
SCHEMA = schemas.record(
    closest=schemas.array(_CLOSE, 1, 4),
    gap=schemas.choice(VERDICTS),
    useful=schemas.array(schemas.integer(0, 999), 0, 8),
)


@dataclass(frozen=True)
class Outcome:
    verdict: str = "open"
    closest: dict[Record, str] = field(default_factory=dict)  # Nearest first, each with how the design differs.
    useful: list[Record] = field(default_factory=list)  # Others that the plan should have.
    by_model: bool = False


def statements_of(design: StudyDesign) -> list[str]:
    said = (text.one_line(markup.BLANK.sub("", one)) for one in (design.title, *(aim.question for aim in design.aims)))
    return list(filter(text.terms, said)) or [design.title]


def test(
    llm: LLM | None,
    topic: Topic,
    plan: SearchPlan,
    asked: GapTest,
    found: Sequence[Record],
    others: Sequence[Record],
    added: Sequence[Record] = (),
) -> Outcome:
    """`found` are on the topic, best first. Among the `others` may be the design's theory or instrument.

    What the user `added` may be anything, from the very study to a manual of statistics.
    """
    statements = [asked.statements[0], *plan.answers]
    if llm and (ranked := list(dict.fromkeys([*found, *added]))):
        by_statement = [best[:1] for best in best_for_each(ranked, plan.wordings, [*asked.statements, *plan.focus])]
        by_query = [clear_matches([*ranked, *others], query)[:1] for query in asked.queries]
        in_turn = chain(ranked[:BEST], *zip_longest(*by_query, *by_statement), ranked)
        lengths = material.NEAREST_WHOLE if plan.focus else LENGTHS
        try:
            if outcome := _by_model(llm, topic, asked, distinct(filter(None, in_turn), READ), lengths):
                return outcome
        except ModelError as error:
            if error.cause in AFFECTS_EVERY_CALL:
                raise
    same = [record for record in added if _seems_the_same(record, statements)]
    return _by_words(topic, statements, distinct([*same, *found, *clear_matches(added, topic.title)], CLOSEST_BY_WORDS))


def _by_model(
    llm: LLM, topic: Topic, asked: GapTest, records: Sequence[Record], lengths: Sequence[int]
) -> Outcome | None:
    study = "\n".join(asked.statements)
    instructions = material.instructions(topic.language, "papers", "gap")
    request = f"Compare the study with the papers. Write in {LANGUAGE_NAMES[topic.language]}."
    prompt = Prompt(
        "gap", instructions, fenced("study", study), material.of_numbered_papers(records, lengths, study), request
    )
    reply, numbered = llm.fill(prompt, SCHEMA), dict(enumerate(records, start=1))
    closest = {
        numbered[item["paper"]]: sanitiser.plain(item["difference"], topic.language, study)
        for item in reply["closest"]
        if item["paper"] in numbered
    }
    useful = [numbered[number] for number in dict.fromkeys(reply["useful"]) if number in numbered]
    if not closest or not reply["gap"]:
        return None
    return Outcome(reply["gap"], closest, [record for record in useful if record not in closest], by_model=True)


def _by_words(topic: Topic, statements: Sequence[str], records: Sequence[Record]) -> Outcome:
    """`statements` are the title and the answers that narrow it. Words can show a likeness, but never an open gap."""
    done = next((record for record in records if _seems_the_same(record, statements)), None)
    with translation.override(topic.language):
        closest = {record: _difference(record, statements) for record in filter(None, [done, *records])}
    return Outcome("answered" if done else "open", closest)


def _terms(statement: str) -> set[str]:
    return set(phrases.subject_terms(statement)) - incidental_terms(statement)


def _seems_the_same(record: Record, statements: Sequence[str]) -> bool:
    """It has nearly the same title, or it has nearly all that the answers add to the topic, and most of the topic."""
    record = record.as_read_in(text.language_of(statements[0]))
    title, theirs, held = _terms(statements[0]), _terms(record.title), text.vocabulary(record.text)
    if added := set().union(*map(_terms, statements[1:])) - title:
        return len(added) >= 4 and len(added & held) >= 0.8 * len(added) and 2 * len(title & held) >= len(title)
    return len(title & theirs) >= max(3, 0.8 * len(title | theirs))


def _difference(record: Record, statements: Sequence[str]) -> str:
    record = record.as_read_in(text.language_of(statements[0]))
    if not (comparable := [statement for statement in statements if in_script_of(statement, [record])]):
        return _("It is in another language, so its words could not be compared with yours.")
    held = text.vocabulary(" ".join([record.text, *record.keywords]))
    named = [name for one in comparable for name in (*reasons.concepts_of(one), concepts_in(one).setting)]
    terms = {name: set(phrases.subject_terms(name)) for name in named if name}
    if absent := [name for name, own in terms.items() if 2 * len(own & held) <= len(own)]:
        return _("Its abstract lacks words of yours: %(words)s.") % {"words": _(", ").join(absent[:5])}
    return _("Its abstract uses the words of your topic. Read it to see what your study would add.")
