"""A backup is a zip file of a manifest and an SQLite database, whichever database the installation has.

A later release opens it by running its own migrations on that database, so there is no second format to keep up.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.contrib.auth.models import User
from django.db import DatabaseError, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from shamra import __version__
from shamra.database import copying
from shamra.database.connections import others_are_connected
from shamra.environment import child_environment
from shamra.errors import BadInput, Problem
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.models import Run

FORMAT = 1
MANIFEST, DATABASE = "shamra-backup.json", "shamra.sqlite3"
# What an installation has before anyone has used it, or after `shamra doctor`.
NO_SIGN_OF_USE = {"auth.user", "auth.permission", "contenttypes.contenttype", "runs.usagelog", "runs.spending"}


def write(path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists() and (path.is_dir() or path.stat().st_size) and _manifest(path) is None:
        raise BadInput(
            "file_exists", _("%(name)s exists, and is not a backup.") % {"name": path}, _("Choose another name.")
        )
    if path.exists() and path.stat().st_size and is_empty():  # As when cron runs it without the settings.
        message = _("This installation is empty, so its backup will not replace %(name)s.") % {"name": path}
        raise BadInput("nothing_to_back_up", message, _("Check SHAMRA_HOME and DATABASE_URL."))
    with tempfile.TemporaryDirectory(prefix=".shamra-", dir=path.parent) as scratch:
        folder = Path(scratch).resolve()
        with _migrated(folder) as alias:
            copying.replace_rows("default", alias)
        manifest = {"format": FORMAT, "version": __version__, "created_at": timezone.now().isoformat()}
        (unfinished := folder / "backup.zip").touch(mode=0o600)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.write(folder / DATABASE, DATABASE)
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)


def restore(path: Path, overwrite: bool, rebuild_index: Callable[[], object]) -> None:
    if (manifest := _manifest(path)) is None:
        raise _damaged(path)
    if workers_are_alive() or others_are_connected():
        raise Problem("still_running", _("Shamra is running on this database."), _("Stop it on every machine first."))
    if not overwrite and not is_empty():
        advice = _("Restore into an empty installation, or add --overwrite to replace all that is in this one.")
        raise BadInput("not_empty", _("This installation is not empty."), advice)
    with tempfile.TemporaryDirectory(prefix="shamra-restore-") as scratch:
        if manifest.get("format") != FORMAT or not _unpack(path, Path(scratch, DATABASE)) <= _known_migrations():
            message = _("This backup was made by a later release of Shamra.")
            raise BadInput("backup_too_new", message, _("Upgrade Shamra, then restore it."))
        try:
            with _migrated(Path(scratch)) as alias, transaction.atomic():
                copying.replace_rows(alias, "default")
                Run.objects.filter(status__in=Run.LEASED).update(status=Run.Status.WAITING, token="")
                rebuild_index()
        except DatabaseError as error:
            message = _("The backup could not be restored, and nothing was changed: %(reason)s")
            raise Problem("restore_failed", message % {"reason": str(error).partition("\n")[0]}) from None


def is_empty() -> bool:
    """It may hold the owner's account, as long as nobody has signed in to it."""
    users = list(User.objects.all()[:2])
    used = (model for model in copying.lasting() if model._meta.label_lower not in NO_SIGN_OF_USE)
    untouched = len(users) < 2 and not any(user.last_login or user.has_usable_password() for user in users)
    return untouched and not any(model._base_manager.exists() for model in used)


def _manifest(path: Path) -> dict[str, object] | None:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, IsADirectoryError):
        return None
    return manifest if isinstance(manifest, dict) else None


def _damaged(path: Path) -> BadInput:
    return BadInput("bad_backup", _("%(name)s is not a Shamra backup, or is damaged.") % {"name": path})


def _unpack(path: Path, database: Path) -> set[tuple[str, str]]:
    """Returns the migrations that it has had."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(DATABASE) as packed, database.open("wb") as file:
            shutil.copyfileobj(packed, file)
        with closing(sqlite3.connect(database)) as opened:
            return set(opened.execute("SELECT app, name FROM django_migrations"))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, sqlite3.DatabaseError):
        raise _damaged(path) from None


def _known_migrations() -> set[tuple[str, str]]:
    loader = MigrationLoader(None)
    replaced = (key for migration in loader.replacements.values() for key in migration.replaces)
    return {*loader.disk_migrations, *replaced}


@contextmanager
def _migrated(folder: Path) -> Iterator[str]:
    """The database in the folder, made or updated. Migrations know only the default database, hence the process."""
    environment = child_environment() | {"SHAMRA_HOME": str(folder), "DATABASE_URL": "", "SHAMRA_DEMO": ""}
    command = [sys.executable, "-P", "-m", "shamra", "migrate", "--skip-checks", "--verbosity", "0"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Problem("migration_failed", done.stderr.strip().rpartition("\n")[2])
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / DATABASE}
    connections.settings["backup"] = connections.configure_settings({"default": given})["default"]
    try:
        yield "backup"
    finally:
        connections["backup"].close()
        del connections["backup"], connections.settings["backup"]
