from django.db import models

from shamra.database.models import Numbered


class IndexChange(Numbered):
    """A paper's latest change, or its deletion. The id is the version of its document in a cluster.

    One paper's ids only grow, under its library's lock. Those of two libraries may be committed in either order.
    """

    paper_id = models.BigIntegerField(unique=True)
    sent = models.BooleanField(default=False, db_index=True)


class VectorSpace(Numbered):
    """One model's vectors, which can be compared only with each other. See indexes/spaces.py."""

    model = models.CharField(max_length=200)
    probe = models.BinaryField(default=b"")  # The vector of a fixed sentence. Empty until the model is next called.
    created_at = models.DateTimeField(auto_now_add=True)


class Embedding(Numbered):
    """A paper's embedding, as a unit vector of little-endian 32-bit floats. Empty if the model refused the text."""

    paper = models.OneToOneField("discovery.Paper", models.CASCADE)
    space = models.ForeignKey(VectorSpace, models.CASCADE, related_name="embeddings", db_index=False)
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index("space", "paper", name="embedded_papers")]
