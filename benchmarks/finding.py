"""How well "Find a source" and "More like this" choose, with no model: python -m benchmarks.finding"""

import gzip
import io
import json
import random
import statistics
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from benchmarks import corpora

if TYPE_CHECKING:
    from research_plans.editing.offers import Finder

SEEDS_A_TOPIC, SHOWN = 3, 10


def rows(path: str) -> list[dict[str, Any]]:
    file = corpora.data() / path
    return [json.loads(line) for line in (gzip.open if path.endswith(".gz") else open)(file, "rt", encoding="utf-8")]


def library_of(name: str, papers: Iterable[dict[str, Any]]) -> "Finder":
    """For an empty plan of a new user, whose own library holds the papers."""
    from django.contrib.auth.models import User

    from discovery.library.services import import_file
    from research_plans.editing.offers import Finder
    from research_plans.models import Project

    user = User.objects.create_user(name)
    import_file(io.BytesIO("\n".join(map(json.dumps, papers)).encode()), "papers.jsonl", user.pk)
    return Finder(user, Project.objects.create(owner=user, title=name))


def corpus(name: str) -> "Finder":
    every = rows(f"retrieval/{name}/corpus.jsonl.gz")
    return library_of(name, ({"id": row["_id"], "title": row["title"], "abstract": row["text"]} for row in every))


def sources() -> None:
    from research_plans.citations.backing import Need

    claims = [row for row in rows("retrieval/scifact/claims_train.jsonl") if row["label"] == "SUPPORT"]
    wanted: dict[str, set[str]] = {}
    for row in claims:
        wanted.setdefault(row["claim"], set()).add(row["doc_id"])
    finder, started = corpus("scifact"), time.monotonic()
    offered = {claim: [offer.record.source_id for offer in finder.sources_for(Need(claim))] for claim in wanted}
    print(f"{len(wanted)} supported claims, {(time.monotonic() - started) / len(wanted):.2f} s each")
    print(f"  anything offered: {statistics.mean(map(bool, offered.values())):.2f}")
    for most in (1, 8):
        share = statistics.mean(bool(wanted[claim].intersection(ids[:most])) for claim, ids in offered.items())
        print(f"  a supporting paper in the first {most}: {share:.2f}")
    finder = library_of("others", (row for row in rows("corpora/english.jsonl.gz") if row["collection"] != "health"))
    share = statistics.mean(bool(finder.sources_for(Need(claim))) for claim in wanted)
    print(f"  anything offered from a library on other subjects: {share:.2f}")


def alike() -> None:
    from discovery.models import Paper
    from research_plans.models import Evidence

    finder, draw = library_of("pool", rows("related-work/pool.jsonl.gz")), random.Random(0)
    shares: dict[str, list[float]] = {"More like this": [], "the library's search for the title": []}
    for topic in rows("related-work/topics.jsonl"):
        cited = list(Paper.objects.filter(owner=finder.user, source_id__in=topic["cited"]).order_by("pk"))
        for seed in draw.sample(cited, SEEDS_A_TOPIC):
            found = finder.like(Evidence(record=seed.record)), finder.in_library(seed.title)
            for values, offers in zip(shares.values(), found, strict=True):
                others = [offer.record.source_id for offer in offers if offer.record != seed.record][:SHOWN]
                values.append(sum(one in topic["cited"] for one in others) / SHOWN)
    for name, values in shares.items():
        print(f"{name}: {statistics.mean(values):.2f} of the first {SHOWN} are cited together with the paper")


if __name__ == "__main__":
    corpora.start()
    sources()
    alike()
