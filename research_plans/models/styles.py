from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from research_plans.citations.styles import catalogue
from research_plans.citations.styles.catalogue import Style
from shamra.database.models import Row


class CitationStyle(Row):
    """A CSL style that an administrator uploaded."""

    name = models.SlugField(_("id"), max_length=60, unique=True, help_text=_("For the API and the command."))
    title = models.CharField(_("Title"), max_length=300)
    xml = models.TextField()

    class Meta:
        ordering = ["name"]
        verbose_name = _("citation style")
        verbose_name_plural = _("citation styles")

    def __str__(self) -> str:
        return self.title


def style_named(name: str) -> Style | None:
    """An uploaded style comes first, so that one which a later release ships under its name changes no plan."""
    is_a_slug = name.isascii() and name.isprintable() and name not in catalogue.LABELS
    uploaded = CitationStyle.objects.filter(name=name).first() if is_a_slug else None
    return Style(name, uploaded.title, uploaded.xml) if uploaded else catalogue.shipped(name)


def offered_styles() -> dict[str, Any]:
    """Titles by name, of those that need no search: the usual ones, and the installation's own."""
    return catalogue.LABELS | dict(CitationStyle.objects.values_list("name", "title"))


def styles_matching(query: str, most: int) -> dict[str, str]:
    """Titles by name, with the offered ones first."""
    offered = catalogue.matching(query, {name: str(title) for name, title in offered_styles().items()}, most)
    return offered | catalogue.matching(query, catalogue.titles(), most - len(offered))


def validate_style(name: str) -> None:
    if not style_named(name):
        message = _("No citation style has this name. Choose one of %(choices)s, or give a CSL style's name.")
        raise ValidationError(message % {"choices": ", ".join(catalogue.LABELS)})


class Typesetting(Row):
    """What the CSL engine made of a plan's references. It can be made again, and goes when the plan does."""

    project = models.ForeignKey("research_plans.Project", models.CASCADE, related_name="+")
    slot = models.CharField(max_length=10)
    results = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "slot"], name="one_typesetting_a_slot")]
