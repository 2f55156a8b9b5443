"""What the plans' routes answer. shamra/api/shapes.py says how a reply is defined."""
