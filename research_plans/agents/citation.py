"""The Citation Agent: checks each cited claim against its source, and whether other sentences need a source.

Checks in code run first, and the model judges only what they leave undecided.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from research_plans.agents.judge import Judge, in_turn
from research_plans.citations import statements, support
from research_plans.citations.claims import Claim, claims_in
from research_plans.values import Check, Study
from shamra.llm.failures import HALTS_THE_WORK, ModelError
from shamra.llm.protocol import LLM, Together

Name = tuple[str, str]  # A check's key and claim.


@dataclass(frozen=True)
class Checker:
    studies: Sequence[Study]
    own_words: str = ""
    llm: LLM | None = None
    model: str = ""
    together: Together = in_turn
    # Whether a failed call only leaves its claims unchecked, instead of ending the work.
    tolerates_failures: bool = True
    fatal_errors: list[ModelError] | None = None  # If given, collects fatal errors so that other verdicts can be saved.
    author: statements.Author | None = None  # Without one, only cited claims are checked.
    reads_all: bool = False  # Whether uncited sentences get a call even if nothing else needs one.

    def check(self, markdown: str, known: Iterable[Check] = ()) -> list[Check]:
        """A claim that is among `known`, word for word, keeps its verdict and costs nothing."""
        return self.check_each([markdown], known)[0]

    def check_each(self, texts: Sequence[str], known: Iterable[Check] = ()) -> list[list[Check]]:
        """Checks several sections at once, so that a paper which they all cite is sent to the model only once."""
        records = {study.key: study.record for study in self.studies}
        asked = _by_name(known)
        cited = [list(claims_in(markdown, self.studies)) for markdown in texts]
        found = [
            [support.by_code(claim, records, self.own_words) for claim in claims]
            + (statements.by_code(markdown, self.author) if self.author else [])
            for markdown, claims in zip(texts, cited, strict=True)
        ]
        waiting = {name_of(c): c for c in chain.from_iterable(found) if c.is_open and asked.get(name_of(c), c).is_open}
        if self.llm and any(self.reads_all or asked.get(name, check).is_due for name, check in waiting.items()):
            judge = Judge(self.llm, records, self.author.said if self.author else "", self.together, self._on_failure)
            judged = self._judged(judge, waiting, chain.from_iterable(cited))
            asked |= {name_of(check): replace(check, model=self.model) for check in judged}
        return [_settled(checks, asked) for checks in found]

    def _judged(self, judge: Judge, waiting: Mapping[Name, Check], cited: Iterable[Claim]) -> Iterable[Check]:
        claims = {name: claim for claim in cited if (name := (claim.key, claim.text)) in waiting}
        uncited = [check for check in waiting.values() if not check.key]
        opinions, readings = judge.read(list(claims.values()), uncited)
        for check in uncited:
            if isinstance(reading := readings[check.claim], ModelError):
                yield support.without_opinion(check, str(reading))
            elif self.author:
                yield statements.with_opinion(check, reading, self.author)
        unsure: dict[Claim, Check] = {}
        for name, claim in claims.items():
            if isinstance(opinion := opinions[claim], ModelError):
                yield support.without_opinion(waiting[name], str(opinion))
                continue
            check = support.with_opinion(waiting[name], claim, judge.records[claim.key], opinion)
            if support.needs_a_second_reading(check):
                unsure[claim] = check
            else:
                yield check
        for claim, agrees in judge.read_again({claim: check.passages for claim, check in unsure.items()}).items():
            if isinstance(agrees, ModelError):
                yield support.without_opinion(waiting[claim.key, claim.text], str(agrees))
            else:
                yield support.as_paraphrase(unsure[claim], claim, judge.records[claim.key]) if agrees else unsure[claim]

    def _on_failure(self, error: ModelError) -> None:
        if error.cause in HALTS_THE_WORK or not self.tolerates_failures:
            if self.fatal_errors is None:
                raise error
            self.fatal_errors.append(error)


def name_of(check: Check) -> Name:
    return check.key, check.claim


def with_verdicts(checks: Iterable[Check], known: Iterable[Check]) -> list[Check]:
    """Replaces each check that code left open with the model's verdict on it, if `known` has one."""
    return _settled(checks, _by_name(known))


def _by_name(known: Iterable[Check]) -> dict[Name, Check]:
    """Of two checks on one claim, a verdict wins over a failure. Otherwise the later one wins."""
    return {name_of(check): check for check in sorted(known, key=lambda check: not check.is_open) if check.model}


def _settled(checks: Iterable[Check], asked: Mapping[Name, Check]) -> list[Check]:
    return [replace(asked[name_of(c)], offset=c.offset) if c.is_open and name_of(c) in asked else c for c in checks]
