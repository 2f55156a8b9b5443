"""Citation markers, the checks on them, and the styles that render them."""
