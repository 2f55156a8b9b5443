"""Exports a plan as a file: Word, PDF, LaTeX, Markdown, BibTeX or RIS."""
