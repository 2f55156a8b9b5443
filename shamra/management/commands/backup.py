from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.backups import services
from shamra.commands import ShamraCommand, explaining


class Command(ShamraCommand):
    summary = gettext_lazy("Save the whole installation to one file, even while it runs.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        with explaining(options["file"]):
            services.write(options["file"])
        self.say(_("Database: %(name)s") % {"name": connection.settings_dict["NAME"]})
        self.say(_("Saved to %(path)s") % {"path": options["file"]})
