"""The agents. Each takes values and a model, and returns values."""
