from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.access import papers_of
from shamra.accounts.services import acting_user
from shamra.commands import ShamraCommand


class Command(ShamraCommand):
    summary = gettext_lazy("Print the library, oldest import first.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["json"], default="json")
        parser.add_argument("--user", metavar="NAME", help=_("act as this user, not the owner"))
        parser.add_argument("--demo", action="store_true", help=_("use the demo's data folder"))

    def handle(self, *args: Any, **options: Any) -> None:
        papers = papers_of(acting_user(options["user"]).pk)
        self.print_json([paper.record.as_json() for paper in papers.iterator()])
