"""The Discovery Agent's searches: starting them, running them, and reading them."""
