"""Sharing a plan, commenting on it, and seeing what others changed. Pages and the API both use it."""
