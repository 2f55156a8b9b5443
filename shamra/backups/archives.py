"""A backup's file: a zip of a manifest and an SQLite database, whichever database the installation has.

A later release opens it by running its own migrations on that database, so there is no second format to keep up.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from shamra import __version__, files
from shamra.backups import rows
from shamra.database.config import DATABASE
from shamra.environment import child_environment
from shamra.errors import BadInput, Problem

FORMAT = 1
MANIFEST = "shamra-backup.json"


@dataclass
class Manifest:
    format: object
    created_at: datetime


def manifest_of(path: Path) -> Manifest | None:
    try:
        with zipfile.ZipFile(path) as archive:
            given = json.loads(archive.read(MANIFEST))
        return Manifest(given["format"], datetime.fromisoformat(given["created_at"]).astimezone())
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, IsADirectoryError):
        return None


def damaged(path: Path) -> BadInput:
    return BadInput("bad_backup", _("%(name)s is not a Shamra backup, or is damaged.") % {"name": path})


def pack(path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with files.scratch(path.parent) as folder:
        (folder / DATABASE).touch(files.PRIVATE)
        with _migrated(folder) as alias:
            # The time is taken before the rows are read, so anything revoked meanwhile counts as after the backup.
            manifest = {"format": FORMAT, "version": __version__, "created_at": timezone.now().isoformat()}
            rows.replace_rows("default", alias)
        with files.replacing(path, private=True) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.write(folder / DATABASE, DATABASE)


@contextmanager
def unpacked(path: Path, manifest: Manifest) -> Iterator[str]:
    """Extract and migrate the backup's database, and yield its connection alias."""
    settings.SHAMRA_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.scratch(settings.SHAMRA_HOME) as folder:
        if manifest.format != FORMAT or not _extract(path, folder / DATABASE) <= _known_migrations():
            message = _("This backup was made by a later release of Shamra.")
            raise BadInput("backup_too_new", message, _("Upgrade Shamra, then restore it."))
        with _migrated(folder) as alias:
            yield alias


def _extract(path: Path, database: Path) -> set[tuple[str, str]]:
    """Extract the database, and return the migrations that have been applied to it."""
    database.touch(files.PRIVATE)
    try:
        with zipfile.ZipFile(path) as archive, archive.open(DATABASE) as packed, database.open("wb") as file:
            shutil.copyfileobj(packed, file)
        # With `immutable`, SQLite writes no side files, so a full disk is not mistaken for a damaged backup.
        with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as opened:
            return set(opened.execute("SELECT app, name FROM django_migrations"))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, sqlite3.DatabaseError):
        raise damaged(path) from None


def _known_migrations() -> set[tuple[str, str]]:
    loader = MigrationLoader(None)
    replaced = (key for migration in loader.replacements.values() for key in migration.replaces)
    return {*loader.disk_migrations, *replaced}


def _migrated(folder: Path) -> AbstractContextManager[str]:
    """Migrate the folder's database in a subprocess, since migrations use only the default one, and connect to it."""
    own = {"SHAMRA_HOME": str(folder), "DATABASE_URL": "", "SHAMRA_DEMO": "", "SHAMRA_MUST_EXIST": "1"}
    command = [sys.executable, "-P", "-m", "shamra", "migrate", "--skip-checks", "--verbosity", "0"]
    done = subprocess.run(command, env=child_environment() | own, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise Problem("migration_failed", done.stderr.strip().rpartition("\n")[2])
    return _connected(folder / DATABASE)


@contextmanager
def _connected(database: Path) -> Iterator[str]:
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": database}
    connections.settings[alias := database.parent.name] = connections.configure_settings({"default": given})["default"]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]
