from discovery.api.papers import PaperList, PaperQuerySerializer, PaperSerializer

__all__ = ["PaperList", "PaperQuerySerializer", "PaperSerializer"]
