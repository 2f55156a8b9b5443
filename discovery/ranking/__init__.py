"""How relevant a paper is to a topic, and how a search's results are scored."""
