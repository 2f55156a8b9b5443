"""Writes to the library. `discovery.services` is their front door."""
