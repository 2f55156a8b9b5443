"""Backing up and restoring, with checks that keep a mistyped command from destroying data."""

from collections.abc import Callable
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shamra.backups import archives, grants, rows
from shamra.commands import file_problem
from shamra.database.connections import migration_lock, others_are_connected
from shamra.errors import BadInput, Problem
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.models import Run

# These have rows even in an unused installation, or after `shamra doctor`.
ALWAYS_FILLED = {"auth.user", "auth.permission", "contenttypes.contenttype", "runs.usagelog", "runs.spending"}


def write(path: Path) -> None:
    if path.exists() and (path.is_dir() or path.stat().st_size) and archives.manifest_of(path) is None:
        raise BadInput(
            "file_exists", _("%(name)s exists, and is not a backup.") % {"name": path}, _("Choose another name.")
        )
    if is_empty():  # This happens when cron runs the command without the settings.
        message = _("This installation is empty, so there is nothing to back up: %(name)s.") % {"name": _database()}
        raise BadInput("nothing_to_back_up", message, _("Check SHAMRA_HOME and DATABASE_URL."))
    grants.forget_outdated()
    archives.pack(path)


def restore(path: Path, overwrite: bool, rebuild_index: Callable[[], object], say: Callable[[str], None]) -> None:
    if (manifest := archives.manifest_of(path)) is None:
        raise archives.damaged(path)
    with migration_lock():  # Commands that start from now on wait until the restore ends.
        if workers_are_alive() or others_are_connected():
            advice = _("Stop it on every machine first.")
            raise Problem("still_running", _("Shamra is running on this database."), advice)
        with archives.unpacked(path, manifest) as backup:
            if not is_empty():
                made_at = manifest.created_at.strftime("%Y-%m-%d %H:%M %Z")
                say(_("Current installation: %(name)s.") % {"name": _database()} + " " + _contents("default"))
                say(_("Backup from %(time)s.") % {"time": made_at} + " " + _contents(backup))
                if not overwrite:
                    advice = _(
                        "Restore into an empty installation, or add --overwrite to replace all that is in this one."
                    )
                    raise BadInput("not_empty", _("This installation is not empty."), advice)
                say(_("To undo this, restore the safety copy: %(path)s") % {"path": _keep_safety_copy()})
            try:
                with transaction.atomic():
                    access = grants.Access(manifest.created_at)
                    rows.replace_rows(backup, "default")
                    withdrawn, deleted = access.apply()
                    Run.objects.filter(status__in=Run.LEASED).update(status=Run.Status.WAITING, token="")
                    rebuild_index()
            except DatabaseError as error:
                message = _("The backup could not be restored, and nothing was changed: %(reason)s")
                raise Problem("restore_failed", message % {"reason": str(error).partition("\n")[0]}) from None
    if withdrawn:
        message = _("Tokens, links, invitations, memberships and permissions that stay revoked: %(count)s.")
        say(message % {"count": withdrawn})
    if deleted:
        message = _("Deleted accounts are back, but inactive until you activate them in the admin: %(names)s.")
        say(message % {"names": ", ".join(deleted)})


def is_empty() -> bool:
    """Whether the installation is unused. It may have an owner who has never signed in."""
    users = list(User.objects.all()[:2])
    used = (model for model in rows.backed_up() if model._meta.label_lower not in ALWAYS_FILLED)
    untouched = len(users) < 2 and not any(user.last_login or user.has_usable_password() for user in users)
    return untouched and not any(model._base_manager.exists() for model in used)


def _database() -> str:
    return str(connection.settings_dict["NAME"])


def _contents(alias: str) -> str:
    counts = {
        name: apps.get_model(label)._base_manager.using(alias).filter(**only).count()
        for name, (label, only) in settings.SHAMRA_COUNTED.items()
    }
    return _("Accounts: %(accounts)s. Plans: %(plans)s. Papers: %(papers)s. Searches: %(searches)s.") % counts


def _keep_safety_copy() -> Path:
    path = settings.SHAMRA_HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    try:
        archives.pack(path)
    except (OSError, DatabaseError) as error:
        reason = file_problem(error) if isinstance(error, OSError) else str(error).partition("\n")[0]
        message = _("No safety copy could be made in %(folder)s, so nothing was changed: %(reason)s")
        advice = _("Make room there, or restore into an empty installation.")
        raise Problem("no_safety_copy", message % {"folder": path.parent, "reason": reason}, advice) from None
    return path
