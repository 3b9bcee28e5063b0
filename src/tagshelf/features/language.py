"""Which language a page is in."""

from collections.abc import Iterable

import numpy as np

SHORTEST, LONGEST = 40, 4000  # characters: fewer cannot be told, and more add nothing


def is_english(texts: Iterable[str]) -> np.ndarray:
    """By py3langid's byte n-grams. A text too short to tell gets the benefit of the doubt."""
    from py3langid import classify

    return np.array([len(t) < SHORTEST or classify(t[:LONGEST])[0] == "en" for t in texts], bool)
