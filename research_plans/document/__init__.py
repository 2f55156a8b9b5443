"""A plan as its readers get it."""
