"""The Citation Agent's model calls, about cited claims and uncited sentences.

The model names a passage by its number and never retypes it, so code can confirm that the passage exists.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from discovery.values import Record
from research_plans.agents import material
from research_plans.citations import markup, passages, statements, support
from research_plans.citations.claims import Claim
from research_plans.values import Check
from shamra import text
from shamra.batches import in_groups
from shamra.llm import schemas
from shamra.llm.failures import Cause, ModelError
from shamra.llm.prompts import Prompt, as_data, fenced
from shamra.llm.protocol import LLM, Json, Together

CLAIMS_PER_CALL = 8  # A call's time grows with its output, so claims are spread over parallel calls.
SENTENCES_PER_CALL, NOMINATED_PER_CALL = 80, 20
TRANSLATIONS_PER_CALL, PAIRS_PER_CALL = 3, 4
LONGEST_STUDENT_TEXT = 2000  # Characters of what the student said.
TOO_BIG, BLOCKED = (Cause.CONTEXT, Cause.OUT_OF_TOKENS), (Cause.FILTERED, Cause.REFUSED)
MOST_SPLITS = 16  # Enough to isolate two blocked sentences, and a cap on calls if a filter blocks them all.

_OPINION = schemas.record(
    passages=schemas.array(schemas.integer(0, 999), 0, 3),
    verdict=schemas.choice(("supported", "contradicted", "unsupported")),
)
_FAULT = schemas.record(
    sentence=schemas.integer(0, 999), words=schemas.string(120), verdict=schemas.choice(statements.VERDICTS[1:])
)
_SECOND_READING = schemas.record(
    unstated=schemas.string(200), verdict=schemas.choice(("goes_beyond", "says_otherwise", "paraphrase"))
)
_NOTHING_UNSTATED = {"unstated": "", "verdict": "paraphrase"}

Opinions = dict[Claim, support.Opinion | ModelError]
Readings = dict[str, str | ModelError]  # By sentence.
Answers = tuple[Opinions, Readings]


def in_turn(calls: Sequence[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


@dataclass(frozen=True)
class Judge:
    """Asks the model. Every claim or sentence gets either an answer or the error that prevented one."""

    llm: LLM
    records: Mapping[str, Record]
    said: str  # All that the student has told Shamra or typed into the plan.
    together: Together
    on_failure: Callable[[ModelError], None]  # Gets the error of each failed call, and may raise it.

    def read(self, claims: Sequence[Claim], sentences: Sequence[Check]) -> Answers:
        """A claim in the other language is also translated, in a call that cannot see the source and so copy it."""
        foreign = [c for c in claims if support.in_other_script(c.wording, self.records[c.key])]
        wordings = list(dict.fromkeys(claim.own_part for claim in foreign))
        # The calls with the fewest claims take the sentences.
        batches = zip_longest(_claim_batches(claims)[::-1], _sentence_batches(sentences), fillvalue=())
        calls = [partial(self._judge, *batch, iter(range(MOST_SPLITS, 0, -1))) for batch in batches]
        translating = [partial(self._translate, group) for group in in_groups(wordings, TRANSLATIONS_PER_CALL)]
        replies = self.together([*calls, *translating])
        opinions: Opinions = {claim: given for reply, _ in replies[: len(calls)] for claim, given in reply.items()}
        translations = {wording: into for reply in replies[len(calls) :] for wording, into in reply.items()}
        for claim in foreign:
            if isinstance(opinion := opinions[claim], support.Opinion) and opinion.verdict == "supported":
                into = translations[claim.own_part]
                opinions[claim] = into if isinstance(into, ModelError) else replace(opinion, translation=into)
        return opinions, {sentence: given for _, reply in replies[: len(calls)] for sentence, given in reply.items()}

    def read_again(self, named: Mapping[Claim, Sequence[str]]) -> dict[Claim, bool | ModelError]:
        """Whether each claim paraphrases its passages. The model is asked what they omit, so it cannot simply agree."""
        calls = [partial(self._read_again, group, named) for group in in_groups(list(named), PAIRS_PER_CALL)]
        found = {claim: given for reply in self.together(calls) for claim, given in reply.items()}
        return {c: given if isinstance(given, ModelError) else given == _NOTHING_UNSTATED for c, given in found.items()}

    def _judge(self, claims: Sequence[Claim], sentences: Sequence[Check], splits: Iterator[int]) -> Answers:
        """A call that is too big, or that a filter blocks, is split in two, so that one item cannot fail the rest."""
        try:
            return self._ask(claims, sentences)
        except ModelError as error:
            is_one = len(claims) + len(sentences) == 1
            if is_one and sentences and error.cause in BLOCKED:
                return {}, {sentences[0].claim: "refused"}
            if is_one or error.cause not in (*TOO_BIG, *BLOCKED) or not next(splits, 0):
                self.on_failure(error)
                return dict.fromkeys(claims, error), dict.fromkeys((check.claim for check in sentences), error)
        if claims and sentences:
            first, second = self._judge(claims, (), splits), self._judge((), sentences, splits)
        else:
            first, second = map(self._judge, _halves(claims), _halves(sentences), [splits] * 2)
        return first[0] | second[0], first[1] | second[1]

    def _ask(self, claims: Sequence[Claim], sentences: Sequence[Check]) -> Answers:
        named = {f"claim_{number}": claim for number, claim in enumerate(claims, start=1)}
        numbered = dict(enumerate(sentences, start=1))
        fields = dict.fromkeys(named, _OPINION)
        nominated = {f"sentence_{at}": check for at, check in numbered.items() if check.reason}
        fields |= {name: schemas.choice(statements.verdicts_for(check)) for name, check in nominated.items()}
        fields |= {"faults": schemas.array(_FAULT, 0, 15)} if sentences else {}
        rules = map(material.prompt_text, ["citation"] * bool(claims) + ["statements"] * bool(sentences))
        # The papers are not excerpts, which a small context would shorten: half an abstract gives wrong verdicts.
        context = material.joined(*self._of_claims(named), *_of_sentences(numbered, self.said))
        request = " ".join(["Judge each claim."] * bool(claims) + ["Read the sentences."] * bool(sentences))
        prompt = Prompt("check_citations", material.joined(*rules), context, request=request)
        reply = self.llm.fill(prompt, schemas.record(**fields))
        return {claim: _opinion(reply[name]) for name, claim in named.items()}, _readings(numbered, reply)

    def _of_claims(self, named: Mapping[str, Claim]) -> list[str]:
        blocks = []
        for key in dict.fromkeys(claim.key for claim in named.values()):
            listed = enumerate(passages.of(self.records[key]), start=1)
            numbered = "\n".join(f"({number}) {as_data(passage)}" for number, passage in listed)
            blocks.append(f"<paper>\n{markup.marker([key])}\n{numbered}\n</paper>")
        listed_claims = "\n".join(f"{name}, on paper {claim.key}: {_as_judged(claim)}" for name, claim in named.items())
        return [*blocks, f"<claims>\n{listed_claims}\n</claims>"] if named else []

    def _translate(self, wordings: Sequence[str]) -> dict[str, str | ModelError]:
        named = {f"sentence_{number}": wording for number, wording in enumerate(wordings, start=1)}
        into = {"ar": "English", "en": "Arabic"}
        blocks = [
            f"<claim>\n{name}, into {into[text.language_of(wording)]}: {as_data(wording)}\n</claim>"
            for name, wording in named.items()
        ]
        instructions = material.prompt_text("translation")
        prompt = Prompt("translate_claims", instructions, material.joined(*blocks), request="Translate each.")
        return self._fill_each(prompt, named, schemas.string(1000))

    def _read_again(self, claims: Sequence[Claim], named: Mapping[Claim, Sequence[str]]) -> dict[Claim, Any]:
        numbered = {f"pair_{number}": claim for number, claim in enumerate(claims, start=1)}
        blocks = [
            fenced(
                "pair",
                f"{name}\nSentence: {_as_judged(claim)}\nTitle: {self.records[claim.key].title}\n"
                f"Passages: {' … '.join(named[claim])}",
            )
            for name, claim in numbered.items()
        ]
        instructions = material.prompt_text("second_reading")
        prompt = Prompt("read_again", instructions, material.joined(*blocks), request="Compare each pair.")
        return self._fill_each(prompt, numbered, _SECOND_READING)

    def _fill_each(self, prompt: Prompt, named: Mapping[str, Any], schema: Json) -> dict[Any, Any]:
        """Asks for one field for each named item. Returns the answers by item, or the call's error for every item."""
        try:
            reply = self.llm.fill(prompt, schemas.record(**dict.fromkeys(named, schema)))
        except ModelError as error:
            self.on_failure(error)
            return dict.fromkeys(named.values(), error)
        return {item: reply[name] for name, item in named.items()}


