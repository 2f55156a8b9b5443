"""A plan without a model: verbatim sentences from the papers, and guidance filled from the user's answers."""
