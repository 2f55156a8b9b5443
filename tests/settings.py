"""Shamra's own settings, read in a scratch folder with none of the developer's environment or .env."""

import atexit
import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import polib

for name in list(os.environ):
    ours = name.startswith(
        ("SHAMRA_", "OPENAI_", "AZURE_", "OPENALEX_", "SEMANTIC_", "NCBI_", "SERPAPI_", "ELASTIC", "DATABASE_URL")
    ) and not name.startswith("SHAMRA_TEST_")
    if ours or name.lower().endswith("_proxy"):
        del os.environ[name]
scratch = tempfile.mkdtemp(prefix="shamra-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.update(SHAMRA_HOME=scratch, SHAMRA_SOURCES="library", LANGUAGE="en")
# The server alone serves the tests that need one. With SHAMRA_TEST_DATABASE, every test runs on it.
if server := os.environ.get("SHAMRA_TEST_DATABASE") == "postgresql" and os.environ["SHAMRA_TEST_POSTGRESQL"]:
    os.environ["DATABASE_URL"] = server

with contextlib.chdir(scratch):
    from shamra.settings import *  # noqa: F403
    from shamra.settings import DATABASES, LOCALE_PATHS

# On disk, because writers' threads open connections of their own.
DATABASES["default"]["TEST"] = {"NAME": f"test_{os.getpid()}" if server else Path(scratch, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CATALOGUE = LOCALE_PATHS[0] / "ar/LC_MESSAGES/django.po"
polib.pofile(str(CATALOGUE)).save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
