"""Research gaps: rare topics, pairs of topics that no paper combines, and contradictions. This needs no database."""
