"""The Citation Agent's calls: what a model is asked about claims and sentences, and what it answers."""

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
from shamra.llm.protocol import LLM, Json

CLAIMS_A_CALL = 10  # A call takes as long as its output.
SENTENCES_A_CALL, NOMINATED_A_CALL = 80, 20
TRANSLATIONS_A_CALL, PAIRS_A_CALL = 3, 4
LONGEST_ACCOUNT = 2000  # Characters of what the student said.
TOO_BIG, BLOCKED = (Cause.CONTEXT, Cause.OUT_OF_TOKENS), (Cause.FILTERED, Cause.REFUSED)
MOST_SPLITS = 16  # Enough to find two blocked sentences. If a filter blocks them all, each must not get a call.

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

Together = Callable[[Sequence[Callable[[], Any]]], list[Any]]
Opinions = dict[Claim, support.Opinion | ModelError]
Readings = dict[str, str | ModelError]  # By sentence.


def in_turn(calls: Sequence[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


@dataclass(frozen=True)
class Judge:
    """Whatever it is asked gets an answer, or the error that stood in the way of one."""

    llm: LLM
    records: Mapping[str, Record]
    together: Together
    on_failure: Callable[[ModelError], None]  # May raise it.

    def read(self, claims: Sequence[Claim], sentences: Sequence[Check], said: str) -> tuple[Opinions, Readings]:
        """Translation runs beside the judging, and never sees the source: it cannot just echo the passage."""
        foreign = [c for c in claims if support.in_other_script(c.wording, self.records[c.key])]
        wordings = list(dict.fromkeys(claim.own_part for claim in foreign))
        # The calls with the fewest claims take the sentences.
        shares = zip_longest(_by_paper(claims)[::-1], _shares(sentences), fillvalue=())
        calls = [partial(self._judge, *share, said, iter(range(MOST_SPLITS, 0, -1))) for share in shares]
        translating = [partial(self._translate, group) for group in in_groups(wordings, TRANSLATIONS_A_CALL)]
        replies = self.together([*calls, *translating])
        opinions: Opinions = {claim: given for reply, _ in replies[: len(calls)] for claim, given in reply.items()}
        translations = {wording: into for reply in replies[len(calls) :] for wording, into in reply.items()}
        for claim in foreign:
            if isinstance(opinion := opinions[claim], support.Opinion) and opinion.verdict == "supported":
                into = translations[claim.own_part]
                opinions[claim] = into if isinstance(into, ModelError) else replace(opinion, translation=into)
        return opinions, {sentence: given for _, reply in replies[: len(calls)] for sentence, given in reply.items()}

    def read_again(self, named: Mapping[Claim, Sequence[str]]) -> dict[Claim, bool | ModelError]:
        """Whether each is a paraphrase of its passages. The question is turned round, so mere assent gains nothing."""
        calls = [partial(self._read_again, group, named) for group in in_groups(list(named), PAIRS_A_CALL)]
        return {claim: agrees for reply in self.together(calls) for claim, agrees in reply.items()}

    def _judge(
        self, claims: Sequence[Claim], sentences: Sequence[Check], said: str, splits: Iterator[int]
    ) -> tuple[Opinions, Readings]:
        """A call that is too big, or that a filter blocks, is halved, so that one item cannot cost the rest."""
        reply = self._ask(claims, sentences, said)
        if not isinstance(reply, ModelError):
            return reply
        is_one = len(claims) + len(sentences) == 1
        if is_one and sentences and reply.cause in BLOCKED:
            return {}, {sentences[0].claim: "refused"}
        if is_one or reply.cause not in (*TOO_BIG, *BLOCKED) or not next(splits, 0):
            self.on_failure(reply)
            return dict.fromkeys(claims, reply), dict.fromkeys((check.claim for check in sentences), reply)
        if claims and sentences:
            first, second = self._judge(claims, (), said, splits), self._judge((), sentences, said, splits)
        else:
            first, second = map(self._judge, _halves(claims), _halves(sentences), [said] * 2, [splits] * 2)
        return first[0] | second[0], first[1] | second[1]

    def _ask(
        self, claims: Sequence[Claim], sentences: Sequence[Check], said: str
    ) -> tuple[Opinions, Readings] | ModelError:
        named = {f"claim_{number}": claim for number, claim in enumerate(claims, start=1)}
        numbered = dict(enumerate(sentences, start=1))
        fields = dict.fromkeys(named, _OPINION)
        fields |= {
            f"sentence_{at}": schemas.choice(statements.verdicts_for(c)) for at, c in numbered.items() if c.reason
        }
        fields |= {"faults": schemas.array(_FAULT, 0, 15)} if sentences else {}
        rules = [
            material.own_instructions(name) for name in ["citation"] * bool(claims) + ["statements"] * bool(sentences)
        ]
        # Not as excerpts, which a small context would shorten: half an abstract gives wrong verdicts.
        context = material.joined(*self._of_claims(named), *_of_sentences(numbered, said))
        request = " ".join(["Judge each claim."] * bool(claims) + ["Read the sentences."] * bool(sentences))
        prompt = Prompt("check_citations", material.joined(*rules), context, request=request)
        try:
            reply = self.llm.fill(prompt, schemas.record(**fields))
        except ModelError as error:
            return error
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
        prompt = Prompt("translate_claims", material.own_instructions("translation"), material.joined(*blocks))
        reply = self._fill(replace(prompt, request="Translate each."), dict.fromkeys(named, schemas.string(1000)))
        return {wording: reply if isinstance(reply, ModelError) else reply[name] for name, wording in named.items()}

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
        prompt = Prompt("read_again", material.own_instructions("second_reading"), material.joined(*blocks))
        reply = self._fill(replace(prompt, request="Compare each pair."), dict.fromkeys(numbered, _SECOND_READING))
        if isinstance(reply, ModelError):
            return dict.fromkeys(claims, reply)
        return {claim: reply[name] == {"unstated": "", "verdict": "paraphrase"} for name, claim in numbered.items()}

    def _fill(self, prompt: Prompt, fields: Json) -> Json | ModelError:
        try:
            return self.llm.fill(prompt, schemas.record(**fields))
        except ModelError as error:
            self.on_failure(error)
            return error


def _opinion(given: Json) -> support.Opinion | ModelError:
    return support.Opinion(given["verdict"], given["passages"]) if given["verdict"] else ModelError(Cause.LEFT_OUT)


def _of_sentences(numbered: Mapping[int, Check], said: str) -> list[str]:
    lines = [f"({at}){' ?' * bool(check.reason)} {_as_read(check.claim)}" for at, check in numbered.items()]
    account = fenced("student", text.shorten(said, LONGEST_ACCOUNT))
    return [account, fenced("sentences", "\n".join(lines))] if lines else []


def _as_read(sentence: str) -> str:
    return text.one_line(markup.plain(markup.MARKER.sub("{cited}", sentence), keep_blanks=True))


def _readings(numbered: Mapping[int, Check], reply: Json) -> Readings:
    """A fault counts only if the sentence has the words that it is said to lie in."""
    faults = {
        fault["sentence"]: fault["verdict"]
        for fault in reply.get("faults", ())
        if fault["sentence"] in numbered and (words := text.normalise(fault["words"]))
        if words in text.normalise(_as_read(numbered[fault["sentence"]].claim))
    }
    # Unanswered, a sentence in which code saw nothing is fine, and code's own mark of a percentage stands.
    otherwise = {"": "fine", statements.NEEDS_SOURCE: statements.NEEDS_SOURCE}
    return {
        c.claim: reply.get(f"sentence_{at}") or faults.get(at) or otherwise.get(c.reason) or ModelError(Cause.LEFT_OUT)
        for at, c in numbered.items()
    }


def _by_paper(claims: Sequence[Claim]) -> list[Sequence[Claim]]:
    """The claims of each call, the fullest first. A paper's stay together where they fit."""
    papers = [[claim for claim in claims if claim.key == key] for key in dict.fromkeys(claim.key for claim in claims)]
    calls: list[list[Claim]] = []
    for part in sorted((part for own in papers for part in in_groups(own, CLAIMS_A_CALL)), key=len, reverse=True):
        if call := next((call for call in calls if len(call) + len(part) <= CLAIMS_A_CALL), None):
            call += part
        else:
            calls.append(list(part))
    return sorted(calls, key=len, reverse=True)


def _shares(sentences: Sequence[Check]) -> list[Sequence[Check]]:
    """The sentences of each call, in their order. Only the nominated ones each need an answer."""
    shares: list[list[Check]] = []
    for check in sentences:
        last = shares[-1] if shares else None
        if not last or len(last) == SENTENCES_A_CALL or sum(bool(c.reason) for c in last) == NOMINATED_A_CALL:
            shares.append(last := [])
        last.append(check)
    return [*shares]


def _halves(items: Sequence[Any]) -> list[Sequence[Any]]:
    middle = math.ceil(len(items) / 2)
    return [items[:middle], items[middle:]]


def _as_judged(claim: Claim) -> str:
    """The sentence, showing where it cites this paper and where others."""

    def label(marker: Any) -> str:
        keys = markup.keys_of(marker)
        if claim.key not in keys:
            return "{another paper}"
        return "{this paper}" if len(keys) == 1 else "{this paper and others}"

    context = f"(It follows: {text.shorten(claim.preceded_by, 300)}) " if claim.preceded_by else ""
    return text.one_line(as_data(context + markup.plain(markup.MARKER.sub(label, claim.markdown))))
