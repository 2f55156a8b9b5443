from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.commands import ShamraCommand


class Command(ShamraCommand, changepassword.Command):
    summary = gettext_lazy("Set a user's password, which revokes their API tokens.")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(str(super().handle(*args, **options)))
        self.say(_("Any API tokens of this account are revoked."))
