from discovery.models.imports import Import, ImportFile, UploadChunk
from discovery.models.indexing import Embedding, IndexChange
from discovery.models.papers import RECORD_FIELDS, Copy, MatchKey, Pair, Paper

__all__ = [
    "RECORD_FIELDS",
    "Copy",
    "Embedding",
    "Import",
    "ImportFile",
    "IndexChange",
    "MatchKey",
    "Pair",
    "Paper",
    "UploadChunk",
]
