"""Shamra's own settings, read in a scratch folder with none of the developer's environment or .env."""

import atexit
import contextlib
import os
import shutil
import tempfile
import uuid
from pathlib import Path

import polib

for name in list(os.environ):
    ours = name.startswith(
        ("SHAMRA_", "OPENAI_", "AZURE_", "OPENALEX_", "SEMANTIC_", "NCBI_", "SERPAPI_", "ELASTIC", "DATABASE_URL")
    ) and not name.startswith("SHAMRA_TEST_")
    if ours or name.lower().endswith("_proxy"):
        del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every process of a journey would compile Shamra anew.
scratch = tempfile.mkdtemp(prefix="shamra-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.update(SHAMRA_HOME=scratch, SHAMRA_SOURCES="library", LANGUAGE="en")
# No test leaves loopback, and each new HTTP client would read all the world's certificates.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = scratch
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process that a journey starts would compile Shamra again.
# The server alone serves the tests that need one. With SHAMRA_TEST_DATABASE, every test runs on it.
if server := os.environ.get("SHAMRA_TEST_DATABASE") == "postgresql" and os.environ["SHAMRA_TEST_POSTGRESQL"]:
    os.environ["DATABASE_URL"] = server

with contextlib.chdir(scratch):
    from shamra.settings import *  # noqa: F403
    from shamra.settings import DATABASES, LOCALE_PATHS

SECRET_KEY, SHAMRA_KEY_IS_IN_DATABASE = uuid.uuid4().hex * 2, False
# On disk, because writers' threads open connections of their own.
DATABASES["default"]["TEST"] = {"NAME": f"test_{uuid.uuid4().hex}" if server else Path(scratch, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would list every static file.
CATALOGUE = LOCALE_PATHS[0] / "ar/LC_MESSAGES/django.po"
# In one step, since another process may be reading it.
compiled = CATALOGUE.with_suffix(f".{os.getpid()}.mo")
polib.pofile(str(CATALOGUE)).save_as_mofile(str(compiled))
compiled.replace(CATALOGUE.with_suffix(".mo"))
