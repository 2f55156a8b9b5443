"""What code alone can find wrong with a plan. Takes and returns values."""