def _opinion(given: Json) -> support.Opinion | ModelError:
    return support.Opinion(given["verdict"], given["passages"]) if given["verdict"] else ModelError(Cause.LEFT_OUT)


def _of_sentences(numbered: Mapping[int, Check], said: str) -> list[str]:
    lines = [f"({at}){' ?' * bool(check.reason)} {_as_read(check.claim)}" for at, check in numbered.items()]
    account = fenced("student", text.shorten(said, LONGEST_STUDENT_TEXT))
    return [account, fenced("sentences", "\n".join(lines))] if lines else []


def _as_read(sentence: str) -> str:
    return text.one_line(markup.plain(markup.MARKER.sub("{cited}", sentence), keep_blanks=True))


def _readings(numbered: Mapping[int, Check], reply: Json) -> Readings:
    """A reported fault counts only if the words that the model quotes for it are in the sentence."""
    faults = {
        fault["sentence"]: fault["verdict"]
        for fault in reply.get("faults", ())
        if fault["sentence"] in numbered and (words := text.normalise(fault["words"]))
        if words in text.normalise(_as_read(numbered[fault["sentence"]].claim))
    }
    # With no answer, a sentence that code did not flag is fine, and one flagged for a percentage stays flagged.
    otherwise = {"": "fine", statements.NEEDS_SOURCE: statements.NEEDS_SOURCE}
    return {
        c.claim: reply.get(f"sentence_{at}") or faults.get(at) or otherwise.get(c.reason) or ModelError(Cause.LEFT_OUT)
        for at, c in numbered.items()
    }


