from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ResearchPlansConfig(AppConfig):
    name = "research_plans"
    verbose_name = _("Research plans")
