"""SQLite or PostgreSQL: the settings for each, and what must be done differently on them."""
