from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.management import health
from shamra.commands import ShamraCommand

MARKS = {"ok": "✓", "note": "!", "failed": "✗"}


class Command(ShamraCommand):
    summary = gettext_lazy("Check the database, the workers, the index, the models and each source.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))

    def handle(self, *args: Any, **options: Any) -> None:
        checks = health.examine()
        if options["json"]:
            self.print_json({"checks": [asdict(check) for check in checks]})
        for check in checks if not options["json"] else ():
            self.stdout.write(f"{MARKS[check.status]} {check.label}: {check.message} {check.remediation}".strip())
        if any(check.status == "failed" for check in checks):
            raise SystemExit(1)
