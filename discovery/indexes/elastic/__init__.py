"""Elasticsearch or OpenSearch as the index: one alias for Arabic papers and one for the rest."""
