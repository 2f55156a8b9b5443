"""The library's search indexes: in the database, in Elasticsearch or OpenSearch, and as embeddings."""
