from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from shamra.llm.meter import Tokens
from shamra.runs.models.money import MONEY, Price
from shamra.runs.models.runs import Run


class UsageLog(models.Model):
    """One attempt at a model call. It holds no prompt or reply, and outlives its project."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, verbose_name=_("user"))
    project_id = models.PositiveBigIntegerField(_("project"), null=True, db_index=True)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, verbose_name=_("run"))
    operation = models.CharField(_("operation"), max_length=60)
    model = models.CharField(_("model"), max_length=200)
    tokens_input = models.PositiveIntegerField(_("input tokens"), null=True)
    tokens_output = models.PositiveIntegerField(_("output tokens"), null=True)
    tokens_cached = models.PositiveIntegerField(_("cached tokens"), null=True)
    # The cost at the price then in force. Null while the price or the tokens are unknown.
    cost = models.DecimalField(_("cost"), null=True, **MONEY)
    # What a budget was charged where the server reported nothing, as after Cancel.
    estimated_input = models.PositiveIntegerField(_("estimated input tokens"), default=0)
    estimated_output = models.PositiveIntegerField(_("estimated output tokens"), default=0)
    estimated_cost = models.DecimalField(_("estimated cost"), null=True, **MONEY)  # Replaces `cost` for the call.
    latency_ms = models.PositiveIntegerField(_("latency (ms)"))
    success = models.BooleanField(_("success"))
    error = models.CharField(_("error"), max_length=60, blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("model call")
        verbose_name_plural = _("model calls")

    def __str__(self) -> str:
        return f"{self.operation} {self.pk}"

    @property
    def charged(self) -> Tokens:
        return Tokens(
            (self.tokens_input or 0) + self.estimated_input, (self.tokens_output or 0) + self.estimated_output
        )

    def set_cost(self, price: Price | None) -> Decimal:
        """Returns what a budget is charged."""
        cost = price.of(self.charged, self.tokens_cached) if price else None if self.charged.total else Decimal(0)
        is_estimate = self.estimated_input or self.estimated_output
        self.cost, self.estimated_cost = (None, cost) if is_estimate else (cost, None)
        return cost or Decimal(0)


class Reservation(models.Model):
    """A call in flight, with the most that it can use. It expires unless its process renews it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    project_id = models.PositiveBigIntegerField(null=True)
    operation = models.CharField(max_length=60)
    model = models.CharField(max_length=200)
    is_chat = models.BooleanField()
    tokens_input = models.PositiveIntegerField()
    tokens_output = models.PositiveIntegerField()
    cost = models.DecimalField(**MONEY)
    lease_until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.operation} {self.pk}"


class Throttle(models.Model):
    """One row: when the provider last asked for a pause."""

    paused_until = models.DateTimeField(null=True)
    calls_after = models.PositiveIntegerField(default=0)  # How many may go at once when the pause ends.

    def __str__(self) -> str:
        return str(self.paused_until)
