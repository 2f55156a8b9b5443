"""Parses search queries, in plain words or Boolean syntax, and tests records against them."""
