"""The one gateway to language models. Plain Python: no database, no Django."""
