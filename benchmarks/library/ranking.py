"""nDCG@10 through the API: on the embedded index, and on a cluster and with embeddings where they are configured."""

import gzip
import json
import math
from collections import defaultdict
from typing import Any

from django.conf import settings
from django.test import override_settings

from benchmarks import corpora
from benchmarks.library import driver
from discovery.indexes import upkeep, vectors

# Queries, then the corpus that they search.
SETS = (
    ("scifact", "scifact"),
    ("arcd", "arcd"),
    ("xquad-ar", "xquad-en"),
    ("xquad-ar", "xquad-ar"),
    ("cranfield", "cranfield"),
)


def documents(name: str) -> list[dict[str, Any]]:
    """A paper needs a title, so a passage that has none gives its first words."""
    with gzip.open(corpora.data() / f"retrieval/{name}/corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        found = [json.loads(line) for line in lines]
    return [document | {"title": document["title"] or " ".join(document["text"].split()[:8])} for document in found]


def judged_queries(name: str) -> list[tuple[str, set[str]]]:
    folder = corpora.data() / "retrieval" / name
    relevant: dict[str, set[str]] = defaultdict(set)
    for row in next(folder.glob("qrels/*.tsv")).read_text().splitlines()[1:]:
        query, document, grade = row.split("\t")
        relevant[query] |= {document} if int(grade) > 0 else set()
    queries = map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines())
    return [(query["text"], relevant[query["_id"]]) for query in queries if relevant[query["_id"]]]


def ndcg(found: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    return sum(gain for gain, hit in zip(gains, found, strict=False) if hit in relevant) / sum(gains[: len(relevant)])


def main() -> None:
    engines = {"embedded": None} | ({"cluster": settings.SHAMRA_CLUSTER} if settings.SHAMRA_CLUSTER else {})
    models = {"words": None} | ({"with embeddings": settings.SHAMRA_EMBEDDER} if settings.SHAMRA_EMBEDDER else {})
    for asked, searched in SETS:
        driver.command("import", driver.written(documents(searched)))
        if cluster := upkeep.cluster():
            cluster.rebuild(lambda done: None)
        while vectors.embed_some():
            pass
        queries, figures = judged_queries(asked), []
        for engine, cluster_config in engines.items():
            for way, embedder in models.items():
                with override_settings(SHAMRA_CLUSTER=cluster_config, SHAMRA_EMBEDDER=embedder):
                    mean = sum(ndcg(driver.search(query), relevant) for query, relevant in queries) / len(queries)
                figures.append(f"{engine}, {way}: {mean:.3f}")
        print(f"{asked} on {searched}: {' | '.join(figures)}", flush=True)
        driver.empty_the_library()
