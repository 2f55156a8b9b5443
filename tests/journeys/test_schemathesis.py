"""Requests made up from the OpenAPI schema, valid and not. SHAMRA_TEST_EXAMPLES asks for more of them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.journeys.test_backups import fill

pytestmark = pytest.mark.database

# Half-real addresses reach further than a 404 does.
SETTINGS = """
[parameters]
"path.id" = 1
"path.slug" = "objectives"
"""


def test_no_request_gets_a_server_error(shamra, model):
    shamra.connect(model)
    shamra.env |= {"SHAMRA_API_RATE": "100000/s"}
    shamra.serve()
    api = fill(shamra)
    (shamra.folder / "schemathesis.toml").write_text(SETTINGS)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{shamra.url}api/v1/schema/", "--no-color"]
    command += ["--header", f"Authorization: {api.headers['Authorization']}", "--checks", "not_a_server_error"]
    command += ["--phases", "fuzzing", "--mode", "all", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--max-examples", os.environ.get("SHAMRA_TEST_EXAMPLES", "6"), "--request-timeout", "120"]
    for part in ("--exclude-method", "--include-method"):  # What deletes goes last.
        done = subprocess.run(
            [*command, part, "DELETE"], cwd=shamra.folder, env=shamra.env, capture_output=True, text=True
        )
        assert done.returncode == 0 and " passed" in done.stdout, done.stdout[-6000:] + done.stderr
