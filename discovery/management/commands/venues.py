from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.management.terminal import opened
from discovery.searches import venues
from shamra.commands import ShamraCommand, explaining
from shamra.errors import BadInput


class Command(ShamraCommand):
    summary = gettext_lazy("Import venue tiers from a CORE or SCImago list.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        for path in options["files"]:
            with explaining(path), opened(path) as file:
                try:
                    ranking, count = venues.import_list(file)
                except BadInput as problem:
                    raise BadInput(problem.code, f"{path}: {problem}") from None
            self.stdout.write(_("%(list)s: venues with a tier: %(count)s.") % {"list": ranking, "count": count})
