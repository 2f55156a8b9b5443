from django.db import models


class Turn(models.Model):
    """A service's rate limit: the time at which any process may next call it."""

    service = models.CharField(max_length=64, primary_key=True)
    next_at = models.FloatField()  # Unix time.

    def __str__(self) -> str:
        return self.service


class CachedReply(models.Model):
    request = models.CharField(max_length=64, primary_key=True)  # A hash of its address, without the key.
    body = models.BinaryField()  # Compressed.
    received_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.request


class VenueRank(models.Model):
    """A tier from a list that the operator imported, under one of the venue's names or ISSNs."""

    ranking = models.CharField(max_length=10)  # `core` or `scimago`.
    key = models.TextField(db_index=True)
    tier = models.CharField(max_length=4)

    def __str__(self) -> str:
        return self.key
