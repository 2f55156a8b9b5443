"""Papers' embeddings: making the missing ones, and comparing a query with all of them."""

import threading
from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.db.models import Count, Max, QuerySet, Sum
from numpy.typing import NDArray

from discovery.indexes import spaces
from discovery.models import Embedding, Paper, transactions
from shamra.accounts.services import owner
from shamra.batches import in_groups
from shamra.llm.embeddings import Vector
from shamra.runs.usage import metered_embedder

BATCH = 16  # Papers in one call to the model. Each batch is stored as it arrives, so a stop loses at most one.


def _stored() -> QuerySet[Embedding]:
    return Embedding.objects.filter(space=spaces.current_id())


def waiting(among: QuerySet[Paper] | None = None) -> QuerySet[Paper]:
    """The papers that the configured model has yet to embed."""
    papers = Paper.objects.all() if among is None else among
    return papers.exclude(pk__in=_stored().values("paper")) if settings.SHAMRA_EMBEDDER else papers.none()


def forget_refusals() -> None:
    """Lets the papers whose text the model refused be tried again."""
    refused = in_groups(list(_stored().filter(vector=b"").values_list("pk", flat=True)), 500)
    transactions.in_short_transactions(refused, lambda ids: Embedding.objects.filter(pk__in=ids).delete())


def embed_some() -> int:
    """Embed one batch from one library, and return its size. The newest go first, since a user waits for them."""
    newest = Paper.objects.filter(pk__in=list(waiting().order_by("-pk").values_list("pk", flat=True)[:BATCH]))
    batch = list(newest.order_by("-pk"))
    if not (batch := [paper for paper in batch if paper.owner_id == batch[0].owner_id]):
        return 0
    embedder = metered_embedder("embed_papers", batch[0].owner_id or owner().pk)
    texts = {paper.pk: paper.embedded_text for paper in batch}
    space_id, made = spaces.embed(embedder, list(texts.values()))
    vectors = dict(zip(texts, made, strict=True))
    with transactions.writing(batch[0].owner_id):
        now = Paper.objects.filter(pk__in=texts).only("title", "abstract")
        unchanged = [paper.pk for paper in now if paper.embedded_text == texts[paper.pk]]
        Embedding.objects.filter(paper__in=unchanged).delete()
        Embedding.objects.bulk_create(
            Embedding(paper_id=pk, space_id=space_id, vector=b"" if (v := vectors[pk]) is None else v.tobytes())
            for pk in unchanged
        )
    return len(batch)


@dataclass(frozen=True)
class _Matrix:
    space_id: int
    state: tuple[int, ...]  # Changes with any row, since rows are added and deleted but never updated.
    row_ids: NDArray[np.int64]
    paper_ids: NDArray[np.int64]
    rows: NDArray[np.float32]


_loaded: _Matrix | None = None
_loading = threading.Lock()


def similarities(space_id: int, query: Vector) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Every library's papers in that space, with their cosines. The caller keeps those that its user may see."""
    global _loaded
    with _loading:
        _loaded = matrix = _refreshed(_loaded, space_id, len(query))
    # `@` would use BLAS, whose rounding depends on a row's place among other users' rows.
    return matrix.paper_ids, np.einsum("ij,j->i", matrix.rows, query)


def _refreshed(matrix: _Matrix | None, space_id: int, length: int) -> _Matrix:
    """Brings the matrix in memory up to date. It compares all ids, since a lower id can be committed after a higher."""
    stored = Embedding.objects.filter(space=space_id)
    state = tuple(stored.aggregate(count=Count("pk"), last=Max("pk", default=0), sum=Sum("pk", default=0)).values())
    if not matrix or (matrix.space_id, matrix.rows.shape[1]) != (space_id, length):
        matrix = _Matrix(space_id, (), np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, length), np.float32))
    if matrix.state == state:
        return matrix
    now = np.fromiter(stored.values_list("pk", flat=True), np.int64)
    kept = np.isin(matrix.row_ids, now)
    row_ids, paper_ids = matrix.row_ids[kept].tolist(), matrix.paper_ids[kept].tolist()
    data = bytearray(matrix.rows[kept].data)
    for some in in_groups(np.setdiff1d(now, matrix.row_ids).tolist(), 900):
        for row_id, paper_id, vector in Embedding.objects.filter(pk__in=some).values_list("pk", "paper", "vector"):
            if len(vector) == 4 * length:
                row_ids.append(row_id)
                paper_ids.append(paper_id)
                data += vector
    rows = np.frombuffer(data, "<f4").reshape(-1, length)
    return _Matrix(space_id, state, np.array(row_ids, np.int64), np.array(paper_ids, np.int64), rows)
