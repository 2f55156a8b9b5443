"""The record of a paper, its authors' names, and the cleaning of its fields."""
