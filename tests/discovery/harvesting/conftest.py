import io
import json

import pytest
from django.core.management import call_command

from discovery.models import Paper
from tests.discovery.harvesting.repository import Repository


@pytest.fixture
def repositories(db):
    made = []
    yield lambda: made.append(Repository()) or made[-1]
    for server in made:
        server.close()


@pytest.fixture
def repository(repositories):
    return repositories()


def harvest(address, *options):
    """What `shamra harvest --json` prints, with its exit code."""
    out, code = io.StringIO(), 0
    try:
        call_command(
            "harvest", getattr(address, "address", address), "--json", *options, stdout=out, stderr=io.StringIO()
        )
    except SystemExit as exit:
        code = exit.code
    return json.loads(out.getvalue()) | {"exit": code}


def counts(report):
    assert report["exit"] == 0, report
    return {name: report[name] for name in ("added", "updated", "duplicates", "deleted", "skipped") if report[name]}


def titles():
    return sorted(Paper.objects.values_list("title", flat=True))
