from discovery.models.harvests import Harvest, HarvestedRecord
from discovery.models.imports import Import, ImportFile, UploadChunk
from discovery.models.indexes import Embedding, IndexChange, VectorSpace
from discovery.models.papers import RECORD_FIELDS, Copy, MatchKey, Pair, Paper
from discovery.models.retractions import Holders
from discovery.models.searches import Acquisition, Hit, Search, SourceQuery
from discovery.models.sources import CachedReply, Turn, VenueRank
