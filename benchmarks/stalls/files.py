"""A systematic search of 30 files of 10,000 rows: stored, ranked, read, run again and deleted."""

import csv
import io
import json
import random
import resource
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from benchmarks.stalls.timer import timed
from shamra.accounts.services import issue_token, owner
from shamra.runs.execution import execute_here
from shamra.runs.models import Run

ROWS = 10_000


def _export(number: int) -> SimpleUploadedFile:
    """Made-up records with abstracts of 150 words. A tenth of them are in every file."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(4, 10))) for _ in range(20_000)]
    writer = csv.writer(content := io.StringIO())
    writer.writerow(["title", "authors", "year", "doi", "abstract"])
    for row in range(ROWS):
        chance.seed(work := row if row % 10 == 0 else number * ROWS + row)
        title, author, abstract = (" ".join(chance.choices(words, k=length)) for length in (8, 2, 150))
        writer.writerow([f"Shade {title}", author.title(), 1995 + work % 30, f"10.5555/{work}", abstract])
    return SimpleUploadedFile("export.csv", content.getvalue().encode())


def _search(api: Client, files: int) -> None:
    def step(name: str, method: str, address: str, *data: Any) -> Any:
        with timed() as timing:
            reply = getattr(api, method)(address, *data)
        assert reply.status_code < 300, reply.content[:300]
        print(f"  {name}: {timing}" + f", {len(reply.content) / 1000:.0f} kB" * (method == "get"), flush=True)
        return reply

    def rank() -> None:
        run = Run.objects.get(status=Run.Status.WAITING)
        with timed() as timing:
            execute_here(run.pk)
        assert Run.objects.get(pk=run.pk).status == Run.Status.DONE
        print(f"  ranking: {timing}", flush=True)

    print(f"{files * ROWS:,} rows", flush=True)
    asked = {"query": "shade", "protocol": json.dumps({"question": "Does shade help?"}), "sources": ""}
    exports = [_export(number) for number in range(files)]
    address = step("storing", "post", "/api/v1/searches/", asked | {"file": exports})["Location"]
    rank()
    step("its detail", "get", address)
    step("its last page of hits", "get", f"{address}hits/?offset={files * ROWS * 9 // 10}")
    step("running it again", "post", f"{address}rerun/")
    rank()
    step("deleting", "delete", address)


def main() -> None:
    api = Client(headers={"Authorization": f"Token {issue_token(owner().username)}", "Host": "localhost"})
    for files in (1, 30):
        _search(api, files)
    print(f"Most memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
