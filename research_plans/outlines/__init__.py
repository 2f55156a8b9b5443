"""What a plan starts from: its template, and the standard questions."""
