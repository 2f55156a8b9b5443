"""Queries: plain words and Boolean expressions."""
