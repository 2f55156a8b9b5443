"""Starts the stand-in model and Shamra as real processes, on the benchmark's scratch installation."""

import atexit
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def connect_model() -> None:
    """The paced stand-in, unless SHAMRA_BENCHMARK_MODEL_URL names a server. Call it before Django is set up."""
    if not (url := os.environ.get("SHAMRA_BENCHMARK_MODEL_URL")):
        command = [sys.executable, "-m", "benchmarks.paced_model", "0"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        atexit.register(process.kill)
        assert process.stdout
        url = process.stdout.readline().strip()
        os.environ.update(SHAMRA_MODEL="stand-in", OPENAI_API_KEY="none")
    os.environ.update(OPENAI_BASE_URL=url, AZURE_OPENAI_ENDPOINT="", AZURE_OPENAI_API_KEY="")


@contextmanager
def serving(workers: int, **settings: str) -> Iterator[tuple[str, int]]:
    """Yields the server's address and its process id, once its workers have done a first plan."""
    from research_plans import services
    from research_plans.models import Project
    from shamra.accounts.services import owner
    from shamra.runs.execution import wait_for

    command = [sys.executable, "-m", "shamra", "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | settings) as process:
        try:
            assert process.stdout
            [address] = re.findall(r"http://[\d.:]+", process.stdout.readline())
            first = services.generate(owner(), services.PlanRequest("Whales", mode="evidence"), Project.Origin.API)
            wait_for(first.run_id or 0, 60)
            yield address, process.pid
        finally:
            process.terminate()


def session_of(name: str) -> str:
    """The cookie of a user who has signed in."""
    from django.contrib.auth.models import User
    from django.test import Client

    (client := Client()).force_login(User.objects.get_or_create(username=name)[0])
    return client.cookies["sessionid"].value
