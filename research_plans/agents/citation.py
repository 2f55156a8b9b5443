"""The Citation Agent: checks every cited claim against its source, by code first and then with a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from discovery.records import Record
from research_plans.agents import material
from research_plans.citations import markup, passages, support
from research_plans.citations.claims import Claim, claims_in
from research_plans.values import Check, Study
from shamra import text
from shamra.llm import schemas
from shamra.llm.failures import HALTS_THE_WORK, ModelError
from shamra.llm.prompts import Prompt, as_data
from shamra.llm.protocol import LLM, Json

CLAIMS_A_CALL = 10  # A call takes as long as its output.
TRANSLATIONS_A_CALL = 3
_OPINION = schemas.record(
    passages=schemas.array(schemas.integer(0, 999), 0, 3),
    verdict=schemas.choice(("supported", "contradicted", "unsupported")),
)

Together = Callable[[Sequence[Callable[[], Any]]], list[Any]]


def in_turn(calls: Sequence[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


@dataclass(frozen=True)
class Checker:
    studies: Sequence[Study]
    own_words: str = ""
    llm: LLM | None = None
    model: str = ""
    together: Together = in_turn
    patient: bool = True  # Whether a failed call leaves its claims unchecked, instead of raising.
    halts: list[ModelError] | None = None  # Takes an error that ends the work, so that other verdicts are kept.

    def check(self, markdown: str, known: Iterable[Check] = ()) -> list[Check]:
        """A claim that is among `known`, word for word, keeps its verdict and costs nothing."""
        return self.check_each([markdown], known)[0]

    def check_each(self, texts: Sequence[str], known: Iterable[Check] = ()) -> list[list[Check]]:
        """Sections cite the same papers. Judged together, they pay for each paper once."""
        records = {study.key: study.record for study in self.studies}
        settled = {(check.key, check.claim): check for check in known if not check.is_open and check.model}
        found = [
            [(claim, support.by_code(claim, records, self.own_words)) for claim in claims_in(markdown, self.studies)]
            for markdown in texts
        ]
        waiting = {
            (claim.key, claim.text): (claim, check)
            for claim, check in chain.from_iterable(found)
            if check.is_open and (claim.key, claim.text) not in settled
        }
        if self.llm and waiting:
            opinions = self._opinions([claim for claim, _ in waiting.values()], records)
            for name, (claim, check) in waiting.items():
                judged = support.without_opinion(check)
                if claim in opinions:
                    judged = support.with_opinion(check, claim, records[claim.key], opinions[claim])
                settled[name] = replace(judged, model=self.model)
        return [
            [replace(settled.get((c.key, c.claim), c), offset=c.offset) if c.is_open else c for _, c in pairs]
            for pairs in found
        ]

    def _opinions(self, claims: Sequence[Claim], records: Mapping[str, Record]) -> dict[Claim, support.Opinion]:
        """Translation runs beside the judging, and never sees the source: it cannot just echo the passage."""
        foreign = list(dict.fromkeys(c.own_part for c in claims if support.in_other_script(c.wording, records[c.key])))
        calls = [partial(self._judge, group, records) for group in _by_paper(claims)]
        translating = [partial(self._translate, group) for group in _groups(foreign, TRANSLATIONS_A_CALL)]
        replies = self.together([*calls, *translating])
        translations = {wording: into for reply in replies[len(calls) :] for wording, into in reply.items()}
        return {
            claim: support.Opinion(given["verdict"], given["passages"], translations.get(claim.own_part, ""))
            for reply in replies[: len(calls)]
            for claim, given in reply.items()
            if claim.own_part in translations or claim.own_part not in foreign
        }

    def _judge(self, claims: Sequence[Claim], records: Mapping[str, Record]) -> dict[Claim, Json]:
        named = {f"claim_{number}": claim for number, claim in enumerate(claims, start=1)}
        blocks = []
        for key in dict.fromkeys(claim.key for claim in claims):
            listed = enumerate(passages.of(records[key]), start=1)
            numbered = "\n".join(f"({number}) {as_data(passage)}" for number, passage in listed)
            blocks.append(f"<paper>\n{markup.marker([key])}\n{numbered}\n</paper>")
        listed_claims = "\n".join(
            f"{name}, on paper {c.key}: {text.one_line(_as_judged(c))}" for name, c in named.items()
        )
        blocks.append(f"<claims>\n{listed_claims}\n</claims>")
        # Not as excerpts, which a small context would shorten: half an abstract gives wrong verdicts.
        prompt = Prompt("check_citations", material.own_instructions("citation"), material.joined(*blocks))
        reply = self._fill(replace(prompt, request="Judge each claim."), dict.fromkeys(named, _OPINION))
        return {named[name]: given for name, given in reply.items()}

    def _translate(self, wordings: Sequence[str]) -> dict[str, str]:
        named = {f"sentence_{number}": wording for number, wording in enumerate(wordings, start=1)}
        into = {"ar": "English", "en": "Arabic"}
        blocks = [
            f"<claim>\n{name}, into {into[text.language_of(wording)]}: {as_data(wording)}\n</claim>"
            for name, wording in named.items()
        ]
        prompt = Prompt("translate_claims", material.own_instructions("translation"), material.joined(*blocks))
        reply = self._fill(replace(prompt, request="Translate each."), dict.fromkeys(named, schemas.string(1000)))
        return {named[name]: translation for name, translation in reply.items()}

    def _fill(self, prompt: Prompt, fields: Json) -> Json:
        try:
            return self.llm.fill(prompt, schemas.record(**fields)) if self.llm else {}
        except ModelError as error:
            if error.cause in HALTS_THE_WORK and self.halts is not None:
                self.halts.append(error)
            elif error.cause in HALTS_THE_WORK or not self.patient:
                raise
            return {}


def _by_paper(claims: Sequence[Claim]) -> list[list[Claim]]:
    """The claims of each call. A paper's stay together where they fit."""
    papers = [[claim for claim in claims if claim.key == key] for key in dict.fromkeys(claim.key for claim in claims)]
    calls: list[list[Claim]] = []
    for part in sorted((part for own in papers for part in _groups(own, CLAIMS_A_CALL)), key=len, reverse=True):
        if call := next((call for call in calls if len(call) + len(part) <= CLAIMS_A_CALL), None):
            call += part
        else:
            calls.append(list(part))
    return calls


def _groups(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def _as_judged(claim: Claim) -> str:
    """The sentence, showing where it cites this paper and where others."""

    def label(marker: Any) -> str:
        keys = markup.keys_of(marker)
        if claim.key not in keys:
            return "{another paper}"
        return "{this paper}" if len(keys) == 1 else "{this paper and others}"

    context = f"(It follows: {text.shorten(claim.preceded_by, 300)}) " if claim.preceded_by else ""
    return as_data(context + markup.plain(markup.MARKER.sub(label, claim.markdown)))
