"""Whether a plan finds the papers that an author cited: python -m benchmarks.related_work [--topics N] [--model]

Each plan gets a real paper's title alone, and a library that holds what the related-work sections of 28 such papers
cite (DeepScholar-Bench, Patel et al. 2025). With the embedding settings, the library is embedded first. With `--model`,
the configured model writes the queries and judges the papers.
"""

import argparse
import json
from collections.abc import Callable
from statistics import mean
from typing import Any

from benchmarks import corpora

PAPERS = 15


def print_scores(label: str, topics: list[dict[str, Any]], find: Callable[[str], list[str]]) -> None:
    found = [find(topic["title"])[:PAPERS] for topic in topics]
    right = [len({*papers} & {*topic["cited"]}) for papers, topic in zip(found, topics, strict=True)]
    recall = mean(count / len(topic["cited"]) for count, topic in zip(right, topics, strict=True))
    precision = mean(count / (len(papers) or 1) for count, papers in zip(right, found, strict=True))
    print(f"| {label} | {recall:.3f} | {precision:.3f} | {mean(map(len, found)):.1f} | {min(map(len, found))} |")


def by_bm25(title: str) -> list[str]:
    from discovery.indexes import embedded
    from discovery.sources.library import with_records
    from shamra.accounts.services import owner

    return [record.source_id for record, _score in with_records(embedded.search(title, owner().pk, PAPERS))]


def main(count: int | None, with_model: bool) -> None:
    corpora.load("related-work/pool")
    lines = (corpora.data() / "related-work/topics.jsonl").read_text(encoding="utf-8").splitlines()
    topics = list(map(json.loads, lines[:count]))
    print("| Method | Recall | Precision | Papers | Fewest |")
    print_scores("Plain BM25", topics, by_bm25)
    print_scores("No chat model", topics, corpora.evidence_for)
    if with_model:
        print_scores("With the model", topics, lambda title: corpora.evidence_for(title, "agents"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, help="use only the first N")
    parser.add_argument("--model", action="store_true")
    arguments = parser.parse_args()
    main(arguments.topics, arguments.model)
