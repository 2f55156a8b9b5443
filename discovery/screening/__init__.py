"""Including and excluding a search's records."""
