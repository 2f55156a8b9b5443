"""Uses Shamra as its users do: commands in processes of their own, and searches through the API."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.test import Client

from discovery.library import services
from discovery.models import Paper
from shamra.accounts.services import issue_token

# Its own peak: getrusage in a child would report its parent's, if that was higher at the fork.
_MEASURED = """
import atexit, sys
from pathlib import Path
atexit.register(lambda: print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0], file=sys.stderr))
from shamra.cli import main
main()
"""


@dataclass
class Finished:
    result: Any
    seconds: float
    megabytes: float


def command(*arguments: object) -> Finished:
    """On the embedded index, with no embedding model. The time includes starting Python."""
    plain = os.environ | {"ELASTICSEARCH_URL": "", "SHAMRA_EMBEDDING_MODEL": "", "SHAMRA_EMBEDDING_BASE_URL": ""}
    started = time.perf_counter()
    line = [sys.executable, "-c", _MEASURED, *map(str, arguments), "--json"]
    done = subprocess.run(line, env=plain, capture_output=True, check=True, encoding="utf-8")
    return Finished(json.loads(done.stdout), time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024)


def written(records: Iterable[dict[str, Any]]) -> Path:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=settings.SHAMRA_HOME, delete=False) as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return Path(file.name)


def empty_the_library() -> None:
    services.delete(Paper.objects.all())


@cache
def _client() -> Client:
    return Client(headers={"Authorization": f"Token {issue_token('benchmark')}", "Host": "localhost"})


def search(query: str) -> list[str]:
    reply = _client().get("/api/v1/papers/", {"q": query, "limit": "10"}).json()
    if "warnings" in reply or "results" not in reply:
        sys.exit(f"The search was not complete: {reply.get('warnings') or reply}")
    return [paper["source_id"] for paper in reply["results"]]
