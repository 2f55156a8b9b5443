"""Typeset documents: one model of blocks and runs, and one writer of it for each format."""

from pathlib import Path

FONTS = Path(__file__).with_name("fonts")
