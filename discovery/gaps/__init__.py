"""The gap report: topics, what is thin or never joined among them, and contradictions. It needs no database."""
