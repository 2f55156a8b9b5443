"""The Citation Agent on SciFact's labelled claims: python -m benchmarks.citations [PAIRS]

With a model configured it also scores that model's verdicts, on PAIRS pairs (150) drawn at random.
"""

import gzip
import json
import random
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from benchmarks import corpora

if TYPE_CHECKING:
    from discovery.records.record import Record
    from research_plans.citations.claims import Claim
    from research_plans.values import Check

LABELS = {"SUPPORT": "supported", "CONTRADICT": "contradicted", "NOT_ENOUGH_INFO": "unsupported"}
MOVES = 5


@dataclass(frozen=True)
class Pair:
    claim: str
    record: "Record"
    label: str
    rationales: list[range]  # Stretches of the abstract.

    @property
    def markdown(self) -> str:
        from research_plans.citations import markup

        return f"{markup.escape(self.claim.rstrip('.'))} [@p]."

    @property
    def as_claim(self) -> "Claim":
        from research_plans.citations.claims import claims_in
        from research_plans.values import Study

        return next(claims_in(self.markdown, [Study("p", self.record)]))

    def by_code(self, record: "Record | None" = None) -> "Check":
        from research_plans.citations import support

        return support.by_code(self.as_claim, {"p": record or self.record})

    def is_rationale(self, passage: str) -> bool:
        """By its middle, since our sentences need not end where SciFact's do."""
        start = self.record.abstract.find(passage)
        return bool(passage) and start >= 0 and any(start + len(passage) // 2 in r for r in self.rationales)


def load() -> tuple[list[Pair], list["Record"]]:
    from discovery.records.record import Record

    folder = corpora.data() / "retrieval" / "scifact"
    with gzip.open(folder / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        papers = {paper["_id"]: paper for paper in map(json.loads, lines)}
    records = {name: Record(paper["title"], paper["text"]) for name, paper in papers.items()}
    pairs = []
    for row in map(json.loads, (folder / "claims_train.jsonl").read_text(encoding="utf-8").splitlines()):
        record = records[row["doc_id"]]
        starts = [*papers[row["doc_id"]]["metadata"]["sentence_offsets"], len(record.abstract)]
        rationales = [range(starts[at], starts[at + 1]) for group in row["rationales"] for at in group]
        pairs.append(Pair(row["claim"], record, LABELS[row["label"]], rationales))
    return pairs, list(records.values())


def report(what: str, outcomes: Iterable[bool]) -> None:
    counted = list(outcomes)
    print(f"{what}: {sum(counted)} of {len(counted)} ({sum(counted) / max(1, len(counted)):.1%})")


def without_a_model(pairs: Sequence[Pair], records: Sequence["Record"]) -> None:
    from research_plans.citations import passages, support

    explained = [pair for pair in pairs if pair.rationales]
    first = (pair.is_rationale("".join(pair.by_code().passages)) for pair in explained)
    report("Right passage chosen first", first)
    draw = random.Random(0)
    moved = [(pair, other) for pair in pairs for other in draw.sample(records, MOVES) if other != pair.record]
    report("Flagged when moved to a random abstract", (pair.by_code(other).is_faulty for pair, other in moved))
    true = [pair for pair in pairs if pair.label == "supported"]
    report("False alarms on supported pairs", (pair.by_code().is_faulty for pair in true))

    def passes(pair: Pair, record: "Record") -> bool:
        """If a model says `supported`, naming the labelled passages, or else the closest."""
        check, listed = pair.by_code(record), passages.of(record)
        named = [p for p in listed if record == pair.record and pair.is_rationale(p)] or check.passages
        opinion = support.Opinion("supported", [listed.index(p) + 1 for p in named if p in listed][:3])
        return check.is_open and support.with_opinion(check, pair.as_claim, record, opinion).verdict == "supported"

    for label in LABELS.values():
        some = [pair for pair in pairs if pair.label == label]
        report(f"A model's `supported` stands on {label} pairs", (passes(pair, pair.record) for pair in some))
    report("A model's `supported` stands on moved claims", (passes(pair, other) for pair, other in moved))


def with_the_model(pairs: Sequence[Pair]) -> None:
    from django.conf import settings

    from research_plans.agents.citation import Checker
    from research_plans.values import Study
    from shamra.llm.gateway import Gateway
    from shamra.runs.parallel import together

    if not (config := settings.SHAMRA_MODEL):
        print("No model is configured, so no verdicts were scored.")
        return
    llm = Gateway(config, lambda attempt: None, threading.Event(), settings.SHAMRA_MODEL_CONCURRENCY or 8)

    def check(pair: Pair) -> "Check":
        return Checker([Study("p", pair.record)], llm=llm, model=config.name).check(pair.markdown)[0]

    checked = list(zip(pairs, together([partial(check, pair) for pair in pairs]), strict=True))
    counts = Counter((pair.label, found.verdict) for pair, found in checked)
    verdicts = [*LABELS.values(), "unchecked"]
    print(f"\n| Labelled, against {config.name} | {' | '.join(verdicts)} |")
    for label in LABELS.values():
        print(f"| {label} | {' | '.join(str(counts[label, verdict]) for verdict in verdicts)} |")
    report("Verdict agrees with the label", (pair.label == found.verdict for pair, found in checked))
    vouched = [pair for pair, found in checked if found.verdict == "supported"]
    report("`supported` is right", (pair.label == "supported" for pair in vouched))
    report("Calls that failed", (found.reason == "check_failed" for _, found in checked))


def main(sample: int) -> None:
    corpora.start()
    pairs, records = load()
    without_a_model(pairs, records)
    with_the_model(random.Random(0).sample(pairs, min(sample, len(pairs))))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150)
