from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.accounts.services import issue_token
from shamra.commands import ShamraCommand


class Command(ShamraCommand):
    summary = gettext_lazy("Print a new API token for a user, who is created if needed.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--demo", action="store_true", help=_("use the demo's data folder"))

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_token(options["name"]))
