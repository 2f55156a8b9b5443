"""Finds duplicate records, for imports, searches and `shamra dedupe`. It needs no database."""
