"""One renderer of a Document for each format."""
