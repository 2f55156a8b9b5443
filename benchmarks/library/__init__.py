"""The library's figures: `python -m benchmarks.library [exports] [duplicates] [ranking] [topics] [scale]`."""
