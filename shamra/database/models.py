"""Abstract models that both apps build on."""

from django.db import models


class Numbered(models.Model):
    """Shows a row by its id alone, since the admin lists a user's private rows before it deletes the account."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"#{self.pk}"


class Row(Numbered):
    """Listed oldest first. A subclass with a `Meta` of its own must extend this one's."""

    class Meta:
        abstract = True
        ordering = ["id"]
