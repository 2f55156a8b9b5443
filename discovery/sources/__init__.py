"""The places that a search asks, one file each, and the HTTP client, cache and rate limits that they share."""
