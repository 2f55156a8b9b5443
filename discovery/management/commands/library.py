from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.access import papers_of
from discovery.formats.writers import EXPORTS, as_json
from discovery.sources.library import records_of
from shamra.accounts.services import acting_user
from shamra.commands import ShamraCommand


class Command(ShamraCommand):
    summary = gettext_lazy("Print the library, oldest import first.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["json", *EXPORTS], default="json")
        parser.add_argument("--user", metavar="NAME", help=_("act as this user, not the owner"))
        parser.add_argument("--demo", action="store_true", help=_("use the demo's data folder"))

    def handle(self, *args: Any, **options: Any) -> None:
        write = as_json if options["format"] == "json" else EXPORTS[options["format"]].write
        for piece in write(records_of(papers_of(acting_user(options["user"]).pk))):
            self.stdout.write(piece, ending="")
