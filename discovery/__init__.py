"""Finding and judging literature."""
