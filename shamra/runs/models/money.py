"""Model prices, monthly budgets, and running totals of spending."""

from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from shamra.llm.meter import Tokens

MONEY: dict[str, Any] = {"max_digits": 18, "decimal_places": 9}
_RATE: dict[str, Any] = {"max_digits": 10, "decimal_places": 4, "validators": [MinValueValidator(0)]}


class Price(models.Model):
    model = models.CharField(_("model"), max_length=200, unique=True, help_text=_("As it is named under Model calls."))
    input = models.DecimalField(_("a million input tokens"), **_RATE)
    output = models.DecimalField(_("a million output tokens"), **_RATE)
    cached = models.DecimalField(
        _("a million cached input tokens"), null=True, blank=True, help_text=_("If empty, as other input."), **_RATE
    )

    class Meta:
        ordering = ["model"]
        verbose_name = _("price")
        verbose_name_plural = _("prices")

    def __str__(self) -> str:
        return self.model

    def of(self, tokens: Tokens, cached: int | None = None) -> Decimal:
        cached = 0 if self.cached is None else min(cached or 0, tokens.input)
        return (
            (tokens.input - cached) * self.input + cached * (self.cached or 0) + tokens.output * self.output
        ) / 10**6


class Budget(models.Model):
    """What may be used in a calendar month."""

    class Scope(models.TextChoices):
        INSTALLATION = "installation", _("The whole installation")
        EACH_USER = "each_user", _("Each user who has no budget of their own")
        USER = "user", _("One user")

    scope = models.CharField(_("applies to"), max_length=20, choices=Scope)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, verbose_name=_("user"))
    cost = models.DecimalField(
        _("cost a month"),
        max_digits=12,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Empty for no limit. While there is one, a model that has no price is not called."),
    )
    tokens = models.PositiveBigIntegerField(
        _("tokens a month"), null=True, blank=True, help_text=_("Input and output together. Empty for no limit.")
    )

    class Meta:
        ordering = ["scope", "id"]
        verbose_name = _("monthly budget")
        verbose_name_plural = _("monthly budgets")
        constraints = [
            models.UniqueConstraint(
                fields=["scope"],
                condition=models.Q(user=None),
                name="one_general_budget_of_a_scope",
                violation_error_message=_("There is such a budget already. Change that one."),
            )
        ]

    def __str__(self) -> str:
        return str(self.user or self.get_scope_display())

    def clean(self) -> None:
        if (self.scope == self.Scope.USER) != (self.user_id is not None):
            raise ValidationError(_("Choose a user if the budget applies to one user. Otherwise leave the user empty."))


class Spending(models.Model):
    """A month's running total, for a user or, without one, for the installation. It saves a sum before each call."""

    month = models.DateField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(default=0, **MONEY)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["month", "user"], name="one_total_a_user"),
            models.UniqueConstraint(fields=["month"], condition=models.Q(user=None), name="one_total_in_all"),
        ]

    def __str__(self) -> str:
        return f"{self.month:%Y-%m}"
