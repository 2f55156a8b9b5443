from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RunsConfig(AppConfig):
    name = "shamra.runs"
    verbose_name = _("Usage and runs")
