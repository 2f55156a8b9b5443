"""BM25, the score that every index gives. Word statistics are counted for each query, over the user's visible papers.

The engines' own scores count every library, which would let one user tell that a word has entered another's.
"""

import math

K1, B = 1.2, 0.75
FLOOR = 0.01  # A word in more than half of the papers still counts a little, and the rarer the more.


def rarity(holders: int, papers: int) -> float:
    """The inverse document frequency of a word that `holders` of the `papers` contain."""
    odds = (max(papers - holders, 0) + 0.5) / (holders + 0.5)
    return max(math.log(odds), FLOOR * math.log1p(odds))
