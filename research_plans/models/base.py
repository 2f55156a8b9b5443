from django.db import models


class Row(models.Model):
    """A model that is named by its id, and listed oldest first unless it has a `Meta` that does not extend this one."""

    class Meta:
        abstract = True
        ordering = ["id"]

    def __str__(self) -> str:
        return f"#{self.pk}"  # No text of the user's: the admin lists these rows before it deletes an account.
