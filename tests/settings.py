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
        ("SHAMRA_", "OPENAI_", "AZURE_", "OPENALEX_", "SEMANTIC_", "NCBI_", "SERPAPI_", "ELASTIC")
    ) and not name.startswith("SHAMRA_TEST_")
    if ours or name.lower().endswith("_proxy"):
        del os.environ[name]
scratch = tempfile.mkdtemp(prefix="shamra-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.update(SHAMRA_HOME=scratch, SHAMRA_SOURCES="library", LANGUAGE="en")

with contextlib.chdir(scratch):
    from shamra.settings import *  # noqa: F403
    from shamra.settings import DATABASES, LOCALE_PATHS

# On disk, because writers' threads open connections of their own.
DATABASES["default"]["TEST"] = {"NAME": Path(scratch, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CATALOGUE = LOCALE_PATHS[0] / "ar/LC_MESSAGES/django.po"
polib.pofile(str(CATALOGUE)).save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
