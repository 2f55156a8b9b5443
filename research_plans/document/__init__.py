"""A plan prepared for display: its text, history, warnings and reports."""
