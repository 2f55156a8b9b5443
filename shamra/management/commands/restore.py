from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery import upkeep
from discovery.indexes.embedded import Embedded
from shamra.commands import ShamraCommand
from shamra.database import backups
from shamra.errors import Problem


class Command(ShamraCommand):
    summary = gettext_lazy("Fill an empty installation from a backup.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--overwrite", action="store_true", help=_("replace all that the installation holds"))

    def handle(self, *args: Any, **options: Any) -> None:
        backups.restore(options["file"], options["overwrite"], lambda: Embedded().rebuild(lambda done: None), self.say)
        self.say(_("The backup is restored."))
        if cluster := upkeep.cluster():
            try:
                cluster.rebuild(lambda done: None)
            except Problem as problem:
                raise Problem(problem.code, problem.message, _("Run `shamra reindex`.")) from None
