"""What every Shamra command shares: a ready data folder, an acting user, and exit codes."""

import errno
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.core.management.base import CommandParser, DjangoHelpFormatter
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shamra import files
from shamra.accounts.services import owner
from shamra.database.connections import is_shared, load_secret_key, migration_lock
from shamra.errors import BadInput, Problem

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ShamraCommand(BaseCommand):
    summary: object  # In place of `help`, which cannot be translated lazily.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # An abbreviated --demo would be parsed here but missed when the data folder was chosen.
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, formatter_class=DjangoHelpFormatter)
        parser.description = str(self.summary)
        return parser

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            check_settings()
            with explaining():
                prepare_data_folder()
                super().execute(*args, **options)
                self.stdout.flush()
        except Problem as problem:
            if options.get("json"):
                with suppress(OSError):
                    self.print_json(problem.as_json())
            self.say(str(problem))
            sys.exit(2 if isinstance(problem, BadInput) else 1)
        except (KeyboardInterrupt, BrokenPipeError):
            sys.exit(1)

    def say(self, message: str) -> None:
        """Write progress or a warning to standard error, apart from the result."""
        self.stderr.write(message, style_func=str)

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False, indent=2))


def open_postgresql(must_exist: bool) -> None:
    """Load the secret key from PostgreSQL, or add the reason why that failed to the settings' problems."""
    if not (is_shared() and (name := connection.settings_dict["NAME"])):
        return
    try:
        connection.ensure_connection()
        if must_exist and "django_migrations" not in connection.introspection.table_names():
            settings.SHAMRA_SETTING_PROBLEMS.append(("DATABASE_URL", "no_installation", name))
        else:
            load_secret_key()
    except DatabaseError as error:
        settings.SHAMRA_SETTING_PROBLEMS.append(("DATABASE_URL", "database", str(error).partition("\n")[0]))


def check_settings() -> None:
    explanations = {
        "missing": _("%(name)s must be set when %(detail)s is."),
        "number": _("%(name)s must be a number, at least %(detail)s."),
        "url": _("%(name)s must be an address that starts with http:// or https://."),
        "choice": _("%(name)s may hold only: %(detail)s."),
        "index": _("%(name)s must be unique, with only lower-case letters, digits, dots, hyphens and underscores."),
        "weights": _("%(name)s must look like %(detail)s, and its first number must be above 0."),
        "file": _("%(name)s names a file that does not exist."),
        "short": _("%(name)s must have at least %(detail)s characters."),
        "database_url": _("%(name)s must look like postgresql://NAME:PASSWORD@HOST/DATABASE."),
        "database": _("The database in %(name)s cannot be used: %(detail)s."),
        "mail_url": _("%(name)s must look like smtp://NAME:PASSWORD@HOST:587, or start with smtps://."),
        "site_url": _("%(name)s must look like https://shamra.example.org, with no path."),
        "rate": _("%(name)s must look like 600/min."),
        "no_installation": _("There is no Shamra installation in %(detail)s. Check %(name)s."),
    }
    problems = dict.fromkeys(settings.SHAMRA_SETTING_PROBLEMS)  # A setting may be read twice.
    found = [explanations[kind] % {"name": name, "detail": why} for name, kind, why in problems]
    if found:
        raise BadInput("invalid_setting", " ".join(found), _("Correct it in the environment or the .env file."))


def passed_over() -> Iterator[str]:
    explanations = {
        "foreign_file": _("The .env file in this folder has no SHAMRA_ setting, so these are not read: %(names)s."),
        "other_address": _(
            "The .env file in this folder sets a server's address, so put that server's key in the same file. "
            "These keys from elsewhere are ignored: %(names)s."
        ),
    }
    for reason, explanation in explanations.items():
        if names := [name for name, why in settings.SHAMRA_SETTINGS_PASSED_OVER.items() if why == reason]:
            yield explanation % {"names": ", ".join(names)}


def prepare_data_folder() -> None:
    files.sweep(settings.SHAMRA_HOME)
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
        import_string(settings.SHAMRA_AFTER_MIGRATING)()
        owner()


@contextmanager
def explaining(path: Path | None = None) -> Iterator[None]:
    """Turns a failure of a file, the disk or the database into a Problem."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = ": ".join(str(part) for part in (path or error.filename, file_problem(error)) if part)
        if error.errno in NO_ROOM:
            raise Problem("cannot_write", message) from None
        raise BadInput("invalid_input", message) from None
    except DatabaseError as error:
        message = _("The database could not be used: %(reason)s.") % {"reason": str(error).partition("\n")[0]}
        raise Problem("database_unavailable", message, _("Check that the disk has room, and try again.")) from None


def save(path: Path, pieces: Iterable[bytes]) -> None:
    with explaining(path), files.replacing(path) as file:
        file.writelines(pieces)


def file_problem(error: OSError) -> str:
    if error.errno in NO_ROOM:
        return _("There is no room left on the disk.")
    reasons = {
        FileNotFoundError: _("There is no such file or folder."),
        IsADirectoryError: _("This is a folder, not a file."),
        PermissionError: _("Permission was denied."),
    }
    return reasons.get(type(error), str(error.strerror or error))
