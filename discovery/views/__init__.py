from discovery.views.browsing import library

__all__ = ["library"]
