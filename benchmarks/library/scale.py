"""100,000 papers on the embedded index: importing them, and searching them."""

import random
import statistics
import time

from django.test import override_settings

from benchmarks.library import driver, ranking, synthetic

SIZE = 100_000
QUERIES = 200


def main() -> None:
    path = driver.written(synthetic.papers(SIZE))
    print(f"The file: {path.stat().st_size / 2**20:.0f} MB")
    for label in ("import", "the same again"):
        done = driver.command("import", path)
        [report] = done.result["files"]
        speed = f"{report['read'] / done.seconds:.0f} records a second, {done.megabytes:.0f} MB"
        print(f"{label}: {speed}; added {report['added']:,} of {report['read']:,}", flush=True)
    chance = random.Random(0)
    kinds = {
        "English titles": [paper["title"] for paper in synthetic.corpus("english")],
        "Arabic titles": [paper["title"] for paper in synthetic.corpus("arabic_with_placeholders")],
        "SciFact claims": [query for query, _ in ranking.judged_queries("scifact")],
    }
    with override_settings(SHAMRA_CLUSTER=None, SHAMRA_EMBEDDER=None):
        driver.search("warm up")
        for kind, queries in kinds.items():
            times = []
            for query in chance.sample(queries, QUERIES):
                started = time.perf_counter()
                driver.search(query[:1000])
                times.append(1000 * (time.perf_counter() - started))
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"{kind} as queries: median {median:.0f} ms, p95 {p95:.0f} ms")
        driver.empty_the_library()
