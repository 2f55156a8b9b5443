from django.apps import AppConfig
from django.db.models.signals import post_save
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "shamra.accounts"
    verbose_name = _("Accounts")

    def ready(self) -> None:
        from shamra.accounts import passwords

        post_save.connect(passwords.on_save, "auth.User")
