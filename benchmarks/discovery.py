"""The Discovery Agent's figures: its speed, and whether its gap report finds what was taken out."""

import json
import random
import re
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from benchmarks import corpora

LATENCY = 0.3
QUERY = "machine learning diagnosis"
FIELDS = {"machine learning": 500, "conversational agents": 400, "whale": 500, "gambling": 300, "GPU": 400}


def serve(papers: list[dict[str, Any]]) -> str:
    """OpenAlex and Semantic Scholar on loopback, sharing half of their papers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked = dict(parse_qsl(urlsplit(self.path).query))
            start = int(asked.get("offset") or asked.get("cursor", "*").strip("*") or 0)
            reply: dict[str, Any]
            if "/works" in self.path:
                works = list(map(_work, papers[start : start + 100]))
                reply = {"meta": {"count": len(papers), "next_cursor": str(start + 100)}, "results": works}
            else:
                reply = {
                    "total": len(papers),
                    "next": start + 100,
                    "data": list(map(_paper, papers[start + 50 : start + 150])),
                }
            time.sleep(LATENCY)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _work(paper: dict[str, Any]) -> dict[str, Any]:
    positions: dict[str, list[int]] = {}
    for at, word in enumerate(paper["abstract"].split()):
        positions.setdefault(word, []).append(at)
    authorships = [{"raw_author_name": name} for name in paper["authors"]]
    described = {"display_name": paper["title"], "publication_year": paper["year"], "authorships": authorships}
    return {"id": paper["id"], "doi": paper.get("doi"), "abstract_inverted_index": positions, **described}


def _paper(paper: dict[str, Any]) -> dict[str, Any]:
    authors = [{"name": name} for name in paper["authors"]]
    return paper | {"paperId": paper["id"], "authors": authors, "externalIds": {"DOI": paper.get("doi")}}


def speed() -> None:
    from django.test import override_settings

    from benchmarks.library import synthetic
    from discovery.forms import requests
    from discovery.gaps.report import analyse
    from discovery.models import CachedReply, Search
    from shamra.accounts.services import owner
    from shamra.runs.execution import execute_here

    url = serve([paper for paper in synthetic.corpus("english") if paper["collection"] == "health"])
    places = {"SHAMRA_OPENALEX_URL": url, "SHAMRA_SEMANTIC_SCHOLAR_URL": f"{url}/graph"}
    with override_settings(SHAMRA_SOURCES=["library", "openalex", "semantic_scholar"], SHAMRA_MODEL=None, **places):
        for limit in (100, 500):
            CachedReply.objects.all().delete()
            search = requests.start(owner(), {"query": QUERY, "limit": limit})
            execute_here(search.run_id or 0)
            search = Search.objects.get(pk=search.pk)
            assert search.ranked_at and not search.source_queries.filter(status="failed")
            papers = {hit.pk: hit.record for hit in search.results}
            started = time.perf_counter()
            analyse(papers, QUERY)
            ranked, gaps = (search.ranked_at - search.created_at).total_seconds(), time.perf_counter() - started
            print(f"{len(papers)} results: ranked after {ranked:.1f} s; their gap report takes {gaps:.1f} s")
            time.sleep(1.1)


def removals() -> Iterator[tuple[str, bool, bool]]:
    """Each trial's kind, and whether its gap was reported after the removal and before it."""
    from discovery.gaps.report import analyse
    from discovery.models import Paper
    from shamra import text

    records, chance = [paper.record for paper in Paper.objects.exclude(language="ar")], random.Random(0)
    for query, size in FIELDS.items():
        papers = dict(enumerate([record for record in records if re.search(query, record.text, re.IGNORECASE)][:size]))

        def gaps(without: set[int], papers: Any = papers, query: str = query) -> list[set[frozenset[str]]]:
            report = analyse({at: record for at, record in papers.items() if at not in without}, query)
            return [{text.vocabulary(topic) for topic in gap.topics} for gap in report.gaps]

        clusters = {text.vocabulary(cluster["name"]): cluster["papers"] for cluster in analyse(papers, query).clusters}
        having = {
            words: {
                at
                for at, record in papers.items()
                if words <= text.vocabulary(" ".join([record.text, *record.keywords]))
            }
            for words in clusters
        }
        before = gaps(set())
        for words in clusters:
            kept = [at for at in clusters[words] if words <= text.vocabulary(papers[at].title)][:3]
            yield "A topic thinned to 3 papers", {words} in gaps(having[words] - set(kept)), {words} in before
        joined = [
            pair for pair in combinations(clusters, 2) if len(set(clusters[pair[0]]) & set(clusters[pair[1]])) >= 3
        ]
        for one, other in chance.sample(joined, min(10, len(joined))):
            yield "A pairing removed", {one, other} in gaps(having[one] & having[other]), {one, other} in before


def main() -> None:
    corpora.load()
    speed()
    trials = list(removals())
    for kind in dict.fromkeys(kind for kind, _after, _before in trials):
        after, before = zip(*((after, before) for name, after, before in trials if name == kind), strict=True)
        print(f"{kind}: reported in {sum(after)} of {len(after)} trials, and in {sum(before)} before the removal")


if __name__ == "__main__":
    main()
