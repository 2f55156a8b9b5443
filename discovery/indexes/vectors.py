"""Papers' embeddings: making the missing ones, and comparing a query with all of them."""

import threading
from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, QuerySet
from numpy.typing import NDArray

from discovery.models import Embedding, Paper
from shamra.accounts.services import owner
from shamra.llm.embeddings import Vector
from shamra.runs.usage import metered_embedder

BATCH = 16


def _stored() -> QuerySet[Embedding]:
    return Embedding.objects.filter(model=settings.SHAMRA_EMBEDDER.name if settings.SHAMRA_EMBEDDER else "")


def waiting(among: QuerySet[Paper] | None = None) -> QuerySet[Paper]:
    """The papers that the configured model has yet to embed."""
    papers = Paper.objects.all() if among is None else among
    return papers.exclude(pk__in=_stored().values("paper")) if settings.SHAMRA_EMBEDDER else papers.none()


def forget_refusals() -> None:
    _stored().filter(vector=b"").delete()


def embed_some() -> int:
    """Embed one batch from one library, and return its size. The newest go first, being what someone waits for."""
    newest = Paper.objects.filter(pk__in=list(waiting().order_by("-pk").values_list("pk", flat=True)[:BATCH]))
    batch = list(newest.order_by("-pk"))
    if not (batch := [paper for paper in batch if paper.owner_id == batch[0].owner_id]):
        return 0
    embedder = metered_embedder("embed_papers", batch[0].owner_id or owner().pk)
    texts = {paper.pk: paper.record.text.strip() for paper in batch}
    vectors = dict(zip(texts, embedder.embed(list(texts.values())), strict=True))
    with transaction.atomic():
        unchanged = [p.pk for p in Paper.objects.filter(pk__in=texts) if p.record.text.strip() == texts[p.pk]]
        Embedding.objects.filter(paper__in=unchanged).delete()
        Embedding.objects.bulk_create(
            Embedding(
                paper_id=pk, model=embedder.config.name, vector=b"" if (v := vectors[pk]) is None else v.tobytes()
            )
            for pk in unchanged
        )
    return len(batch)


@dataclass(frozen=True)
class _Matrix:
    model: tuple[str, int]  # Its name and its vectors' length.
    count: int
    last: int
    ids: NDArray[np.int64]
    rows: NDArray[np.float32]


_loaded: _Matrix | None = None
_loading = threading.Lock()


def similarities(query: Vector) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Every library's embedded papers with their cosines. The caller keeps those that its user may see."""
    global _loaded
    with _loading:
        _loaded = matrix = _refreshed(_loaded, len(query))
    return matrix.ids, matrix.rows @ query


def _refreshed(matrix: _Matrix | None, length: int) -> _Matrix:
    """Rows are never updated, so their count and the last id tell whether to add some or to start again."""
    model = (settings.SHAMRA_EMBEDDER.name if settings.SHAMRA_EMBEDDER else "", length)
    now = _stored().aggregate(count=Count("pk"), last=Max("pk", default=0))
    if matrix and (matrix.model, matrix.count, matrix.last) == (model, now["count"], now["last"]):
        return matrix
    if not matrix or matrix.model != model or _stored().filter(pk__lte=matrix.last).count() != matrix.count:
        matrix = _Matrix(model, 0, 0, np.empty(0, np.int64), np.empty((0, length), np.float32))
    ids, data = [], bytearray(matrix.rows.tobytes())
    added = _stored().filter(pk__gt=matrix.last, pk__lte=now["last"]).values_list("paper_id", "vector")
    for paper_id, vector in added.iterator():
        if len(vector) == 4 * length:
            ids.append(paper_id)
            data += vector
    rows = np.frombuffer(data, "<f4").reshape(-1, length)
    return _Matrix(model, now["count"], now["last"], np.append(matrix.ids, np.array(ids, np.int64)), rows)
