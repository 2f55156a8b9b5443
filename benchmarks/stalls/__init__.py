"""Whether one user's large job holds up the others: python -m benchmarks.stalls [PART…]"""
