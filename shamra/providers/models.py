from django.db import models


class ModelChoice(models.Model):
    """One row: the model that was connected on the set-up page."""

    provider = models.CharField(max_length=20)
    address = models.CharField(max_length=500)
    name = models.CharField(max_length=200)
    has_key = models.BooleanField()  # Backups hold no key, so it may be missing.
    context = models.PositiveIntegerField(null=True, blank=True)
    one_at_a_time = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class ApiKey(models.Model):
    """An encrypted API key. Backups leave these out."""

    purpose = models.CharField(max_length=30, primary_key=True)  # `model`, or a source's name.
    sealed = models.TextField()  # The key and its address, encrypted together.

    def __str__(self) -> str:
        return self.purpose
