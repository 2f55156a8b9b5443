from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.backups import services
from shamra.commands import ShamraCommand
from shamra.errors import Problem


class Command(ShamraCommand):
    summary = gettext_lazy("Fill an empty installation from a backup.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--overwrite", action="store_true", help=_("replace all that the installation holds"))

    def handle(self, *args: Any, **options: Any) -> None:
        rebuild_index, rebuild_cluster = map(import_string, settings.SHAMRA_INDEX_BUILDERS)
        services.restore(options["file"], options["overwrite"], rebuild_index, self.say)
        self.say(_("The backup is restored."))
        try:
            rebuild_cluster()
        except Problem as problem:
            raise Problem(problem.code, problem.message, _("Run `shamra reindex`.")) from None
