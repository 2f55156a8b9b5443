"""Finds defects in a plan with code alone. Nothing here calls a model or reads the database."""
