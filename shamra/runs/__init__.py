"""Background work that survives crashes, and the record of what it spent."""
