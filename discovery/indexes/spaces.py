"""Detects when another model starts to answer under the same name, so that two models' vectors are never compared.

Every call also embeds one fixed sentence, the probe. A different vector for it means a new model and space.
"""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from discovery.models import VectorSpace
from shamra.accounts.services import owner
from shamra.database import locks
from shamra.llm.embeddings import Embedder, Vector
from shamra.llm.failures import Cause, ModelError
from shamra.runs.usage import metered_embedder

SAME_MODEL = 0.98  # The least cosine between two probes. Batching and hardware change one model's vectors far less.
# If two models took turns to answer, the library would otherwise be embedded, and paid for, without end.
MOST_CHANGES, WITHIN = 5, timedelta(hours=1)


def _of_the_model() -> QuerySet[VectorSpace]:
    name = settings.SHAMRA_EMBEDDER.name if settings.SHAMRA_EMBEDDER else ""
    return VectorSpace.objects.filter(model=name).order_by("-pk")


def current_id() -> int:
    """The id of the configured model's newest space, or 0 before the model's first answer."""
    return _of_the_model().values_list("pk", flat=True).first() or 0


def embed(embedder: Embedder, texts: Sequence[str]) -> tuple[int, list[Vector | None]]:
    """The texts' vectors, and the id of the space that they belong to. Raises ModelError."""
    probe, vectors = embedder.embed(texts)
    space = _of_the_model().first()
    if space and not space.probe and _made_by_this_model(space):
        space.probe = probe.tobytes()
        space.save(update_fields=["probe"])
    return (space if space and _agree(space.probe, probe) else _begin(embedder.config.name, probe)).pk, vectors


def check_model(operation: str) -> None:
    """Embeds the probe alone, to detect a changed model when nothing else calls it. Raises ModelError."""
    embed(metered_embedder(operation, owner().pk, waited_for=True), [])


def _agree(stored: bytes | memoryview, vector: Vector | None) -> bool:
    if vector is None or len(stored) != vector.nbytes:
        return False
    # By distance, so that two vectors of zeros agree too.
    return float(np.sum((np.frombuffer(stored, "<f4") - vector) ** 2)) <= 2 * (1 - SAME_MODEL)


def _made_by_this_model(space: VectorSpace) -> bool:
    """For a space without a probe: embeds its oldest and newest papers again, and compares the vectors."""
    embedded = space.embeddings.exclude(vector=b"").select_related("paper")
    if not (ends := [row for row in (embedded.first(), embedded.last()) if row]):
        return False
    embedder = metered_embedder("embed_papers", owner().pk, waited_for=True)
    _probe, vectors = embedder.embed([row.paper.embedded_text for row in ends])
    return all(_agree(row.vector, vector) for row, vector in zip(ends, vectors, strict=True))


@transaction.atomic
def _begin(model: str, probe: Vector) -> VectorSpace:
    """Starts an empty space. Until each paper is embedded again, it is found only by its words."""
    locks.name("vector space")
    if (space := _of_the_model().first()) and _agree(space.probe, probe):
        return space  # Another process noticed first.
    if _of_the_model().filter(created_at__gt=timezone.now() - WITHIN).count() > MOST_CHANGES:
        raise ModelError(Cause.UNSTEADY)
    return VectorSpace.objects.create(model=model, probe=probe.tobytes())
