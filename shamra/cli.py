"""The `shamra` command: Django's management commands, with Shamra's own in front."""

import io
import os
import sys
from typing import Any

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.utils import translation
from django.utils.translation import gettext as _

from shamra import __version__
from shamra.errors import BadInput, Problem

COMMANDS = (
    "serve",
    "plan",
    "search",
    "import",
    "harvest",
    "library",
    "dedupe",
    "venues",
    "reindex",
    "doctor",
    "token",
    "worker",
    "backup",
    "restore",
)
# With a mistyped SHAMRA_HOME these would otherwise create an empty installation, and act on that.
NEED_AN_INSTALLATION = ("backup", "reindex", "changepassword", "dumpdata", "dbshell", "clearsessions")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(__version__)
        return
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    os.environ["DJANGO_SETTINGS_MODULE"] = "shamra.settings"
    if "--demo" in arguments:
        os.environ["SHAMRA_DEMO"] = "1"  # The settings choose the data folder before any argument is parsed.
    if arguments and arguments[0] in NEED_AN_INSTALLATION:
        os.environ["SHAMRA_MUST_EXIST"] = "1"
    try:
        django.setup()
    except OSError as error:
        # Translations need the settings, which have just failed.
        sys.exit(f"Cannot use the data folder (SHAMRA_HOME) | تعذّر استخدام مجلد البيانات: {error}")
    translation.activate(terminal_language())
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
    elif arguments[0] not in (*get_commands(), "help"):
        print(_("Unknown command: %(name)s") % {"name": arguments[0]}, overview(), sep="\n\n", file=sys.stderr)
        sys.exit(2)
    else:
        run(arguments)


def run(arguments: list[str]) -> None:
    """Shamra's commands explain their own problems. This does it for Django's."""
    from shamra import commands  # It needs the models.

    for notice in commands.passed_over():
        print(notice, file=sys.stderr)
    try:
        with commands.explaining():
            commands.open_postgresql(must_exist := bool(os.environ.get("SHAMRA_MUST_EXIST")))
            if must_exist and not {"-h", "--help"} & set(arguments):
                commands.check_settings()
            execute_from_command_line(["shamra", *arguments])
    except Problem as problem:
        print(problem, file=sys.stderr)
        sys.exit(2 if isinstance(problem, BadInput) else 1)
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # The error is already reported. Python would flush again on exit, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def terminal_language() -> str:
    locale = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "ar" if locale.startswith("ar") else "en"


def overview() -> str:
    commands: dict[str, Any] = {name: load_command_class(get_commands()[name], name) for name in COMMANDS}
    rows = [f"  {name:<9}{command.summary}" for name, command in commands.items()]
    footer = _("`shamra COMMAND --help` lists a command's options. Django's own commands work too.")
    return "\n".join([_("Usage: shamra COMMAND [OPTIONS]"), "", *rows, "", footer])
