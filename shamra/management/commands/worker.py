from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.commands import ShamraCommand
from shamra.errors import BadInput
from shamra.runs.supervisor import Idle, Supervisor


class Command(ShamraCommand):
    summary = gettext_lazy("Start more workers, without a web server.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--workers", type=int, default=4, metavar="N", help=_("plans worked on at once (default: 4)")
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with self.supervisor(options["workers"]) as supervisor:
            self.say(_("The workers are running. Ctrl-C stops them."))
            supervisor.run()

    def supervisor(self, workers: int, fewest: int = 1) -> Idle:
        if not fewest <= workers <= 100:
            raise BadInput("invalid_input", _("--workers takes a number from %(fewest)s to 100.") % {"fewest": fewest})
        return Supervisor(workers) if workers else Idle()
