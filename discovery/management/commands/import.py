import io
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.formats.files import LARGEST_FILE
from discovery.services import ImportReport, import_file
from shamra import text
from shamra.accounts.services import acting_user
from shamra.commands import ShamraCommand, file_problem

PROBLEMS_SHOWN = 20


class Command(ShamraCommand):
    summary = gettext_lazy("Add papers to the library from JSON Lines files, plain or gzipped.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--user", metavar="NAME", help=_("into this user's own library, not the shared one"))
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))

    def handle(self, *args: Any, **options: Any) -> None:
        owner_id = None if options["user"] is None else acting_user(options["user"]).pk
        reports = [self.read(path, owner_id) for path in options["files"]]
        if options["json"]:
            self.print_json({"files": [report.as_json() for report in reports]})
        for report in reports:
            if not options["json"] and report.read:
                summary = _("%(file)s: read %(read)s, added %(added)s, already there %(duplicates)s.")
                self.stdout.write(summary % report.as_json())
            for problem in report.problems[:PROBLEMS_SHOWN]:
                self.say(
                    ":".join(str(part) for part in (report.file, problem["line"]) if part) + f": {problem['message']}"
                )
            if (more := len(report.problems) - PROBLEMS_SHOWN) > 0:
                self.say(_("More problems, listed by --json: %(count)s") % {"count": more})
        if not all(report.read for report in reports):
            raise SystemExit(2)

    def read(self, path: Path, owner_id: int | None) -> ImportReport:
        name = text.clean(str(path))
        try:
            with path.open("rb") as file:
                seekable = file if file.seekable() else io.BytesIO(file.read(LARGEST_FILE + 1))
                return import_file(seekable, name, owner_id, self.show_progress)
        except OSError as error:
            return ImportReport(name, problems=[{"line": None, "message": str(file_problem(error))}])

    def show_progress(self, read: int) -> None:
        if read % 2000 == 0:
            self.say(_("Records read: %(count)s") % {"count": read})
