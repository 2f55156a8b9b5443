"""The matcher on labelled sets, with rows shuffled and ids replaced, through `dedupe` and through `import`."""

import csv
import gzip
import random
from pathlib import Path

from django.conf import settings

from benchmarks import corpora
from benchmarks.library import driver, synthetic
from discovery.models import Paper

SETS = ("stroke", "haematology", "digital_work")
SEEDS = (1, 2, 3)


def shuffled(name: str, seed: int) -> tuple[Path, list[str]]:
    """The file, and the true cluster of each row. A row's id is its new position."""
    with gzip.open(corpora.data() / f"duplicates/{name}.csv.gz", "rt", encoding="utf-8", newline="") as packed:
        rows = list(csv.DictReader(packed))
    random.Random(seed).shuffle(rows)
    truth = [row.pop("cluster_id") for row in rows]
    path = settings.SHAMRA_HOME / f"{name}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"id": at} for at, row in enumerate(rows))
    return path, truth


def score(clusters: list[list[str]], truth: list[str]) -> tuple[float, int]:
    """The share of duplicates removed, and the works that were merged into another."""
    works = [{truth[int(row)] for row in cluster} for cluster in clusters]
    removed = sum(len(cluster) - len(held) for cluster, held in zip(clusters, works, strict=True))
    return removed / (len(truth) - len(set(truth))), sum(len(held) - 1 for held in works)


def in_the_library() -> list[list[str]]:
    papers = Paper.objects.filter(copies__isnull=False).distinct().prefetch_related("copies")
    return [[paper.received.source_id, *(copy.received.source_id for copy in paper.copies.all())] for paper in papers]


def main() -> None:
    for name in SETS:
        scores: dict[str, list[tuple[float, int]]] = {"dedupe": [], "import": []}
        for seed in SEEDS:
            path, truth = shuffled(name, seed)
            found = driver.command("dedupe", path).result
            scores["dedupe"].append(score(found["clusters"], truth))
            driver.command("import", path)
            scores["import"].append(score(in_the_library(), truth))
            driver.empty_the_library()
        for way, results in scores.items():
            worst, false = min(result[0] for result in results), max(result[1] for result in results)
            print(f"{name:<13} {way}: sensitivity {worst:.4f}, false merges {false}")
        print(f"{name:<13} pairs left for review: {len(found['possible'])}", flush=True)
    for size in (10_000, 100_000):
        done = driver.command("dedupe", driver.written(synthetic.papers(size)))
        print(f"dedupe of {size:,} records: {done.seconds:.1f} s, {done.megabytes:.0f} MB", flush=True)
