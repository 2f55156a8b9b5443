from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Run(models.Model):
    """One piece of background work. Only the holder of its current token may write on its behalf."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    LEASED = (Status.QUEUED, Status.RUNNING)
    ACTIVE = (Status.WAITING, *LEASED)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    kind = models.CharField(_("kind"), max_length=40)
    arguments = models.JSONField(default=dict)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    token = models.CharField(max_length=32, blank=True)
    holder = models.CharField(max_length=64, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    crashes = models.PositiveSmallIntegerField(_("crashes"), default=0)
    error_code = models.CharField(_("error"), max_length=60, blank=True)
    error_detail = models.TextField(blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE


class Cluster(models.Model):
    """A group of workers, and when its dispatcher last showed life."""

    name = models.CharField(max_length=64, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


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
