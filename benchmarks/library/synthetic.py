"""Any number of papers with real wording, recombined from the English and Arabic corpora."""

import gzip
import json
import random
from collections.abc import Iterator
from typing import Any

from benchmarks import corpora
from shamra import text

DUPLICATES = 0.05


def corpus(name: str) -> list[dict[str, Any]]:
    with gzip.open(corpora.data() / f"corpora/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def papers(count: int) -> Iterator[dict[str, Any]]:
    """Four in five are English. Each joins halves of two real titles and abstracts; one in twenty is a duplicate."""
    chance = random.Random(0)
    pools = [corpus("english")] * 4 + [corpus("arabic_with_placeholders")]
    earlier: list[dict[str, Any]] = []
    for number in range(count):
        if earlier and chance.random() < DUPLICATES:
            twin = chance.choice(earlier)
            yield twin | {"id": number, "title": twin["title"].upper(), "doi": None}
            continue
        one, other, third = chance.sample(chance.choice(pools), 3)
        paper = {
            "id": number,
            "title": _spliced(one["title"].split(), other["title"].split()),
            "abstract": _spliced(text.sentences(one["abstract"]), text.sentences(other["abstract"])),
            "authors": third["authors"],
            "year": chance.randrange(1995, 2026),
            "venue": one.get("venue"),
            "volume": chance.randrange(1, 60),
            "pages": f"{(page := chance.randrange(1, 900))}-{page + 12}",
            "doi": f"10.5555/{number}",
        }
        earlier += [paper] if chance.random() < 0.2 else []
        yield paper


def _spliced(first: list[str], second: list[str]) -> str:
    return " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