def _claim_batches(claims: Sequence[Claim]) -> list[Sequence[Claim]]:
    """Groups claims into calls, the largest first. Claims on one paper share a call where they fit."""
    papers = [[claim for claim in claims if claim.key == key] for key in dict.fromkeys(claim.key for claim in claims)]
    calls: list[list[Claim]] = []
    for part in sorted((part for own in papers for part in in_groups(own, CLAIMS_PER_CALL)), key=len, reverse=True):
        if call := next((call for call in calls if len(call) + len(part) <= CLAIMS_PER_CALL), None):
            call += part
        else:
            calls.append(list(part))
    return sorted(calls, key=len, reverse=True)


def _sentence_batches(sentences: Sequence[Check]) -> list[Sequence[Check]]:
    """Groups sentences into calls, in order. Flagged ones have a lower limit, since each needs its own answer."""
    batches: list[list[Check]] = []
    for check in sentences:
        last = batches[-1] if batches else None
        if not last or len(last) == SENTENCES_PER_CALL or sum(bool(c.reason) for c in last) == NOMINATED_PER_CALL:
            batches.append(last := [])
        last.append(check)
    return [*batches]


def _halves(items: Sequence[Any]) -> list[Sequence[Any]]:
    middle = math.ceil(len(items) / 2)
    return [items[:middle], items[middle:]]


def _as_judged(claim: Claim) -> str:
    """Returns the sentence with each marker replaced by a label that says whether it cites this paper."""

    def label(marker: Any) -> str:
        keys = markup.keys_of(marker)
        if claim.key not in keys:
            return "{another paper}"
        return "{this paper}" if len(keys) == 1 else "{this paper and others}"

    context = f"(It follows: {text.shorten(claim.preceded_by, 300)}) " if claim.preceded_by else ""
    return text.one_line(as_data(context + markup.plain(markup.MARKER.sub(label, claim.markdown))))
