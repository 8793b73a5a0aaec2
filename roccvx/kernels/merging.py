"""Walks along sorted scores.

Which class comes next is a coin toss, so the loops avoid branching on it.
"""

import numpy as np

from roccvx.arrays import Bools, Numbers
from roccvx.kernels import kernel


@kernel
def merge(
    negatives: Numbers, positives: Numbers, keys: Numbers, above: Numbers, tied: Bools
) -> int:
    """Fill the tail of a tally from the top score down, and return where that tail starts."""
    i, j, step = negatives.size, positives.size, keys.size
    previous = keys[0]
    for taken in range(keys.size):
        negative, positive = negatives[i - 1], positives[j - 1]
        from_positives = (i == 0) | ((j > 0) & (positive > negative))
        key = positive if from_positives else negative
        j -= from_positives
        i -= 1 - from_positives
        repeat = (key == previous) & (taken > 0)
        step -= 1 - repeat
        at = np.uintp(step)
        keys[at], tied[at], previous = key, repeat, key
        above[0, at], above[1, at] = negatives.size - i, positives.size - j
    return step
