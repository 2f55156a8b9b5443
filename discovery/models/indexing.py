from django.db import models


class IndexChange(models.Model):
    """A paper's latest change, or its deletion. The id only grows, and is the version of its document in a cluster."""

    paper_id = models.BigIntegerField(unique=True)
    sent = models.BooleanField(default=False, db_index=True)

    def __str__(self) -> str:
        return f"#{self.pk}"


class Embedding(models.Model):
    """A paper's meaning, as a unit vector of little-endian 32-bit floats. Empty if the model refused the text."""

    paper = models.OneToOneField("discovery.Paper", models.CASCADE)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index("model", "paper", name="embedded_papers")]

    def __str__(self) -> str:
        return f"#{self.pk}"
