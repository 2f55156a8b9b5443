"""The longest transaction while a large library is imported, re-indexed, embedded and deleted."""

import io
import json
import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from unittest.mock import patch

from django.contrib.auth.models import User
from django.test import override_settings

from benchmarks.library import synthetic
from benchmarks.stalls.timer import timed
from discovery.indexes import vectors
from discovery.indexes.embedded import Embedded
from discovery.library import services, uploads
from discovery.models import Import, Paper
from shamra.accounts.services import delete_account, owner
from shamra.llm import client
from shamra.llm.config import ModelConfig
from shamra.runs.execution import execute_here

SIZE = int(os.environ.get("SHAMRA_BENCHMARK_PAPERS", 20_000))


def upload(user: User, records: Iterable[dict[str, Any]]) -> None:
    """As from the page: stored, and then read by a run."""
    file = io.BytesIO("\n".join(map(json.dumps, records)).encode())
    started = uploads.start(user, [("papers.jsonl", file)])
    execute_here(started.run_id or 0)
    assert Import.objects.get(pk=started.pk).status == "done"


def embed_all() -> None:
    """The model's answer is made up here, since only storing it is timed."""
    model = ModelConfig("stand-in", "http://127.0.0.1/v1")
    with (
        override_settings(SHAMRA_EMBEDDER=model),
        patch.object(client, "embed", lambda config, texts: ([[1.0] * 1536] * len(texts), len(texts))),
    ):
        while vectors.embed_some():
            pass


def main() -> None:
    owner()
    user = User.objects.create_user("librarian")
    papers, few = list(synthetic.papers(SIZE)), SIZE // 5
    fuller = [paper | {"publisher": "Example Press"} for paper in papers[:few]]
    crowd = [f"Sample{number}, Anna" for number in range(5000)]
    long = " ".join(paper["abstract"] for paper in papers[:100])[:50_000]
    large = [
        paper | {"authors": crowd, "abstract": long, "doi": f"10.5555/large{paper['id']}"} for paper in papers[:40]
    ]
    large_again = [paper | {"publisher": "Example Press"} for paper in large]
    copies = [papers[0] | {"id": f"copy-{number}"} for number in range(few)]
    own = Paper.objects.filter(owner=user)
    jobs: dict[str, Callable[[], object]] = {
        f"importing {SIZE:,} records": partial(upload, user, papers),
        f"importing {few:,} duplicates": partial(upload, user, fuller),
        f"importing {few:,} copies of one paper": partial(upload, user, copies),
        "importing 40 papers of 5,000 authors and the longest abstract": partial(upload, user, large),
        "importing their duplicates": partial(upload, user, large_again),
        "correcting one of them": lambda: services.correct(own.latest("pk"), {"venue": "Examples"}),
        "correcting the paper with the most copies": lambda: services.correct(
            own.earliest("pk"), {"venue": "Examples"}
        ),
        "re-indexing": lambda: Embedded().rebuild(lambda done: None),
        "embedding": embed_all,
        "removing the first import's report": lambda: uploads.forget(Import.objects.filter(user=user).earliest("pk")),
        "deleting half of the papers": lambda: services.delete(own.filter(year__lt=2010)),
        "deleting the owner": partial(delete_account, user),
    }
    for label, job in jobs.items():
        with timed() as timing:
            job()
        print(f"{label}: {timing}", flush=True)
