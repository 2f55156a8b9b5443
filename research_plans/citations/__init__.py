"""Citation markers, the checks on them, and the style that renders them."""
