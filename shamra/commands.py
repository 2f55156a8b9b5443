"""What every Shamra command shares: a ready data folder, an acting user, and exit codes."""

import json
import sys
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.core.management.base import CommandParser, DjangoHelpFormatter
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext as _

from shamra.accounts.services import owner
from shamra.database.connections import migration_lock
from shamra.errors import BadInput, Problem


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
            prepare_data_folder()
            super().execute(*args, **options)
        except Problem as problem:
            if options.get("json"):
                self.print_json(problem.as_json())
            self.say(str(problem))
            sys.exit(2 if isinstance(problem, BadInput) else 1)
        except (KeyboardInterrupt, BrokenPipeError):
            sys.exit(1)

    def say(self, message: str) -> None:
        """Progress and warnings, which stay out of the result."""
        self.stderr.write(message, style_func=str)

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, ensure_ascii=False, indent=2))


def check_settings() -> None:
    explanations = {
        "missing": _("%(name)s must be set when %(detail)s is."),
        "number": _("%(name)s must be a number, at least %(detail)s."),
        "url": _("%(name)s must be an address that starts with http:// or https://."),
        "choice": _("%(name)s may hold only: %(detail)s."),
        "index": _("%(name)s must be a name of its own, in lower-case letters, digits, dots, hyphens and underscores."),
        "weights": _("%(name)s must look like %(detail)s, and its first number must be above 0."),
        "file": _("%(name)s names a file that does not exist."),
        "short": _("%(name)s must have at least %(detail)s characters."),
        "database_url": _("%(name)s must look like postgresql://NAME:PASSWORD@HOST/DATABASE."),
        "database": _("The database in %(name)s cannot be used: %(detail)s."),
        "mail_url": _("%(name)s must look like smtp://NAME:PASSWORD@HOST:587, or start with smtps://."),
        "site_url": _("%(name)s must look like https://shamra.example.org, with no path."),
        "rate": _("%(name)s must look like 600/min."),
    }
    problems = dict.fromkeys(settings.SHAMRA_SETTING_PROBLEMS)  # A setting may be read twice.
    found = [explanations[kind] % {"name": name, "detail": why} for name, kind, why in problems]
    if found:
        raise BadInput("invalid_setting", " ".join(found), _("Correct it in the environment or the .env file."))


def prepare_data_folder() -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
        owner()


def file_problem(error: OSError) -> str:
    reasons = {
        FileNotFoundError: _("There is no such file or folder."),
        IsADirectoryError: _("This is a folder, not a file."),
        PermissionError: _("Permission was denied."),
    }
    return reasons.get(type(error), str(error.strerror))
