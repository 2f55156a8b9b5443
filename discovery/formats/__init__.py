"""Reads and writes bibliographic files, one module a format, and reports import errors."""
