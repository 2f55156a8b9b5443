"""Fills the shared library from OAI-PMH repositories. Pages and the command go through services.py."""
