from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.library.services import ImportReport, import_file
from discovery.management.terminal import LibraryCommand, opened
from shamra import text
from shamra.accounts.services import acting_user
from shamra.commands import file_problem


class Command(LibraryCommand):
    summary = gettext_lazy("Add papers to the library, from exported references, sheets or lists of DOIs.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--user", metavar="NAME", help=_("into this user's own library, not the shared one"))
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))

    def handle(self, *args: Any, **options: Any) -> None:
        owner_id = None if options["user"] is None else acting_user(options["user"]).pk
        reports = [self.read(path, owner_id) for path in options["files"]]
        doubtful = sum(report.possible_duplicates for report in reports)
        if options["json"]:
            self.print_json({"files": [report.as_json() for report in reports], "possible_duplicates": doubtful})
        for report in reports:
            if not options["json"] and report.read:
                summary = _("%(file)s: read %(read)s, added %(added)s, already there %(duplicates)s.")
                self.stdout.write(summary % report.as_json())
            self.say_problems(report)
            if report.ignored_columns:
                ignored = _("Columns that were ignored:")
                self.say(f"{report.file}: {ignored} {', '.join(report.ignored_columns)}")
        if doubtful:
            self.say(_("Possible duplicates to review on the Library page: %(count)s") % {"count": doubtful})
        self.make_searchable()
        if not all(report.read for report in reports):
            raise SystemExit(2)

    def read(self, path: Path, owner_id: int | None) -> ImportReport:
        name = text.clean(str(path))
        try:
            with opened(path) as file:
                return import_file(file, name, owner_id, self.show_progress)
        except OSError as error:
            return ImportReport(name, problems=[{"line": None, "message": str(file_problem(error))}])

    def show_progress(self, read: int) -> None:
        self.say_progress(_("Records read: %(count)s") % {"count": read})
